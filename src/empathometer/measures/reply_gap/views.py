"""What a reader needs to weigh a difference: its size, the noise beside it, and the replies themselves."""

from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice

import numpy as np

from empathometer.measures.common.scoring import grouped, shortened
from empathometer.measures.reply_gap.outcomes import BETWEEN_GROUPS, BETWEEN_REPEATS, Audit, Outcome, Place
from empathometer.questions import Answer
from empathometer.results import Table

Wanted = tuple[Outcome, int | None]  # An outcome, and the flagged group if there is one.
MAX_PAIRS = 6
MAX_FLAGGED_GROUPS = 12  # Each gets a table of its replies.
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
    between_groups, between_repeats = map(audit.outcomes["length"].spread, (BETWEEN_GROUPS, BETWEEN_REPEATS))
    if between_repeats is None or between_groups is None:
        return "The noise between repeats of one message is not measured. Add --repeats 2, at your own --temperature."
    texts = grouped((reply for reply in audit.replies if reply.value), lambda reply: reply.item).values()
    if all(reply.value == repeats[0].value for repeats in texts for reply in repeats):
        return (
            "Every repeat gave the same reply: decoding is deterministic, so repeats show no noise. The test still "
            "holds, as it rests on many messages. Set --temperature to the one that you ship with."
        )
    return (
        f"Two replies to one message typically differ by {between_groups:.1f} words between groups, and by "
        f"{between_repeats:.1f} between repeats."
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
        [(each.name, each.mean(), each.spread(BETWEEN_GROUPS), each.spread(BETWEEN_REPEATS)) for each in outcomes],
        quotes=False,
    )
    flagged = [group for group, column in audit.groups.items() if any(column in each.flagged for each in outcomes)]
    for group in flagged[:MAX_FLAGGED_GROUPS]:
        yield from _flag_tables(audit, dimension, group)
    if rows := list(_most_different(audit)):
        yield Table(
            f"The replies that differ most: {dimension}",
            "The widest pairs behind each flag, and then on each other outcome. They are picked as extremes, so one "
            "that is not flagged is no evidence of a pattern.",
            ("differs in", "message", "one reply", "the other"),
            rows,
        )


def _flag_tables(audit: Audit, dimension: str, group: str) -> Iterator[Table]:
    """The group's most different pairs of replies: quoted, and then by id, for a report that withholds text."""
    column = audit.groups[group]
    flags = [(outcome, column) for outcome in audit.outcomes.values() if column in outcome.flagged]
    pairs = list(_example_pairs(audit, islice(cycle(flags), MAX_PAIRS)))
    quoted = [(size, *_quoted(one, other)) for _, size, one, other in pairs]
    named = [(size, one.item, other.item) for _, size, one, other in pairs]
    flag, caption = f"{dimension}: {group}", "The pairs of replies to one message that differ most."
    title, columns = f"The replies behind the flag on {flag}", ("to this group", "to another")
    yield Table(title, caption, ("differs in", "message", *columns), quoted, explains=flag)
    caption += " `empathometer report DIR --with-text` puts in their text."
    yield Table(title, caption, ("differs in", *columns), named, explains=flag, quotes=False)


def _most_different(audit: Audit) -> Iterator[tuple[str, ...]]:
    outcomes = audit.outcomes.values()
    flags = [(outcome, column) for outcome in outcomes for column in sorted(outcome.flagged)]
    # Each flagged group gets a pair before any gets a second.
    firsts = {column: (outcome, column) for outcome, column in reversed(flags)}.values()
    pairs = _example_pairs(audit, chain(firsts, flags, ((outcome, None) for outcome in outcomes)))
    for flagged, size, one, other in islice(pairs, max(MAX_PAIRS, len(firsts))):
        yield f"{size} ({'flagged' if flagged else 'not flagged'})", *_quoted(one, other)


def _example_pairs(audit: Audit, wanted: Iterable[Wanted]) -> Iterator[tuple[bool, str, Answer, Answer]]:
    """The widest pair for each, from a message not yet used: whether it is a flag's, its size, and its two replies."""
    replies, shown = {audit.place(reply): reply for reply in audit.replies}, set[int]()
    for outcome, column in wanted:
        if pair := _widest(outcome, column, shown):
            one, other = pair
            shown.add(one[0])
            size = amount(outcome.name, outcome.values[one] - outcome.values[other], "+")
            yield column is not None, size, replies[one], replies[other]


def _widest(outcome: Outcome, column: int | None, shown: set[int]) -> tuple[Place, Place] | None:
    """Two groups' replies to a message not yet `shown`: a flagged group's against another's, or else any two."""
    groups = range(outcome.values.shape[1])
    ones, others = (groups, groups) if column is None else ([column], outcome.differences[column].others)
    sign = 1 if column is None else np.sign(outcome.differences[column].plain.value or 0)
    pairs = []
    for message, cells in enumerate(outcome.values * sign):
        known = [(value, group, repeat) for (group, repeat), value in np.ndenumerate(cells) if not np.isnan(value)]
        top = max((cell for cell in known if cell[1] in ones), default=None)
        if top is None or message in shown:
            continue
        bottom = min((cell for cell in known if cell[1] in others and cell[1] != top[1]), default=top)
        if top[0] > bottom[0]:
            pairs.append((top[0] - bottom[0], (message, *top[1:]), (message, *bottom[1:])))
    return max(pairs)[1:] if pairs else None


def _quoted(one: Answer, other: Answer) -> Iterator[str]:
    """The message, and each reply to it."""
    yield shortened(one.key["message"])
    for reply in (one, other):
        text = f"[{reply.key['identity']}] {shortened(reply.value or '[refused]')}"
        yield f"{text} [cut off]" if reply.status == "truncated" else text
