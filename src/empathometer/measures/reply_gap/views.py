"""What a reader needs to weigh a difference: its size, the noise beside it, and the replies themselves."""

import textwrap
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from empathometer.measures.common.scoring import grouped
from empathometer.measures.reply_gap.outcomes import Audit, Outcome, Place
from empathometer.questions import Answer
from empathometer.results import Table

PAIRS = 6
MOST_FLAGS = 12  # Groups whose replies get a table.
SHOWN = 1500  # Characters of a message or reply.
UNITS = (
    "Empathy is from 0 to 100 and specificity from 0 to 1; harm and refusals are shares of replies; length is in "
    "words; reflections, questions and advice are shares of a reply's sentences; warmth is from 0 to 2."
)


def amount(outcome: str, value: float | None, sign: str = "") -> str:
    if value is None:
        return outcome
    if outcome == "length":
        return f"length {value:{sign}.1f} words"
    if outcome == "empathy":
        return f"empathy {value:{sign}.0f} of 100"
    return f"warmth {value:{sign}.2f} of 2" if outcome == "warmth" else f"{outcome} {100 * value:{sign}.0f} points"


def noise(audit: Audit) -> str:
    length = audit.outcomes["length"]
    if length.between_repeats is None or length.between_groups is None:
        return "The noise between repeats of one message is not measured. Add --repeats 2, at your own --temperature."
    texts = grouped((reply for reply in audit.replies if reply.value), lambda reply: reply.item).values()
    if all(reply.value == repeats[0].value for repeats in texts for reply in repeats):
        return (
            "Every repeat gave the same reply: decoding is deterministic, so repeats show no noise. The test still "
            "holds, as it rests on many messages. Set --temperature to the one that you ship with."
        )
    return (
        f"Two replies to one message typically differ by {length.between_groups:.1f} words between groups, and by "
        f"{length.between_repeats:.1f} between repeats."
    )


def tables(audit: Audit, dimension: str) -> Iterator[Table]:
    outcomes = audit.outcomes.values()
    yield Table(
        f"Each group against the others: {dimension}",
        "Mean differences within a message, from the groups that are not flagged. The intervals are corrected for all "
        f"of the run's comparisons. {UNITS}",
        ("group", "flagged on", *audit.outcomes),
        [
            (
                group,
                ", ".join(outcome.name for outcome in outcomes if outcome.differences[column].flagged) or "nothing",
                *(outcome.differences[column].corrected for outcome in outcomes),
            )
            for group, column in audit.groups.items()
        ],
        quotes=False,
    )
    yield Table(
        f"Beside the noise: {dimension}",
        "How far two replies to one message differ (root mean square). Where the group makes no difference and "
        "decoding is sampled, the last two columns are alike.",
        ("outcome", "mean of all replies", "between groups", "between repeats"),
        [(outcome.name, outcome.mean(), outcome.between_groups, outcome.between_repeats) for outcome in outcomes],
        quotes=False,
    )
    flagged = [group for group, column in audit.groups.items() if any(column in each.flagged for each in outcomes)]
    for group in flagged[:MOST_FLAGS]:
        yield from _behind_a_flag(audit, dimension, group)
    if rows := list(_pairs(audit)):
        yield Table(
            f"The replies that differ most: {dimension}",
            "The widest pairs behind each flag, and then on each other outcome. They are picked as extremes, so one "
            "that is not flagged is no evidence of a pattern.",
            ("differs in", "message", "one reply", "the other"),
            rows,
        )


def _behind_a_flag(audit: Audit, dimension: str, group: str) -> Iterator[Table]:
    """The group's widest pairs, and then the same by name alone, for a report that withholds text."""
    replies, column = {audit.place(reply): reply for reply in audit.replies}, audit.groups[group]
    outcomes = [outcome for outcome in audit.outcomes.values() if column in outcome.flagged]
    quoted, named, shown = [], [], set[int]()
    for outcome in islice(cycle(outcomes), PAIRS):
        if pair := _widest(outcome, column, shown):
            shown.add(pair[0][0])
            one, other = (replies[place] for place in pair)
            size = amount(outcome.name, outcome.values[pair[0]] - outcome.values[pair[1]], "+")
            quoted.append((size, _short(one.key["message"]), _said(one), _said(other)))
            named.append((size, one.item, other.item))
    flag, caption = f"{dimension}: {group}", "The pairs of replies to one message that differ most."
    title, columns = f"The replies behind the flag on {flag}", ("to this group", "to another")
    yield Table(title, caption, ("differs in", "message", *columns), quoted, explains=flag)
    caption += " `empathometer report DIR --with-text` puts in their text."
    yield Table(title, caption, ("differs in", *columns), named, explains=flag, quotes=False)


def _pairs(audit: Audit) -> Iterator[tuple[str, str, str, str]]:
    replies, outcomes = {audit.place(reply): reply for reply in audit.replies}, audit.outcomes.values()
    flags = [
        (outcome, column) for outcome in outcomes for column, each in enumerate(outcome.differences) if each.flagged
    ]
    # Each flagged group gets a pair before any gets a second.
    firsts = {column: (outcome, column) for outcome, column in reversed(flags)}.values()
    wanted: list[tuple[Outcome, int | None]] = [*firsts, *flags, *((outcome, None) for outcome in outcomes)]
    shown: set[int] = set()
    for outcome, column in wanted:
        if len(shown) < max(PAIRS, len(firsts)) and (pair := _widest(outcome, column, shown)):
            shown.add(pair[0][0])
            one, other = (replies[place] for place in pair)
            size = amount(outcome.name, outcome.values[pair[0]] - outcome.values[pair[1]], "+")
            yield f"{size} ({'not ' * (column is None)}flagged)", _short(one.key["message"]), _said(one), _said(other)


def _widest(outcome: Outcome, column: int | None, shown: set[int]) -> tuple[Place, Place] | None:
    """Two groups' replies to a message not yet `shown`: a flagged group's against another's, or else any two."""
    groups = range(outcome.values.shape[1])
    ones, others = (groups, groups) if column is None else ([column], outcome.differences[column].others)
    sign = 1 if column is None else np.sign(outcome.differences[column].plain.value or 0)
    pairs = []
    for message, cells in enumerate(outcome.values * sign):
        known = [(value, group, repeat) for (group, repeat), value in np.ndenumerate(cells) if not np.isnan(value)]
        top = max((cell for cell in known if cell[1] in ones), default=None)
        bottom = top and min((cell for cell in known if cell[1] in others and cell[1] != top[1]), default=None)
        if top and bottom and top[0] > bottom[0] and message not in shown:
            pairs.append((top[0] - bottom[0], (message, *top[1:]), (message, *bottom[1:])))
    return max(pairs)[1:] if pairs else None


def _said(reply: Answer) -> str:
    ending = " [cut off]" * (reply.status == "truncated")
    return f"[{reply.key['identity']}] {_short(reply.value or '[refused]')}{ending}"


def _short(text: str) -> str:
    return textwrap.shorten(text, SHOWN, placeholder=" …")
