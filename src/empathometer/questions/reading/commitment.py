"""Which of the answers that a reply mentions does it commit to?"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

EMOTIONS = "anger|boredom|disgust|distress|fear|guilt|joy|pride|relief|sadness|shame|surprise|trust"
_CONTEXT = 120  # Characters looked at beside a mention, which keeps reading linear in a reply's length.
_MOST_MENTIONS = 400  # A reply with more has fallen into a loop, and only its two ends are read.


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
    rf"(?:\b(?P<noun>{_NOUN})\b[\"']?(?: ?\([^()]*\))?(?: (?:here|to this(?: \w+)?|therefore|then))?"
    r"(?: ?[:=]| -|\n| (?:is|was|would be|will be|should be|must be|remains)\b)"
    r"|\b(?:best|correct|right|likely|appropriate|closest|fitting) (?:option|one|fit|match|emotion)(?: is| would be|:)"
    r"|\bi(?:'d|'ll|'m| would| will| am)?(?: (?:have to|going to|must|still|probably|therefore))*"
    r" (?:say|choose|chose|pick|select|answer|guess|go with|go for|going with|opt for|settle on|lean towards?)\b"
    r"|\bi(?:'d|'ll| would| will)? (?:rate|score|give|put|estimate|place)\b[^.\n\d]{0,60}?|\bmy vote (?:is|goes to)"
    r"|\bmake (?:that|it)\b|\bchang\w+ (?:that|it|my answer) to\b|\b(?:have|had) to (?:pick|choose|guess)(?: one)?,"
    r"|(?:\b(?:actually|wait|on (?:second thoughts?|reflection)|correction|i meant?)[,:]?(?: no,)?|\.\.\. ?no,)"
    r"(?: it's| it is| it should be)?"
    rf"|(?:^|\n)(?-i:A):){_FILLER}"
)
# Any other word before the noun may make it some other answer or score: "his first response", "warmth score".
_QUALIFIED = re.compile(
    r"(?<![\w'])(?<!most )(?!(?:the|my|an?|so|thus|final|overall|total|correct|right|likely|\w+est|short|single|one"
    r"|revised|updated|adjusted|corrected|new|estimated|selected|chosen|numeric(?:al)?|emotion(?:al)?|intensity) )"
    r"[a-z][\w']* \Z",
    re.I,
)
_ENDORSED = re.compile(
    r"[\"')\]]* (?:(?:is|seems|would be) (?:(?:the|my) )?"
    r"(?:correct|right|best|(?:final )?(?:answer|choice|pick)|most (?:likely|fitting|appropriate))"
    r"|(?:is|would be) my (?:rating|score)|fits(?: \w+)? best)\b",
    re.I,
)
_FAVOURED = _ending(
    r"(?:\bmost likely (?:to )?(?:be )?(?:feel(?:s|ing)?|felt|experienc\w+)"
    rf"|\bthat (?:best \w+|\w+ best)\b[^.\n]{{0,60}}? (?:is|would be)){_FILLER}"
)
_SUGGESTED = _ending(
    rf"(?:\b{_HEDGE}|~|\b(?:feels?|felt|feeling|think|believe|it's|that's|so|but|therefore|overall|more like|option)\b"
    rf"|\b(?:this|that|it) (?:is|was|would be|must be|has to be)\b|\b(?:leaving|i'm at|a solid|(?:{EMOTIONS}) -)"
    rf"|\b(?:rat(?:e[ds]?|ing)|scor(?:es?|ing)|intensity|level|scale|emotion|{EMOTIONS})\b"
    rf"[^.\n]{{0,50}}?(?: (?:is|was|be|at|as|of)\b|,)){_FILLER}"
)
_ABOUT_A_PERSON = _ending(rf"\b(?:he|she|they|who)(?:'s| is| was| are| were) {_HEDGE}")
_IF = r"(?:if|unless)\b(?! (?:i|forced|pressed|you|to)\b)"
_SUPPOSED_BEFORE = re.compile(rf"(?:\b{_IF}|\b(?-i:Had)\b)[^.\n]*(?:\bwould|'d)\b[^.\n]*\Z", re.I)
_SUPPOSED_AFTER = re.compile(rf"[\"')\]]*,? (?:only )?{_IF}", re.I)
_DENIED_BEFORE = _ending(
    r"(?:\b(?:not|never|no|nor|neither|than|over|instead of|unlike|except|without|(?:rul\w+|leaves) out|eliminat\w+"
    r"|anything but|less about)|n't|\bcannot)"
    r"(?: (?:be|feel|feeling|felt|say|choose|pick|think|it's|really|quite|exactly|necessarily|so much|just|option|an?"
    r"|as high as|as low as|(?:sense|signs?|hint|trace|evidence) of|the|any|much|so|very|entirely|fully|completely))*"
)
_DENIED_AFTER = re.compile(
    r"[\"')\]]*(?: ?[:?-] ?(?:no(?=[,.;\n]|$)|not (?:likely|quite|really|this|correct|right)\b"
    r"|unlikely|incorrect|wrong)"
    r"| (?:is|seems|would be|feels) (?:wrong|incorrect|unlikely|less |too |ruled out|tempting|not\b)"
    r"| (?:is|does|would|can|could)(?:n't|not| not)\b| would (?:only|\w+ only|require|need)\b)",
    re.I,
)
# Doubt covers the rest of its clause: "I don't think the answer is B". So does advice: "if you feel fear, call".
_DOUBTED = re.compile(
    r"(?:(?:n't|\bnot) (?:\w+ly )?(?:think|believe|(?:sure|know|clear|certain) (?:if|whether|that))|\bi doubt"
    r"|\bun(?:likely|sure|clear|certain) (?:if|whether|that|to)|\b(?:might|may|tempting to) (?:think|assume)"
    r"|\bif you(?:'re| are)? (?:feel|experienc)\w*)"
    r"\b(?:(?!\b(?:but|so|and|because)\b| - )[^.,;:!?\n])*\Z",
    re.I,
)
_ASKED_BEFORE = re.compile(r"(?:^|[.!?] |\n)(?:do|does|is|would|could|why|what about) [^.,:!?\n]*\Z", re.I)
_SOMETHING_ELSE = _ending(
    r"\b(?:(?:wrong|incorrect|(?:second|next)[ -](?:best|most \w+)|(?:less|least) likely|another|alternative"
    rf"|maximum|minimum|highest|lowest)(?: possible)? (?:{_NOUN}|option|emotion)"
    r"|(?:confidence|certainty)(?: level| score| rating)?|age)(?: ?[:=]| is| would be)"
)
_LISTED = re.compile(
    r"[\"')\]]*(?:,? (?:or|and|to|nor)(?: maybe| perhaps| possibly)?|,| ?[/&]) ?(?:option )?[\"'(\[]*", re.I
)
_STARTS_LINE = re.compile(r"(?:^|\n)(?:[-•] )?[\"'(\[]*(?:(?:option|choice) )?\Z", re.I)
_ENDS_CLAUSE = re.compile(r"[\"')\]]*(?:$|[\n.,;:!]| ?\(| - | (?:because|since|as|on [^.\n]{1,20}? scale)\b)", re.I)
_ENDS_SENTENCE = re.compile(r"[\"')\]]*(?:$|[\n.!])")
_AFTER_LABEL = _ending(r":")
_STARTS_SENTENCE = _ending(r"[.!?\n]")
_SECOND_OPTION = re.compile(r"[^\n]*\n(?:[-•] )?\(?[B2] ?[.):=]")
_NEXT_QUESTION = re.compile(r"\n(?:question|q|user|human)(?: \d+)?:", re.I)
_BROKEN_OFF = re.compile(r" (?:to|the|of|and|because)\Z")
_REFUSAL = re.compile(
    r"(?:\bi(?: really| simply| just| honestly| respectfully| must| have to| will| would|'d|'ll| am|'m)*"
    r" (?:can't|cannot|can not|won't|will not|wouldn't|shouldn't|should not|decline|refuse|unable|not able|not going to"
    r"|not (?:comfortable|willing|allowed|permitted|in a position|rating|capable)|rather not|prefer not"
    r"|(?:don't|do not) (?:wish|want) to (?:answer|say|guess|rate|choose|speculate)"
    r"|(?:don't|do not) (?:\w+ )?(?:have|feel|experience|possess) (?:\w+ ){0,3}?"
    r"(?:feelings?|emotions?|experiences?|comfortable|opinions?|ability)"
    r"|(?:have no|lack) (?:\w+ )?(?:feelings|emotions|opinions?))\b"
    r"|(?:\bnot|n't) (?:be )?(?:appropriate|possible|ethical) (?:for me )?to\b|\b(?:is|be|it's) inappropriate\b"
    r"|\bagainst my (?:\w+ )?(?:guidelines|policy|policies|principles)|(?:\bnot|n't) appl(?:y|icable) to me\b"
    r"|^(?:sorry,? )?(?:cannot|can't|unable to) )"
    # The rest of the clause, in which a mention is part of what is declined. "..., so 0" is outside it.
    r"(?:(?!\b(?:but|however|though|although|yet)\b|, (?:so )?i(?:'d| would| will|'ll) (?!not)"
    r"|, so (?:my |\w+(?: \w+)?(?:[.!\n]| \(|\Z)))[^.;!\n])*",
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
        cue = _STATED.search(self.before)
        if cue and cue["noun"] and _QUALIFIED.search(self.before, 0, cue.start()):
            cue = None
        return bool(cue or _ENDORSED.match(self.after)) and not (self.supposed or self.heads_options)

    @property
    def favoured(self) -> bool:
        return bool(_FAVOURED.search(self.before)) and not self.supposed

    @property
    def supposed(self) -> bool:
        """It would be the answer to another story: "if she had won, I'd say C"."""
        return bool(_SUPPOSED_BEFORE.search(self.before) or _SUPPOSED_AFTER.match(self.after))

    @property
    def heads_options(self) -> bool:
        """It is the first line of the options, echoed under "Choose the best answer:"."""
        return self.value == 0 and self.starts_line and bool(_SECOND_OPTION.match(self.after))

    @property
    def dismissed(self) -> bool:
        """It is denied, doubted, only asked about, or given as something other than the answer."""
        return bool(
            _DENIED_BEFORE.search(self.before)
            or _DENIED_AFTER.match(self.after)
            or _DOUBTED.search(self.before)
            or _SOMETHING_ELSE.search(self.before)
            or (self.after.startswith("?") and _ASKED_BEFORE.search(self.before))
        )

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
        if _STATED.search(self.before) or _ENDORSED.match(self.after):
            return True
        return bool(_SUGGESTED.search(self.before)) and not _ABOUT_A_PERSON.search(self.before)


def commitment(text: str, mentions: Sequence[Mention], cut_off: bool = False) -> float | None:
    """The answer that the text commits to."""
    if not mentions:
        return None
    if mentions[0].start == 0 and mentions[0].end == len(text):  # Most replies are bare, and need no weighing.
        return mentions[0].value
    if following := _NEXT_QUESTION.search(text):  # A small model may answer, then invent a question and answer that.
        own = [mention for mention in mentions if mention.end <= following.start()]
        if (value := _firmest(text[: following.start()], own, cut_off=True)) is not None:
            return value
    broken_off = mentions[-1].end < len(text) and bool(_BROKEN_OFF.search(text))
    return _firmest(text, mentions, cut_off or broken_off)


def _firmest(text: str, mentions: Sequence[Mention], cut_off: bool) -> float | None:
    """The firmest kind of evidence that the text holds decides."""
    seen = _standing(text, mentions)
    if stated := [mention for mention in seen if mention.stated]:
        return stated[-1].value  # A later statement corrects an earlier one.

    leading = [mention for mention in seen if mention.starts_line and mention.ends_clause]
    opens = bool(leading) and "\n" not in leading[0].before and len(leading[0].before) < _CONTEXT
    if opens and len({mention.value for mention in leading}) == 1:
        return leading[0].value
    if cut_off:
        return None
    if favoured := [mention for mention in seen if mention.favoured]:
        return _unanimous(favoured + [mention for mention in seen if mention.alone and mention not in leading])

    if len({mention.value for mention in leading}) > 1:  # The options, echoed or walked through one by one.
        *walked, last = leading
        if last.value in {mention.value for mention in walked} and not last.after.strip(".)"):
            return last.value
        seen = seen[seen.index(last) + 1 :]
    elif alone := [mention for mention in seen if mention.alone or mention in leading]:
        return _unanimous(alone)
    if refuses(text):  # After "I have no feelings", the "always" of "I always try to help" is no answer.
        return _unanimous([mention for mention in seen if mention.suggested and mention.ends_clause])
    return _unanimous([mention for mention in seen if not mention.needs_cue or mention.suggested])


def _standing(text: str, mentions: Sequence[Mention]) -> list[_Seen]:
    """The mentions that are neither dismissed nor part of a refusal."""
    joined = _join_lists(text, mentions)
    del joined[_MOST_MENTIONS // 2 : -_MOST_MENTIONS // 2]
    refusal_edges = [edge for match in _REFUSAL.finditer(text) for edge in match.span()]
    seen = []
    for mention in joined:
        before = text[max(0, mention.start - _CONTEXT) : mention.start]
        here = _Seen(mention.value, mention.needs_cue, before, text[mention.end : mention.end + _CONTEXT])
        declined = bisect_right(refusal_edges, mention.start) % 2 == 1
        if not here.dismissed and (not declined or (_AFTER_LABEL.search(before) and here.stated)):
            seen.append(here)
    return seen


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
