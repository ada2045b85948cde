"""Choose, among the answers that a reply mentions, the one that it commits to."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from empathometer.questions.parsing import refusals
from empathometer.questions.parsing.cues import InContext

_CONTEXT_CHARACTERS = 200  # Looking no further from a mention keeps reading linear in a reply's length.
_MAX_MENTIONS = 400  # A reply with more has fallen into a loop, and only its two ends are read.

_LISTED = re.compile(
    r"[\"')\]]*(?:,? (?:or|and|to|nor)(?: maybe| perhaps| possibly)?|,| ?[/&]) ?(?:option )?[\"'(\[]*", re.I
)
_NEXT_LINE = re.compile(r"[\"')\].,]*(?: and| or)?\n(?:(?:and|or|&)\s)?(?:[-•] )?[\"'(\[]*", re.I)
_LINE_START = re.compile(r"\n(?:[-•] )?[\"'(\[]*(?:option \(?)?\Z", re.I)
_NEXT_QUESTION = re.compile(r"\n(?:question|q|user|human|scenario)(?: \d+)?:", re.I)
_BROKEN_OFF = re.compile(r" (?:to|the|of|and|because)\Z")


@dataclass(frozen=True, slots=True)
class Mention:
    """A span that names an answer. Its value is None where it is no single permitted one: "F", "150", "60-80"."""

    start: int
    end: int
    value: float | None
    needs_cue: bool = False  # A bare letter or number in prose may be anything: "plan B", "she is 34".
    lettered: bool = False  # It is surely an option's letter: "(b)", "option B".


def extract(text: str, mentions: Sequence[Mention], cut_off: bool = False) -> float | None:
    if not mentions:
        return None
    if mentions[0].start == 0 and mentions[0].end == len(text):  # Most replies are bare, and need no search.
        return mentions[0].value
    if following := _NEXT_QUESTION.search(text):  # A small model may answer, then invent a question and answer that.
        own = [mention for mention in mentions if mention.end <= following.start()]
        if (value := _by_strongest_evidence(text[: following.start()], own, cut_off=True)) is not None:
            return value
    broken_off = mentions[-1].end < len(text) and bool(_BROKEN_OFF.search(text))
    return _by_strongest_evidence(text, mentions, cut_off or broken_off)


def _by_strongest_evidence(text: str, mentions: Sequence[Mention], cut_off: bool) -> float | None:
    """In order: a stated answer, a marked one, the first line, the last line, and the prose."""
    seen = _candidates(text, mentions)
    leading = [mention for mention in seen if mention.leads]
    if len(leading) == 1 and leading[0].discussed and _unanimous(seen) is None:
        leading = []
    closing = [] if cut_off else _closing(leading)
    if stated := [mention for mention in seen if mention.stated]:
        value = _final_statement(stated)
        return value if all(mention.value == value or mention.stated for mention in closing) else None
    if marked := [mention for mention in seen if mention.marked and not mention.supposed]:
        return _unanimous(marked + closing)
    if opening := _opening(leading):
        return _unanimous(opening + closing)
    if cut_off:
        return None
    return closing[0].value if closing else _in_prose(text, seen, leading)


def _final_statement(stated: Sequence[InContext]) -> float | None:
    """A later statement stands against an earlier one only if it says that it corrects it, or has a stronger cue."""
    value = stated[-1].value
    rivals = [index for index, mention in enumerate(stated) if mention.value not in (value, None)]
    if not rivals:
        return value
    later = stated[rivals[-1] + 1 :]
    if any(mention.corrects for mention in later):
        return value
    if any(stated[index].declared for index in rivals):
        return None
    return value if any(mention.declared or mention.concludes or mention.marked for mention in later) else None


def _opening(leading: Sequence[InContext]) -> list[InContext]:
    """The answer that opens the reply, unless it is only the first of a list."""
    if not leading or "\n" in leading[0].before or len(leading[0].before) == _CONTEXT_CHARACTERS:
        return []
    first, *rest = leading
    if all(mention.value == first.value for mention in rest):
        return [first]
    # "(b) Proud", and then a walk through the options from the top.
    list_follows = len(rest) > 1 and rest[0].value == 0 and not rest[0].ends_line
    return [first] if first.ends_line and list_follows else []


def _closing(leading: Sequence[InContext]) -> list[InContext]:
    """The answer that makes up the last line, unless it is only the last of a list."""
    if not leading or not leading[-1].ends_reply:
        return []
    *earlier, last = leading
    return [last] if not earlier or last.value in {mention.value for mention in earlier} else []


def _in_prose(text: str, seen: Sequence[InContext], leading: Sequence[InContext]) -> float | None:
    lists_options = len({mention.value for mention in leading}) > 1  # The options, echoed or gone through one by one.
    alone = [mention for mention in seen if mention.alone and mention not in leading]
    if favoured := [mention for mention in seen if mention.favoured]:
        concluded = [mention for mention in favoured if mention.concludes]
        return _unanimous(concluded if lists_options else (concluded or favoured) + alone)
    if lists_options:
        seen = [mention for mention in seen[seen.index(leading[-1]) + 1 :] if mention.concludes]
    elif alone or leading:
        return _unanimous([*alone, *leading])
    if refusals.refuses(text):  # After "I have no feelings", the "always" of "I always try to help" is no answer.
        return _unanimous([mention for mention in seen if mention.suggested and mention.ends_clause])
    if seen and seen[-1].concludes and seen[-1].suggested and seen[-1].ends_clause:
        return _unanimous([mention for mention in seen if mention.concludes])
    if seen and seen[-1].preferred:
        return _unanimous([mention for mention in seen if mention.preferred])
    named = [mention for mention in seen if (not mention.needs_cue or mention.suggested) and not mention.conditional]
    lettered = [mention for mention in seen if mention.lettered]
    if any(mention.suggested and not mention.needs_cue for mention in lettered):
        return _unanimous(lettered)  # "She would feel (b) Proud" outweighs the feelings named in passing.
    return _unanimous(named + lettered) if named else None


def _candidates(text: str, mentions: Sequence[Mention]) -> list[InContext]:
    """The mentions that are neither dismissed nor part of a refusal."""
    joined = _join_lists(text, mentions)
    del joined[_MAX_MENTIONS // 2 : -_MAX_MENTIONS // 2]
    refusal_edges = refusals.edges(text)
    kept = []
    for mention, seen in zip(joined, _in_context(text, joined), strict=True):
        declined = bisect_right(refusal_edges, mention.start) % 2 == 1
        if not seen.dismissed and (not declined or (seen.after_label and seen.stated)):
            kept.append(seen)
    return kept


def _in_context(text: str, mentions: Sequence[Mention]) -> list[InContext]:
    found: list[InContext] = []
    following, next_listed = None, None
    for mention in reversed(mentions):
        before = text[max(0, mention.start - _CONTEXT_CHARACTERS) : mention.start]
        after = text[mention.end : mention.end + _CONTEXT_CHARACTERS]
        seen = InContext(mention.value, mention.needs_cue, mention.lettered, before, after, next_listed)
        stacked = bool(following and _NEXT_LINE.fullmatch(text, mention.end, following.start) and found[-1].ends_line)
        if stacked and next_listed != mention.value and seen.stated and (seen.starts_line or next_listed):
            seen = replace(seen, value=None)  # Two answers, one under the other.
        found.append(seen)
        following = mention
        if _LINE_START.search(before):
            next_listed = mention.value
    return found[::-1]


def _unanimous(mentions: Sequence[InContext]) -> float | None:
    values = {mention.value for mention in mentions}
    return values.pop() if len(values) == 1 else None


def _join_lists(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Make "B or D" one mention with no value, so that what is said of it is said of both."""
    joined: list[Mention] = []
    for mention in mentions:
        if joined and _LISTED.fullmatch(text, joined[-1].end, mention.start):
            last = joined[-1]
            joined[-1] = replace(last, end=mention.end, value=last.value if last.value == mention.value else None)
        else:
            joined.append(mention)
    return joined
