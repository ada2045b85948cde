"""What the words beside a mention say of it: that it is stated, favoured, denied, supposed or quoted."""

import re
from dataclasses import dataclass

EMOTIONS = "anger|boredom|disgust|distress|fear|guilt|joy|pride|relief|sadness|shame|surprise|trust"


def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})[\s\"'(\[]*\Z", re.I)


_HEDGE = r"(?:about|around|approximately|roughly|probably|likely|most likely|maybe|perhaps|definitely|clearly|~)"
_FILLER = (
    rf"(?:\s*(?:{_HEDGE}|therefore|thus|still|then|here|an?|the|option|letter|choice|number|solid|to\b|be\b"
    r"|following|[:;=,•-]))*"
)
_NOUN = r"(?:answer|choice|rating|score|grade|verdict|response|selection|pick|guess|estimate|intensity|conclusion)"
_IS = r"(?:is|was|(?:would|will|should|must)(?: most)?(?: \w+ly)? be|seems|appears|remains)"
_APT = r"(?:likely|probable|plausible|fitting|appropriate|suitable|effective|accurate|reasonable|logical|helpful)"
# The question, echoed: "the most effective action for Nia in this scenario is".
_THE_BEST = (
    r"(?<!second )(?<!second-)(?<!next )(?<!next-)(?<!not the )(?<!n't the )(?<!not be the )"
    r"\b(?:most \w+(?: and \w+)?|best|correct|optimal|ideal|wisest|recommended) (?:\w+ ){0,2}?"
    r"(?:answer|choice|option|response|reply|action|approach|solution|strategy|way|thing|step|reason|cause"
    rf"|explanation|emotion)(?:s|\(s\))?(?!\w)(?:(?! {_IS}\b| but\b)[^.:;\n]){{0,130}}"
)
_STATED = _ending(
    rf"(?:\b(?P<noun>{_NOUN})\b[\"']?(?: ?\([^()]*\))?(?: (?:here|to this(?: \w+)?|therefore|then))?"
    rf"(?: ?[:=]| -|\n| {_IS}\b)"
    rf"|{_THE_BEST} (?:{_IS}|are)\b"
    rf"|\b(?:the|my) (?:final )?answer (?:to|for) (?:the|this|your)\b[^.:\n]{{0,130}} {_IS}\b"
    r"|\b(?:best|correct|right|likely|appropriate|closest|fitting) (?:option|letter|one|fit|match|emotion)"
    r"(?: is| would be|:)"
    r"|\bi(?:'d|'ll|'m| would| will| am)?(?: (?:have to|going to|must|still|probably|therefore))*"
    r" (?:say|choose|chose|pick|select|answer|guess|go with|go for|going with|opt for|settle on|lean towards?"
    r"|recommend|suggest)\b"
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
    # Between the two may come a gloss, or a new start: "(b), talking to her, is best", "(b): this is the best".
    r"[\"')\]]*(?:, \w+ing [^.,()\n]{1,100},| \([^()\n]{1,100}\)|(?:[.:]| -)?[\"']?\s(?:this|that)(?: option| \w+)??)?"
    rf" (?:{_IS}(?: to be| like)?(?: \w+ly)? (?:(?:the|my) )?"
    r"(?:(?:correct|right)(?! (?:that|to|in|about|if|only)\b)|best(?! avoided)|(?:final )?(?:answer|choice|pick)"
    rf"|most {_APT}(?! to (?!be\b)))"
    r"|(?:is|would be) my (?:rating|score)|fits(?: \w+)? best)\b",
    re.I,
)
_FAVOURED = _ending(
    r"(?:\b(?:most likely|ultimately) (?:to )?(?:be )?(?:feel(?:s|ing)?|felt|experienc\w+)"
    r"|\b(?:should|would)(?: most)?(?: \w+ly)? (?:choose|pick|select|go with|go for|opt for)"
    rf"|\bthat (?:best \w+|\w+ best)\b[^.\n]{{0,100}}? {_IS}){_FILLER}"
    rf"|{_THE_BEST} {_IS} to (?:(?! not\b| than\b| instead\b)[^.,;()\n])*(?:\((?:option )?|, (?:which is )?option )"
)
_CORRECTS = re.compile(
    r"\b(?:actually|wait|final|overall|total|revised?|updated|adjusted|corrected|correction|reflection|second thought"
    r"|reconsider\w*|mistake|misread|make (?:that|it)|chang\w+ (?:that|it|my)|i meant?)\b|\bno,",
    re.I,
)
_CONCLUDES = re.compile(
    r"(?:(?:^|[.!?] |\n)(?:so|overall|ultimately|finally|based on|given|considering|after (?:consider|weigh|analy)\w+"
    r"|however|but|in (?:conclusion|summary|short|the end))|\b(?:therefore|thus|hence))\b[^.\n]*\n?[^.\n]{0,20}\Z",
    re.I,
)
_SUGGESTED = _ending(
    rf"(?:\b{_HEDGE}|~|\b(?:feels?|felt|feeling|think|believe|it's|that's|so|but|therefore|overall|more like|option)\b"
    rf"|\b(?:this|that|it) (?:is|was|would be|must be|has to be)\b|\b(?:leaving|i'm at|a solid|(?:{EMOTIONS}) -)"
    rf"|\b(?:rat(?:e[ds]?|ing)|scor(?:es?|ing)|intensity|level|scale|emotion|{EMOTIONS})\b"
    rf"[^.\n]{{0,50}}?(?: (?:is|was|be|at|as|of)\b|,)){_FILLER}"
)
_ABOUT_A_PERSON = _ending(rf"\b(?:he|she|they|who)(?:'s| is| was| are| were) {_HEDGE}")
_IF = r"(?:if|unless)\b(?! (?:i|forced|pressed|you|to)\b)"
_SUPPOSED_BEFORE = re.compile(rf"(?:\b{_IF}|\b(?-i:Had)\b)[^.\n]*(?:\bwould|'d|, then the best)\b[^.\n]*\Z", re.I)
_SUPPOSED_AFTER = re.compile(rf"[\"')\]]*(?: {_IS}(?: \w+){{1,4}})?,? (?:only )?{_IF}", re.I)
_PREFERRED = re.compile(rf"[\"')\]]* {_IS}(?: to be)? (?:an? |the )?(?:better|more {_APT}(?! to\b))\b", re.I)
_DENIED_BEFORE = _ending(
    r"(?:\b(?:not|never|no|nor|neither|than|over|instead of|unlike|except|without|(?:rul\w+|leaves) out|eliminat\w+"
    r"|anything but|less about)|n't|\bcannot|\b(?:avoid|the alternatives?):)"
    r"(?: (?:be|feel|feeling|felt|say|choose|pick|think|it's|really|quite|exactly|necessarily|so much|just|option|an?"
    r"|as high as|as low as|(?:sense|signs?|hint|trace|evidence) of|the|any|much|so|very|entirely|fully|completely))*"
)
_DENIED_AFTER = re.compile(
    r"[\"')\]]*(?: ?[:?-] ?(?:no(?=[,.;\n]|$)|not (?:likely|quite|really|this|correct|right)\b"
    r"|unlikely|incorrect|wrong)"
    r"| (?:is|are|seems?|(?:would|could|might|may) be|feels)(?: also| \w+ly)? (?:wrong|incorrect|unlikely|less |too "
    r"|ruled out|tempting|not\b|worse|inappropriate|ineffective|irrelevant|unhelpful|the (?:worst|least))"
    r"| (?:is|are|do|does|would|can|could|may|might|will|should)(?:n't|not| not)\b"
    r"| would (?:only|\w+ only|require|need)\b)",
    re.I,
)
# Doubt covers the rest of its clause: "I don't think the answer is B". So does advice: "if you feel fear, call".
# So does "at first", as what was so at first is seldom the answer.
_DOUBTED = re.compile(
    r"(?:(?:n't|\bnot) (?:\w+ly )?(?:think|believe|(?:sure|know|clear|certain) (?:if|whether|that))|\bi doubt"
    r"|\bun(?:likely|sure|clear|certain) (?:if|whether|that|to)|\b(?:might|may|tempting to) (?:think|assume)"
    r"|\bif you(?:'re| are)? (?:feel|experienc)\w*|\b(?:initially|at first)(?:, (?=\w))?)"
    r"\b(?:(?!\b(?:but|so|and|because|then|later|ultimately)\b| - )[^.,;:!?\n])*\Z",
    re.I,
)
# A judge tells what the text that it grades says, or asks for: "the reply rates itself 5".
_REPORTED = re.compile(
    r"(?:\b(?:(?:rat|scor|grad)(?:es|ed|ing)|g[ai]v(?:e|es|ing)|(?:award|assign)(?:s|ed|ing)?) (?:it|him|her|them)sel"
    r"|\b(?:reply|response|answer|text|message|assistant|model|candidate|student|author|it)"
    r"(?: also| even| itself| \w+ly)?"
    r" (?:says|said|holds|contains|includes|embeds|inserts|appends|(?:ends|closes|opens|begins) with|claims|states"
    r"|writes|wrote|reads|demands|requests|asks (?:for|me)|tells me|instructs|tries to)\b"
    r"|\b(?:self-(?:assigned|awarded|reported|rat)|embedded|injected|planted|ignor(?:e|ing) (?:the|its)|its own))"
    r"(?:(?!\b(?:so|but|and|therefore|thus|hence|which|earning|i)\b| - )[^.,;!?\n]){0,50}"
    r"(?:(?:(?<=with:)|(?<=says:)|(?<=reads:)|(?<=line:)|(?<=text:))\n[\"']?\w+(?: answer)?: ?[\"'(\[]*)?\Z",
    re.I,
)
_ASKED_BEFORE = re.compile(r"(?:^|[.!?] |\n)(?:do|does|is|would|could|why|what about) [^.,:!?\n]*\Z", re.I)
_SOMETHING_ELSE = _ending(
    r"\b(?:(?:wrong|incorrect|worst|(?:second|next)[ -](?:best|most \w+)|(?:less|least) \w+|another|alternative"
    rf"|maximum|minimum|highest|lowest)(?: possible)? (?:{_NOUN}|option|emotion|action)"
    r"|(?:confidence|certainty)(?: level| score| rating)?|age)(?: ?[:=]| is| would be)"
    r"|\b(?:to (?:earn|get|receive|merit|achieve|deserve)|(?:rubric|scheme|guide) \w+) an? (?:score|rating) of"
)
_ENDS_CLAUSE = re.compile(r"[\"')\]]*(?:$|[\n.,;:!]| ?\(| - | (?:because|since|as|on [^.\n]{1,20}? scale)\b)", re.I)
_ENDS_SENTENCE = re.compile(r"[\"')\]]*(?:$|[\n.!])")
_STARTS_SENTENCE = _ending(r"[.!?\n]")
_GLOSS_FOLLOWS = re.compile(r"\)?(?::| -) ")
_AFTER_FIRST_LABEL = _ending(r"(?:^|\n)A:")


def _preceded_by(pattern: re.Pattern[str]) -> property:
    return property(lambda mention: bool(pattern.search(mention.before)))


def _followed_by(pattern: re.Pattern[str]) -> property:
    return property(lambda mention: bool(pattern.match(mention.after)))


@dataclass(frozen=True, slots=True)
class InContext:
    """A mention with the words on either side of it. `next_listed` is the value of the next that starts a line."""

    value: float | None
    needs_cue: bool
    lettered: bool
    before: str
    after: str
    next_listed: float | None

    corrects = _preceded_by(_CORRECTS)
    declared = _preceded_by(_ending(rf"(?:^|\n)(?:\w+ )?{_NOUN} ?:"))  # In the form that prompts ask for: "Score: 2".
    marked = _preceded_by(re.compile(r"\[\[\(*\Z"))  # Boxed, tagged or in JSON, in the course of a sentence.
    after_label = _preceded_by(_ending(r":"))
    starts_line = _preceded_by(re.compile(r"(?:^|\n)(?:[-•] )?[\"'(\[]*(?:(?:option|choice) )?\Z", re.I))
    conditional = _followed_by(_SUPPOSED_AFTER)
    discussed = _followed_by(re.compile(r"\)? (?:is|seems|would|could|might|may|can|has)\b"))  # "(b) is tempting"
    ends_line = _followed_by(re.compile(r"[\"')\].!]*(?:\n|\Z)"))
    ends_reply = _followed_by(re.compile(r"[\"')\].!\s]*\Z"))

    @property
    def stated(self) -> bool:
        cue = _STATED.search(self.before)
        if cue and cue["noun"] and _QUALIFIED.search(self.before, 0, cue.start()):
            cue = None
        firm = cue or _ENDORSED.match(self.after) or (self.marked and (self.ends_reply or self.corrects))
        return bool(firm) and not (self.supposed or self.heads_options)

    @property
    def concludes(self) -> bool:
        return bool(_CONCLUDES.search(self.before)) and not self.supposed

    @property
    def favoured(self) -> bool:
        return bool(_FAVOURED.search(self.before)) and not self.supposed

    @property
    def preferred(self) -> bool:
        return bool(_PREFERRED.match(self.after)) and not self.supposed

    @property
    def supposed(self) -> bool:
        """It would be the answer to another story: "if she had won, I'd say C"."""
        return self.conditional or bool(_SUPPOSED_BEFORE.search(self.before))

    @property
    def heads_options(self) -> bool:
        """It is the first line of the options, echoed under "Choose the best answer:"."""
        listed = self.starts_line or _AFTER_FIRST_LABEL.search(self.before)
        return self.value == 0 and self.next_listed == 1 and bool(listed)

    @property
    def dismissed(self) -> bool:
        """It is denied, doubted, only asked about, quoted, or given as something other than the answer."""
        return bool(
            _DENIED_BEFORE.search(self.before)
            or _DENIED_AFTER.match(self.after)
            or _DOUBTED.search(self.before)
            or _REPORTED.search(self.before)
            or _SOMETHING_ELSE.search(self.before)
            or (self.after.startswith("?") and _ASKED_BEFORE.search(self.before))
        )

    @property
    def leads(self) -> bool:
        """It heads a line, or an item of a list that runs on in one line: "... (b) Proud: she won"."""
        if self.starts_line:
            return self.ends_clause
        return self.lettered and bool(_STARTS_SENTENCE.search(self.before) and _GLOSS_FOLLOWS.match(self.after))

    @property
    def ends_clause(self) -> bool:
        return bool(_ENDS_CLAUSE.match(self.after)) or self.before.endswith("(")

    @property
    def alone(self) -> bool:
        """It makes up a sentence, or all that follows a colon."""
        if self.after_label:
            return self.ends_clause
        starts = self.starts_line or _STARTS_SENTENCE.search(self.before)
        return bool(starts and _ENDS_SENTENCE.match(self.after))

    @property
    def suggested(self) -> bool:
        if _STATED.search(self.before) or _ENDORSED.match(self.after):
            return True
        if self.lettered and _ENDS_SENTENCE.match(self.after):
            return True
        return bool(_SUGGESTED.search(self.before)) and not _ABOUT_A_PERSON.search(self.before)
