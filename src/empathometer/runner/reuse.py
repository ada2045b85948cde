"""Which saved replies a command may use.

A function, or a model at the user's own address, can change while its name stays the same. Its replies are therefore
saved under an edition number, which rises when a command asks it afresh. No score mixes two editions.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from empathometer.records import SavedPlan
from empathometer.runner.estimate import CostEstimate
from empathometer.runner.plan import Plan


def with_editions(plans: Sequence[Plan], earlier: Sequence[SavedPlan], *, reuse: bool) -> list[Plan]:
    """An interrupted command keeps its edition, and so does a finished one under `reuse`."""
    new_edition = max((saved.record.edition for saved in earlier), default=-1) + 1
    latest = {saved.slot: saved for saved in earlier}.values()
    interrupted = [saved.outcome.study for saved in latest if saved.outcome.stopped or not saved.outcome.finished]

    def edition(plan: Plan) -> int:
        if all(model.pinned for model in plan.models.values()):
            return 0
        alike = _same_prompts(plan, earlier)
        nearest = [saved for saved in alike if saved.slot == plan.slot] or alike
        if not nearest:
            return new_edition
        last = nearest[-1]
        # A new label at the same address is the user's way to say that it is another model.
        if last.outcome.study in interrupted and (reuse or last.record.model == plan.model.label):
            return last.record.edition
        if reuse:  # The latest run that is large enough: a small trial must not replace the whole run before it.
            wanted = plan.setup.limit or math.inf
            covering = [saved for saved in nearest if (saved.record.limit or math.inf) >= wanted]
            return (covering[-1] if covering else last).record.edition
        return new_edition

    return [replace(plan, edition=edition(plan)) for plan in plans]


def _same_prompts(plan: Plan, earlier: Sequence[SavedPlan]) -> list[SavedPlan]:
    """Earlier plans of this model, measure and system prompt, the latest last."""
    return [
        saved
        for saved in earlier
        if not saved.record.probe
        and saved.record.subject == plan.model.identity
        and (saved.record.measure, saved.record.condition.get("system")) == (plan.measure.card.name, plan.system)
    ]


def notices(plans: Sequence[Plan], estimates: Sequence[CostEstimate], earlier: Sequence[SavedPlan]) -> Iterator[str]:
    """For each model, how many of its replies are reused and from when, or that it is asked afresh."""
    reused: Counter[str] = Counter()
    times: dict[str, set[str]] = {}
    afresh: dict[str, None] = {}
    for plan, estimate in zip(plans, estimates, strict=True):
        alike, label = _same_prompts(plan, earlier), plan.model.label
        if estimate.saved:
            reused[label] += estimate.saved
            sources = [saved for saved in alike if plan.model.pinned or saved.record.edition == plan.edition] or earlier
            times.setdefault(label, set()).update(saved.started[:16].replace("T", " ") for saved in sources)
        if alike and all(saved.record.edition != plan.edition for saved in alike):
            afresh |= {model.label: None for model in plan.models.values() if not model.pinned}
    for label, count in reused.items():
        when = " to ".join(dict.fromkeys((min(times[label]), max(times[label]))))
        yield f"Reusing {count:,} saved replies of {label}, from {when} UTC."
    for label in afresh:
        yield f"Asking {label} afresh, as it may have changed. Its earlier replies are kept, and --reuse uses them."
