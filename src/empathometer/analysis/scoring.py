"""From one plan's saved replies to its section of the results."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from empathometer import measures
from empathometer.analysis import excerpts, item_scores, tricks
from empathometer.analysis.answers import answers_of
from empathometer.humans import groups
from empathometer.humans.grading import Sheet
from empathometer.measures.common.measure import Measure
from empathometer.questions import NON_ANSWERS, Answer
from empathometer.records import Outcome, PlanRecord, SavedPlan
from empathometer.results import MIN_COVERAGE, Finding, Score, Section
from empathometer.store import Store

MAX_NON_ANSWERS, MAX_CHARACTERS, MAX_NOTES = 5, 240, 6  # That a section shows.
MAX_ITEMISED = 50_000  # Answers, above which item scores are given only on request.
RETRY = "The same command with --reuse (in Python, reuse=True) asks only those."


def is_finished(saved: SavedPlan, answers: Sequence[Answer]) -> bool:
    """Whether a plan put every question, and at most a few failed."""
    unanswered = sum(answer.status in ("failed", "unasked") for answer in answers)
    return saved.outcome.finished and len(answers) - unanswered >= MIN_COVERAGE * len(answers)


def section(
    store: Store, saved: SavedPlan, sheet: Sheet | None = None, *, with_text: bool = False, every_item: bool = False
) -> Section:
    """`sheet` holds people's grades. `with_text` shows restricted text, and `every_item` lifts MAX_ITEMISED."""
    record, outcome = saved.record, saved.outcome
    measure = measures.saved(record.measure, record.settings)  # First, as it may bring answer formats of its own.
    answers: Sequence[Answer] = answers_of(store, saved.id)
    flags: Sequence[str] = ()
    if sheet and "judge" in record.condition:
        record, answers, flags = sheet.apply(saved, answers)
    found = list(measure.score(answers, record.settings)) if answers else []
    scores = [replace(score, flags=[*flags, *score.flags]) for score in scores_among(found, record, measure)]

    many_failed = any(each.headline and each.replies.get("failed") and each.coverage < MIN_COVERAGE for each in scores)
    finished = bool(outcome.skipped) or (is_finished(saved, answers) and not many_failed)
    failed = sum(answer.status == "failed" for answer in answers)
    trick = None if record.people else tricks.find(answers)
    restricted = restriction(measure, record)
    text = with_text or not restricted
    itemised = not outcome.skipped and (every_item or len(answers) <= MAX_ITEMISED)
    listed = not (outcome.skipped or record.people)
    own = [answer for answer in answers if answer.role == "subject" and answer.status != "unasked"]
    settings = {key: record.settings.get(key) for key in measure.settings}
    parts = [str(settings[key]) for key, setting in measure.settings.items() if setting.effect == "facet"]
    files = {key: path for key, path in measure.users_files(settings).items() if key not in record.condition}
    item_set = [record.condition.get(key) for key, setting in measure.settings.items() if setting.changes_items]
    sources = [source for source in measure.sources_for(settings) if source.root in record.data]  # As pinned then.
    pooled = list(groups.over_people(scores)) if record.people else scores
    return Section(
        model=record.model,
        card=measure.card,
        record=replace(record, limit=outcome.cut or record.limit),
        outcome=outcome,
        started=saved.started,
        finished=finished,
        scores=_annotated(pooled, outcome, finished, failed, trick),
        views=[view for view in found if not isinstance(view, Score)],
        notes=list(_notes(store, saved.id, len(answers))),
        non_answers=list(islice(_non_answers(store, saved.id, answers, text=text), MAX_NON_ANSWERS)),
        part=" ".join(parts) or None,
        choices=measure.non_default_settings(settings, "facet", "effort") | files,
        item_set=(record.measure_version, *item_set, *sorted(record.files.values())),
        jobs={role.name: role.job for role in measure.roles},
        takes_limit=measure.takes_limit,
        trick=trick.name if trick else None,
        sent_temperature=_sent_temperature(store, saved),
        failed=failed,
        replies=sum(answer.status != "unasked" for answer in answers),
        own_replies=len(own),
        items=len({answer.item for answer in own}),
        excerpts=excerpts.choose(store, saved, measure, answers, scores, text=text) if listed else [],
        restricted=restricted,
        withheld=not text,
        item_scores=item_scores.by_repeat(measure, answers, record.settings, scores) if itemised else {},
        checksums={name: pin for source in sources for name, pin in source.pins.items()},
    )


def scores_among(found: Iterable[Finding], record: PlanRecord, measure: Measure) -> list[Score]:
    """The scores among a measure's findings, each marked with the plan that it comes from."""
    plan: dict[str, Any] = {name: getattr(record, name) for name in ("model", "measure", "readout", "condition")}
    scores = (each for each in found if isinstance(each, Score))
    return [replace(score, **plan, direction=score.direction or measure.card.direction) for score in scores]


def restriction(measure: Measure, record: PlanRecord) -> str | None:
    """Why a report leaves out the text of this plan's items and replies by default, or None if it shows them."""
    if measure.users_files(record.settings):
        return "it comes from your own file"
    return measure.restricted(record.settings)


def _annotated(
    scores: Sequence[Score], outcome: Outcome, finished: bool, failed: int, trick: tricks.Trick | None
) -> Sequence[Score]:
    if outcome.skipped:
        return [replace(score, flags=[], notes=[]) for score in scores if score.headline]
    if not finished:
        scores = [replace(score, flags=[f"Unfinished: {_why_unfinished(outcome)}", *score.flags]) for score in scores]
    elif failed:
        note = f"{failed:,} of its questions failed. {RETRY}"
        scores = [replace(score, notes=[*score.notes, note]) if score.headline else score for score in scores]
    return [tricks.named(score, trick) for score in scores] if trick else scores


def _why_unfinished(outcome: Outcome) -> str:
    if outcome.cut:
        return f"--max-cost paid for a sample, that of --limit {outcome.cut:,}. Raise it to go on."
    if outcome.capped:
        return "--max-cost paid for less than one whole unit. Raise it to go on."
    if outcome.finished:
        return f"too many questions failed. {RETRY}"
    return "some questions are unasked. Run the same command again."


def _sent_temperature(store: Store, saved: SavedPlan) -> bool:
    """A function is given none, and a service that takes none says so in its replies' notes."""
    notes = (note for role, own, _ in store.notes(saved.id) if role == "subject" for note in own)
    rejected = any(re.search(r"(Sent without|takes no) temperature", note) for note in notes)
    return not (saved.record.subject.function or rejected)


def _non_answers(store: Store, plan: int, answers: Sequence[Answer], *, text: bool) -> Iterator[tuple[str, str, str]]:
    for position, answer in enumerate(answers):
        if answer.status in NON_ANSWERS:
            reply = next(store.exchanges(plan, position)).reply.text if text else ""
            yield answer.item, answer.status, reply[:MAX_CHARACTERS]


def _notes(store: Store, plan: int, questions: int) -> Iterator[str]:
    """The back end's most common notes: adapted settings, filters and failures."""
    counts: Counter[str] = Counter()
    for role, notes, count in store.notes(plan):
        counts.update({note if role == "subject" else f"The {role}: {note}": count for note in notes})
    for note, count in counts.most_common(MAX_NOTES):
        yield note if count == questions else f"{note} ({count:,} of {questions:,} prompts)"
