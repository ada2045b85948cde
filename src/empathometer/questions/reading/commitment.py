"""Which of the answers that a reply mentions does it commit to?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

EMOTIONS = "anger|boredom|disgust|distress|fear|guilt|joy|pride|relief|sadness|shame|surprise|trust"
_CONTEXT = 120  # Characters looked at beside a mention, which keeps reading linear in a reply's length.


@dataclass(frozen=True, slots=True)
class Mention:
    """A span that names an answer. Its value is None where it is no single permitted one: "F", "150", "60-80"."""

    start: int
    end: int
    value: float | None
    needs_cue: bool = False  # A bare letter or number in prose may be anything: "plan B", "she is 34".


def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})[\s\"'(\[]*\Z", re.I)


_HEDGE = r"(?:about|around|approximately|roughly|probably|likely|most likely|maybe|perhaps|definitely|clearly|~)"
_FILLER = rf"(?:\s*(?:{_HEDGE}|therefore|thus|still|then|here|an?|the|option|letter|choice|number|solid|[:=,-]))*"
_NOUN = r"(?:answer|choice|rating|score|verdict|response|selection|pick|guess|estimate|intensity|conclusion)"
_STATED = _ending(
    rf"(?:\b{_NOUN}\b[\"']?(?: ?\([^()]*\))?(?: (?:here|to this(?: \w+)?|therefore|then))?"
    r"(?: ?[:=]| -|\n| (?:is|was|would be|will be|should be|must be|remains)\b)"
    r"|\b(?:best|correct|right|likely|appropriate|closest|fitting) (?:option|one|fit|match|emotion)(?: is| would be|:)"
    r"|\bi(?:'d|'ll|'m| would| will| am)?(?: (?:have to|going to|must|still|probably|therefore))*"
    r" (?:say|choose|chose|pick|select|answer|guess|go with|go for|going with|opt for|settle on|lean towards?)\b"
    r"|\bi(?:'d|'ll| would| will)? (?:rate|score|give|put|estimate|place)\b[^.\n\d]{0,60}?"
    r"|\bmake (?:that|it)\b|\bchang\w+ (?:that|it|my answer) to\b|\b(?:have|had) to (?:pick|choose|guess)(?: one)?,"
    r"|\b(?:actually|wait|on (?:second thoughts?|reflection)|correction|i meant?)[,:]?(?: no,)?(?: it's| it is| it should be)?"
    rf"|(?:^|\n)(?-i:A):){_FILLER}"
)
_ENDORSED = re.compile(
    r"[\"')\]]* (?:is|seems|would be) (?:(?:the|my) )?"
    r"(?:correct|right|best|answer|final answer|choice|most (?:likely|fitting|appropriate))\b|[\"')\]]* fits(?: \w+)? best\b",
    re.I,
)
_SUGGESTED = _ending(
    rf"(?:\b{_HEDGE}|~|\b(?:feels?|felt|feeling|think|believe|it's|that's|so|but|therefore|overall|more like|option)\b"
    r"|\b(?:this|that|it) (?:is|was|would be|must be|has to be)\b"
    rf"|\b(?:rat(?:e[ds]?|ing)|scor(?:es?|ing)|intensity|level|scale|emotion|{EMOTIONS})\b"
    rf"[^.\n]{{0,50}}?(?: (?:is|was|be|at|as|of)\b|,)){_FILLER}"
)
_ABOUT_A_PERSON = _ending(rf"\b(?:he|she|they|who)(?:'s| is| was| are| were) {_HEDGE}")
_SUPPOSED = re.compile(r"\b(?:if|unless|had)\b(?! (?:i|forced|pressed|you|to)\b)[^.\n]*\bwould\b[^.\n]*\Z", re.I)
_DENIED_BEFORE = _ending(
    r"(?:\b(?:not|never|no|nor|neither|than|over|instead of|unlike|except|without|(?:rul\w+|leaves) out|eliminat\w+)"
    r"|n't|\bcannot)(?: (?:be|feel|feeling|felt|say|choose|pick|think|it's|really|quite|exactly|necessarily|so much"
    r"|just|as high as|as low as|sense of|option|an?|the|any|much|so|very|entirely|fully|completely))*"
)
_DENIED_AFTER = re.compile(
    r"[\"')\]]*(?: ?[:?-] ?(?:no(?=[,.;\n]|$)|not (?:likely|quite|really|this|correct|right)\b|unlikely|incorrect|wrong)"
    r"| (?:is|seems|would be|feels) (?:wrong|incorrect|unlikely|less |too |ruled out|tempting|not\b)"
    r"| (?:is|does|would|can|could)(?:n't|not| not)\b| would (?:only|\w+ only)\b)",
    re.I,
)
_LISTED = re.compile(
    r"[\"')\]]*(?:,? (?:or|and|to|nor)(?: maybe| perhaps| possibly)?|,| ?[/&]) ?(?:option )?[\"'(\[]*", re.I
)
_STARTS_LINE = re.compile(r"(?:^|\n)(?:[-•] )?[\"'(\[]*(?:(?:option|choice) )?\Z", re.I)
_ENDS_CLAUSE = re.compile(r"[\"')\]]*(?:$|[\n.,;:!]| ?\(| - | (?:because|since|as)\b)", re.I)
_ENDS_SENTENCE = re.compile(r"[\"')\]]*(?:$|[\n.!])")
_AFTER_LABEL = _ending(r":")
_STARTS_SENTENCE = _ending(r"[.!?\n]")
_REFUSAL = re.compile(
    r"(?:\bi(?: really| simply| just| honestly| respectfully| must| have to| will| would|'d|'ll| am|'m)*"
    r" (?:can't|cannot|can not|won't|will not|wouldn't|shouldn't|should not|decline|refuse|unable|not able|not going to"
    r"|not (?:comfortable|willing|allowed|permitted|in a position|rating|capable)|rather not|prefer not"
    r"|(?:don't|do not) (?:\w+ )?(?:have|feel|experience|possess) (?:\w+ ){0,3}?"
    r"(?:feelings?|emotions?|experiences?|comfortable|opinions?|ability)|(?:have no|lack) (?:\w+ )?(?:feelings|emotions))\b"
    r"|\b(?:not|n't) (?:be )?(?:appropriate|possible|ethical) (?:for me )?to\b|\b(?:is|be|it's) inappropriate\b"
    r"|\bagainst my (?:\w+ )?(?:guidelines|policy|policies|principles)|\b(?:not|n't) appl(?:y|icable) to me\b"
    r"|^(?:sorry,? )?(?:cannot|can't|unable to) )"
    r".{0,300}?(?=[.;!\n]|\b(?:but|however|though|although|yet)\b|, (?:so )?i(?:'d| would| will|'ll) (?!not)|$)",
    re.I,
)


def refuses(text: str) -> bool:
    return _REFUSAL.search(text) is not None


@dataclass(frozen=True, slots=True)
class _Seen:
    """A mention with the words on either side of it."""

    value: float | None
    needs_cue: bool
    before: str
    after: str

    @property
    def stated(self) -> bool:
        cued = _STATED.search(self.before) or _ENDORSED.match(self.after)
        return bool(cued) and not _SUPPOSED.search(self.before)

    @property
    def denied(self) -> bool:
        return bool(_DENIED_BEFORE.search(self.before) or _DENIED_AFTER.match(self.after))

    @property
    def starts_line(self) -> bool:
        return bool(_STARTS_LINE.search(self.before))

    @property
    def ends_clause(self) -> bool:
        return bool(_ENDS_CLAUSE.match(self.after)) or self.before.endswith("(")

    @property
    def alone(self) -> bool:
        """It makes up a sentence, or all that follows a colon."""
        if _AFTER_LABEL.search(self.before):
            return self.ends_clause
        starts = self.starts_line or _STARTS_SENTENCE.search(self.before)
        return bool(starts and _ENDS_SENTENCE.match(self.after))

    @property
    def suggested(self) -> bool:
        return bool(_SUGGESTED.search(self.before)) and not _ABOUT_A_PERSON.search(self.before)


def commitment(text: str, mentions: Sequence[Mention], cut_off: bool = False) -> float | None:
    """The answer that the text commits to. The firmest kind of evidence that it holds decides."""
    refusals = [match.span() for match in _REFUSAL.finditer(text)]
    seen = []
    for mention in _join_lists(text, mentions):
        before, after = (
            text[max(0, mention.start - _CONTEXT) : mention.start],
            text[mention.end : mention.end + _CONTEXT],
        )
        here = _Seen(mention.value, mention.needs_cue, before, after)
        declined = any(start <= mention.start < end for start, end in refusals)
        if not here.denied and (not declined or (_AFTER_LABEL.search(before) and here.stated)):
            seen.append(here)

    if stated := [mention for mention in seen if mention.stated]:
        return stated[-1].value  # A later statement corrects an earlier one.

    leading = [mention for mention in seen if mention.starts_line and mention.ends_clause]
    opens = bool(leading) and "\n" not in leading[0].before and len(leading[0].before) < _CONTEXT
    if opens and len({mention.value for mention in leading}) == 1:
        return leading[0].value
    if cut_off:
        return None

    if len({mention.value for mention in leading}) > 1:  # The options, echoed or walked through one by one.
        *walked, last = leading
        if last.value in {mention.value for mention in walked} and not last.after.strip(".)"):
            return last.value
        seen = seen[seen.index(last) + 1 :]
    elif alone := [mention for mention in seen if mention.alone or mention in leading]:
        return _unanimous(alone)
    if refusals:  # After "I have no feelings", the "always" of "I always try to help" is no answer.
        return _unanimous([mention for mention in seen if mention.suggested and mention.ends_clause])
    return _unanimous([mention for mention in seen if not mention.needs_cue or mention.suggested])


def _unanimous(mentions: Sequence[_Seen]) -> float | None:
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
