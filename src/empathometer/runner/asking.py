"""Ask what is not yet saved, on the terms that the user chose, and say what it cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from empathometer.errors import Error, InputError
from empathometer.runner.asker import Asker
from empathometer.runner.batching import Desk
from empathometer.runner.job import Job
from empathometer.runner.planning import Plan
from empathometer.runner.progress import Progress
from empathometer.runner.rationing import ration
from empathometer.runner.spending import Ledger, is_paid
from empathometer.store import Store

__all__ = ["Job", "Terms", "ask"]


@dataclass(frozen=True)
class Terms:
    """How services are paid: through their batch interfaces, and up to how many dollars."""

    batch: bool = False
    max_cost: float | None = None

    def check(self, plans: Sequence[Plan]) -> None:
        """Refuse, before anything is asked, terms that these plans cannot keep."""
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
                if plan.measure.stepwise(plan.setup.settings) and any(model.remote for model in plan.models.values()):
                    grid = " or add --set empathy-gap.design=grid," * (plan.measure.card.name == "empathy-gap")
                    raise InputError(
                        f"{plan.measure.card.name} asks in many rounds, and each batch may take a day. Leave out "
                        f"--batch,{grid} or run that measure apart."
                    )


def ask(jobs: Sequence[Job], store: Store, progress: Progress, terms: Terms) -> None:
    models = dict.fromkeys(model for job in jobs if not job.plan.skipped for model in job.plan.models.values())
    ledger = Ledger(store, models, terms.max_cost)
    asker, desk = Asker(store, progress, ledger), Desk(jobs, store, progress, ledger)
    for job in jobs:  # A rerun may ask only prompts that fail, and must not take that for a bad setup.
        for role, model in job.plan.models.items():
            model.answered = model.answered or (model.remote and store.has_replies(job.id, role))
    try:
        desk.collect_earlier()
        if terms.batch:
            desk.finish(asker)
        rationed = [job for job in jobs if terms.max_cost and job.round and any(map(is_paid, job.plan.models.values()))]
        for job in jobs:
            if job not in rationed:
                asker.finish(job)
        ration(rationed, asker, ledger, store)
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
