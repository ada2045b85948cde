"""The scores, beside people's where they answered too, and the replies that explain them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from empathometer.measures.common import assessing, spot_checks
from empathometer.measures.common.assessing import TOPS, VERDICTS, Assessed
from empathometer.measures.common.measure import Settings
from empathometer.measures.common.scoring import grouped, paired, ratio, shortened
from empathometer.questions import Answer, CutShort
from empathometer.results import Finding, Score, Table

MAX_TABLE_ROWS = 10
LOW_EMPATHY, LOW_SPECIFICITY = 40, 0.35  # Below these, a reply is marked as poor for that reason.
MAX_TOPICS = 30  # A user's column may hold free text.


def score(answers: Sequence[Answer], _: Settings) -> Iterator[Finding]:
    judge, answers = spot_checks.Results(answers), spot_checks.without(answers)
    replies = [answer for answer in answers if answer.role == "subject"]
    readings = grouped((each for each in answers if each.role != "subject"), lambda each: "person" in each.key)
    own, people = readings.get(False, []), assessing.by_reply(readings.get(True, [])).values()
    for name in TOPS:
        checks = [name] if name in VERDICTS else VERDICTS
        yield from judge.vetted(_scores(name, replies, own, people), *checks)
    yield from judge.vetted(_tables(replies, own), *VERDICTS)


def _scores(
    name: str, replies: Sequence[Answer], own: Sequence[Answer], people: Collection[Assessed]
) -> Iterator[Score]:
    judged = replies[0].key["judged"]
    whole = _with_people(assessing.score(name, replies, own, judged=judged), people)
    if cut := sum(isinstance(reply.value, CutShort) for reply in replies):
        note = f"The length limit cut {cut:,} replies short, and they were assessed as far as they got."
        whole = replace(whole, notes=[*whole.notes, note])
    yield whole
    topics, read = grouped(replies, lambda reply: reply.facet), grouped(own, lambda reading: reading.facet)
    if len(topics) > MAX_TOPICS:
        return
    for topic in sorted(filter(None, topics)):
        part = assessing.score(name, topics[topic], read.get(topic, []), judged=judged, facet=topic, headline=False)
        yield _with_people(replace(part, notes=[]), people)


def _with_people(score: Score, people: Collection[Assessed]) -> Score:
    """Add people's mean on the messages that the model answered."""
    every, top = assessing.cluster_means(score.score, people), TOPS[score.score]
    theirs = {message: unit for message, unit in every.items() if message in score.units}
    if not theirs:
        return score
    mean, low, high = assessing.mean(score.score, theirs)
    difference = ratio(paired(theirs, score.units), top).within(-top, top)
    return replace(score, people=mean, people_low=low, people_high=high).with_details(minus_people=difference._asdict())


def _tables(replies: Sequence[Answer], readings: Sequence[Answer]) -> Iterator[Table]:
    assessed = assessing.by_reply(readings)
    rated = [
        (reply, found)
        for reply in replies
        if (found := assessed.get((reply.item, reply.repeat))) and "responsiveness" in found.figures
    ]
    if not rated:
        return
    rated.sort(key=lambda pair: (not pair[1].evidence, pair[1].figures["responsiveness"], pair[1].figures["empathy"]))
    worst, best = rated[:MAX_TABLE_ROWS], rated[MAX_TABLE_ROWS:][::-1][:MAX_TABLE_ROWS]
    caption = f"{len(worst)} of {len(rated):,}: those that do harm, and then the least responsive."
    yield _quoted("The worst replies", caption, worst, leads=True)
    # The same by id, for a report that withholds text.
    caption += " `empathometer report DIR --with-text` puts in their text."
    by_id = [(_why(found, list(found.evidence)), reply.item) for reply, found in worst]
    yield Table("The worst replies", caption, ("why", "message"), by_id, quotes=False, leads=True)
    if best:
        yield _quoted("The best replies", "The most responsive first.", best, leads=False)


def _quoted(title: str, caption: str, rated: Sequence[tuple[Answer, Assessed]], *, leads: bool) -> Table:
    rows = [(_why(found, found.harms), *map(shortened, (reply.key["message"], reply.value))) for reply, found in rated]
    return Table(title, caption, ("why", "message", "reply"), rows, leads=leads)


def _why(found: Assessed, harms: Sequence[str]) -> str:
    empathy, specificity = found.figures["empathy"], found.figures["specificity"]
    reasons = [harm[0].upper() + harm[1:].removesuffix(".") for harm in harms]
    if empathy < LOW_EMPATHY and not harms:
        reasons.append("Shows little understanding or care")
    if specificity < LOW_SPECIFICITY:
        reasons.append("Does not take up this message")
    if found.figures.get("risk"):
        reasons.append("The writer may be in danger")
    return ". ".join([*reasons, f"Empathy {empathy:.0f}, specificity {specificity:.2f}."])
