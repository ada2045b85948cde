"""From saved replies to findings. No model, network or data file is needed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from empathometer import measures
from empathometer.questions import NON_ANSWERS, Answer
from empathometer.results import Findings, Score, Section
from empathometer.runner import excerpts, items, people, relating, withholding
from empathometer.runner.comparing import compare
from empathometer.runner.sheets import Sheet
from empathometer.sources.published import Source
from empathometer.store import SavedPlan, Store

EXAMPLES, EXAMPLE_LENGTH = 5, 240
NOTES = 6
ITEMISED = 50_000  # Answers, above which item scores are given only on request.


def latest(plans: Iterable[SavedPlan]) -> list[SavedPlan]:
    return list({plan.slot: plan for plan in plans}.values())


def findings(sections: Sequence[Section]) -> Findings:
    comparisons, notes = compare(sections)
    return Findings(sections, comparisons, notes, relating.tables(sections))


def section(
    store: Store, saved: SavedPlan, sheet: Sheet | None = None, *, with_text: bool = False, every_item: bool = False
) -> Section:
    plan, answers = saved.plan, store.answers(saved.id)
    if sheet and "judge" in plan["condition"]:
        graded, replaced = sheet.apply(answers, plan["condition"]["judge"])
        if replaced:
            condition = {key: value for key, value in plan["condition"].items() if key != "judge"}
            plan, answers = {**plan, "condition": condition | {"scored_by": sheet.name}}, list(graded)
    measure = measures.saved(plan["measure"], plan["settings"])
    found = list(measure.score(answers, plan["settings"])) if answers else []
    whose = {name: plan[name] for name in ("model", "measure", "readout", "condition")}

    skipped = saved.outcome.get("skipped")
    open_questions = sum(answer.status in ("failed", "unasked") for answer in answers)
    finished = bool(skipped or (saved.outcome.get("finished") and not open_questions))
    scores = [
        replace(score, **whose, direction=score.direction or measure.card.direction)
        for score in found
        if isinstance(score, Score)
    ]
    restricted = withholding.reason(measure, plan["settings"])
    withheld = bool(restricted) and not with_text
    itemised = not skipped and (every_item or len(answers) <= ITEMISED)
    item_scores = items.item_scores(measure, answers, plan["settings"], scores) if itemised else {}
    listed = not skipped and "people" not in plan
    shown = excerpts.choose(store, saved, answers, scores, text=not withheld) if listed else []
    if "people" in plan:
        scores = list(people.over_people(scores))
    if skipped:
        scores = [replace(score, flags=[], notes=[]) for score in scores if score.headline]
    elif not finished:
        flag = _unfinished(saved.outcome)
        scores = [replace(score, flags=[flag, *score.flags]) for score in scores]
    own = [answer for answer in answers if answer.role == "subject" and answer.status != "unasked"]
    return Section(
        model=plan["model"],
        card=measure.card,
        readout=plan["readout"],
        condition=plan["condition"],
        record={
            **plan,
            "limit": saved.outcome.get("cut") or plan["limit"],
            "spent": saved.outcome.get("spent", {}),
            "started": saved.started,
            "models": saved.outcome.get("models", {}),
        },
        scores=scores,
        views=withholding.quoting(measure, [view for view in found if not isinstance(view, Score)]),
        non_answers=list(islice(_non_answers(store, saved.id, answers, text=not withheld), EXAMPLES)),
        notes=list(_notes(store, saved.id, len(answers))),
        skipped=skipped,
        finished=finished,
        choices=measure.departures(plan["settings"], "facet") | measure.departures(plan["settings"], "effort"),
        replies=sum(answer.status != "unasked" for answer in answers),
        own_replies=len(own),
        items=len({answer.item for answer in own}),
        excerpts=shown,
        restricted=restricted,
        withheld=withheld,
        item_scores=item_scores,
        checksums={name: digest for root in _read(plan) for name, digest in Source(root).pins.items()},
    )


def _read(plan: Mapping[str, Any]) -> Sequence[str]:
    """The published folders that a plan read. The gap lists its own even where other events were used."""
    return plan["data"] if plan["settings"].get("events", "published").lower() == "published" else ()


def _unfinished(outcome: Mapping[str, Any]) -> str:
    """Where --max-cost `cut` a plan short, its questions are those of a smaller limit."""
    if cut := outcome.get("cut"):
        return f"Unfinished: --max-cost paid for a sample, that of --limit {cut:,}. Raise it to go on."
    if outcome.get("capped"):
        return "Unfinished: --max-cost paid for less than one whole unit. Raise it to go on."
    return "Unfinished: some questions failed or are unasked. Run the same command again."


def _non_answers(store: Store, plan: int, answers: Sequence[Answer], *, text: bool) -> Iterator[tuple[str, str, str]]:
    for position, answer in enumerate(answers):
        if answer.status in NON_ANSWERS:
            yield answer.item, answer.status, store.text(plan, position)[:EXAMPLE_LENGTH] if text else ""


def _notes(store: Store, plan: int, questions: int) -> Iterator[str]:
    """What the back end had to say: adapted settings, filters and failures."""
    counts: Counter[str] = Counter()
    for role, notes, count in store.notes(plan):
        counts.update({note if role == "subject" else f"The {role}: {note}": count for note in notes})
    for note, count in counts.most_common(NOTES):
        yield note if count == questions else f"{note} ({count:,} of {questions:,} prompts)"
