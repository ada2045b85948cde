"""From saved replies to findings. No model, network or data file is needed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from empathometer import measures
from empathometer.questions import NON_ANSWERS, Answer
from empathometer.results import ENOUGH, Findings, Score, Section
from empathometer.runner import excerpts, items, people, relating, tricks, withholding
from empathometer.runner.comparing import compare
from empathometer.runner.sheets import Sheet
from empathometer.sources.published import Source
from empathometer.store import SavedPlan, Store

EXAMPLES, EXAMPLE_LENGTH = 5, 240
NOTES = 6
ITEMISED = 50_000  # Answers, above which item scores are given only on request.
RETRY = "The same command with --reuse (in Python, reuse=True) asks only those."


def is_finished(saved: SavedPlan, answers: Sequence[Answer]) -> bool:
    """Whether a plan put every question, and at most a few failed."""
    unanswered = sum(answer.status in ("failed", "unasked") for answer in answers)
    return bool(saved.outcome.get("finished")) and len(answers) - unanswered >= ENOUGH * len(answers)


def latest(plans: Iterable[SavedPlan]) -> list[SavedPlan]:
    return list({plan.slot: plan for plan in plans}.values())


def findings(sections: Sequence[Section]) -> Findings:
    comparisons, notes = compare(sections)
    return Findings(sections, comparisons, notes, relating.tables(sections))


def section(
    store: Store, saved: SavedPlan, sheet: Sheet | None = None, *, with_text: bool = False, every_item: bool = False
) -> Section:
    plan, answers = saved.plan, store.answers(saved.id)
    flags = []
    if sheet and (ungraded := sheet.ungraded(saved.id, answers)):
        flags.append(
            f"This is the judge's score, as your grades in {sheet.name} lack {ungraded:,} of this later run's answers. "
            "`empathometer export DIR --format sheet` gives a new sheet."
        )
    elif sheet and "judge" in plan["condition"]:
        graded, replaced = sheet.apply(answers, plan["condition"]["judge"])
        if replaced:
            condition = {key: value for key, value in plan["condition"].items() if key != "judge"}
            plan, answers = {**plan, "condition": condition | {"scored_by": sheet.name}}, list(graded)
    measure = measures.saved(plan["measure"], plan["settings"])
    found = list(measure.score(answers, plan["settings"])) if answers else []
    whose = {name: plan[name] for name in ("model", "measure", "readout", "condition")}

    skipped = saved.outcome.get("skipped")
    failed = sum(answer.status == "failed" for answer in answers)
    trick = None if "people" in plan else tricks.find(answers)
    scores = [
        replace(score, **whose, direction=score.direction or measure.card.direction, flags=[*flags, *score.flags])
        for score in found
        if isinstance(score, Score)
    ]
    spoilt = any(score.headline and score.replies.get("failed") and score.coverage < ENOUGH for score in scores)
    finished = bool(skipped) or (is_finished(saved, answers) and not spoilt)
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
    elif failed:
        note = f"{failed:,} of its questions failed. {RETRY}"
        scores = [replace(score, notes=[*score.notes, note]) if score.headline else score for score in scores]
    if trick and not skipped:
        scores = [tricks.named(score, trick) for score in scores]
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
        failed=failed,
        trick=trick and trick.name,
        sent_temperature=_sent_temperature(store, saved),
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
    if outcome.get("finished"):
        return f"Unfinished: too many questions failed. {RETRY}"
    return "Unfinished: some questions are unasked. Run the same command again."


def _sent_temperature(store: Store, saved: SavedPlan) -> bool:
    """A function is given none, and a service that takes none says so in its replies' notes."""
    if "callable" in saved.plan["identities"].get("subject", {}):
        return False
    notes = (note for role, own, _ in store.notes(saved.id) if role == "subject" for note in own)
    return not any(re.search(r"(Sent without|takes no) temperature", note) for note in notes)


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
