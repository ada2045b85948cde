"""Ask what is not yet saved, paying as the user chose, and say what it cost."""

import math
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from empathometer.errors import Error, InputError
from empathometer.runner.batch_api import BatchScheduler
from empathometer.runner.budget import share_out
from empathometer.runner.job import Job
from empathometer.runner.ledger import Ledger, is_paid
from empathometer.runner.plan import Plan
from empathometer.runner.progress import Progress
from empathometer.runner.sender import Sender
from empathometer.store import Store


@dataclass(frozen=True)
class BillingOptions:
    """How services are paid: through their batch interfaces, and up to how many dollars."""

    batch: bool = False
    max_cost: float | None = None

    def check(self, plans: Sequence[Plan]) -> None:
        """Refuse, before anything is asked, options that cannot work with these plans."""
        plans = [plan for plan in plans if not plan.skipped]
        services = list(dict.fromkeys(model for plan in plans for model in plan.models.values() if model.remote))
        if self.max_cost is not None:
            if not (isinstance(self.max_cost, int | float) and 0 < self.max_cost < math.inf):
                raise InputError(f"--max-cost must be a number of dollars above 0, not {self.max_cost!r}.")
            if self.batch:
                raise InputError(
                    "--max-cost cannot hold with --batch, as a batch is sent before any of its cost is known. "
                    "Leave out one of them: --dry-run gives the price, and --limit lowers it."
                )
            if unpriced := [model.label for model in services if model.price(1, 1) is None]:
                raise InputError(
                    f"--max-cost needs the price of {' and '.join(unpriced)}. Add ,input_price=USD,output_price=USD to "
                    "its name, in dollars a million tokens (0 for a server of your own)."
                )
        if self.batch:
            if others := [model.label for model in services if not model.batches]:
                raise InputError(f"--batch is for openai/ and anthropic/ models, not {others[0]}. Run that one apart.")
            if not services:
                raise InputError("--batch is for openai/ and anthropic/ models, and this run has none.")
            for plan in plans:
                remedy = plan.measure.cannot_batch(plan.setup.settings)
                if remedy and any(model.remote for model in plan.models.values()):
                    raise InputError(
                        f"{plan.measure.card.name} asks in many rounds, and each batch may take a day. Leave out "
                        f"--batch, or {remedy}."
                    )


def note_study(store: Store, plans: Sequence[int], study: Mapping[str, Any]) -> None:
    """Save the study that these plans came from, and the folder's lineage: an id that its copies share."""
    lineage = store.lineage() or uuid.uuid4().hex
    for plan in plans:
        store.note_outcome(plan, study=None)  # An outcome is patched, which would mix two studies.
        store.note_outcome(plan, study=study, lineage=lineage)


def ask(jobs: Sequence[Job], store: Store, progress: Progress, billing: BillingOptions) -> None:
    models = dict.fromkeys(model for job in jobs if not job.plan.skipped for model in job.plan.models.values())
    ledger = Ledger(store, models, billing.max_cost)
    sender, scheduler = Sender(store, progress, ledger), BatchScheduler(jobs, store, progress, ledger)
    for job in jobs:  # A rerun may ask only prompts that fail, and must not take that for a bad setup.
        for role, model in job.plan.models.items():
            model.answered = model.answered or (model.remote and store.has_replies(job.id, role))
    try:
        scheduler.collect_earlier()
        if billing.batch:
            scheduler.finish(sender)
        capped = [job for job in jobs if billing.max_cost and job.round and any(map(is_paid, job.plan.models.values()))]
        for job in jobs:
            if job not in capped:
                sender.finish(job)
        share_out(capped, sender, ledger, store)
    except (Error, KeyboardInterrupt):
        for job in jobs:  # A failure that was to be asked again held back the saved rounds after it.
            if job.round and not any(job.missing(role, failed=False) for role in job.plan.models):
                job.restart(job.cut, failed=False)
            store.note_outcome(job.id, stopped=True)
        raise
    finally:
        for model in models:
            model.close()
        for line in ledger.close():
            progress.say(line)
