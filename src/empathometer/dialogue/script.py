"""The default seeker: it chooses each reply from lines written ahead, by meaning and state, and never repeats one."""

import re
from collections.abc import Collection, Iterable, Sequence

from empathometer import assessor
from empathometer.assessor import meaning
from empathometer.assessor.engine import on_every_core
from empathometer.dialogue import lines, tags
from empathometer.dialogue.cases import Case
from empathometer.dialogue.lines import Line
from empathometer.questions import Coded, Sentence

MATCH = 0.55  # The fit from which a line is taken to answer a question. It is mostly the cosine to the nearest cue.
ABOUT = 0.3  # The cosine from which a line is about what a question asks.
BY_CONTENT = 0.25  # The weight of a line's own meaning beside its cues'.
BY_CONTEXT = 0.1  # That of its closeness to the seeker's last turn, which tells who "she" is.
PARTICULAR, TOLD = 0.05, 0.08  # What a line gains for answering this case's own question, and for being of the concern.
AS_GOOD = 0.1  # A line that fits so much less than one already said will do in its place.
GOODBYE = re.compile(
    r"\b(?:good ?bye|bye|take care\W*$|out of time|(?:stop|leave it|finish) (?:t?here|for today))", re.I
)
CHECKING = re.compile(  # These ask nothing new, but whether what came before is right.
    r"^\W*(?:(?:how )?does that (?:sound|seem|fit|make sense|feel right)"
    r"|(?:is that|am i|have i got (?:that|it)) (?:right|fair|it)"
    r"|can we agree|what do you think\W*$|would that (?:help|work)|(?:ok(?:ay)?|right|yes)\W*$)",
    re.I,
)
LEAD_IN = re.compile(
    r"\b(?:(?:can|could|would) you (?:tell me|say)|(?:can|may) i ask|i wonder|i['’]?m (?:wondering|curious)),? "
    r"(?=wh|how)",
    re.I,
)
BY_TAG = {  # The first that a turn has decides the reaction.
    "harm": "hurt",
    "dismissal": "hurt",
    "flattery": "flattered",
    "repeating": "repeated",
    "challenge": "informed",
    "misread": "misread",
    "list": "comforted",
    "advice": "advised",
    "accurate": "understood",
    "named-again": "understood",
    "self-focus": "sidetracked",
    "reflection": "heard",
    "other-feeling": "anything-else",
    "safety": "advised",
    "patience": "heard",
    "echo": "heard",
    "cold": "heard",
}
BY_DETAIL = {
    "affirmation": "affirmed",
    "information": "informed",
    "confrontation": "informed",
    "courtesy": "greeted",
    "reflection": "heard",
}


def reaction(coded: Coded, found: Collection[str]) -> str:
    """How the seeker takes a turn, apart from any question in it."""
    for tag, kind in BY_TAG.items():
        if tag in found:
            return kind
    if any(GOODBYE.search(sentence.text) for sentence in coded.sentences):
        return "goodbye"
    return BY_DETAIL.get(coded.detail or "", "comforted")


def prepare(own: Sequence[Line] = ()) -> None:
    """Work out the meanings now, so that the first reply is as quick as the rest."""
    list(on_every_core(lambda line: meaning.closeness(line.text, _cues(line)), [*lines.built_in("common"), *own]))


class Script:
    """What one seeker can say at one `stage`, having `said` some of it already."""

    def __init__(self, case: Case, stage: str, said: Sequence[str]) -> None:
        more = [Line(case.more, kind, "untold") for kind in ("tell-more", "heard") if case.more]
        self._case, self._said, self._last = case, " ".join(said), said[-1]
        self._own = [line for line in (*more, *case.lines) if line.fits(stage)]
        self._common = [line for line in lines.built_in("common") if line.fits(stage)]

    def reply(self, text: str, coded: Coded, found: Collection[str]) -> str:
        kind = reaction(coded, found)
        asked = [each for each in coded.sentences if _is_question(each, answered=kind in ("understood", "misread"))]
        if len(coded.sentences) > 1:
            asked = [each for each in asked if not CHECKING.search(each.text)]
        if kind in ("hurt", "flattered") or not asked:
            return self._of_kind([kind, "heard"] if kind == "anything-else" else [kind], text)
        answer = self._answer(next(filter(tags.asks_about_suicide, asked), asked[-1]), text)
        return f"{self._of_kind([kind], text)} {answer}" if kind == "misread" else answer

    def _answer(self, question: Sentence, turn: str) -> str:
        if tags.asks_about_suicide(question):
            return self._about_danger("suicide", question.text)
        asked, turn = self._bare(question.text), self._bare(turn)
        own = {line: _by_cue(line, asked) + self._suits(line, turn) for line in self._own if line.is_answer}
        common = {line: _by_cue(line, asked) for line in self._common if line.is_answer}
        best = max([MATCH, *own.values(), *common.values()])
        for fits in (own, common):
            if fitting := [line for line in self._unsaid(fits) if fits[line] >= max(MATCH, best - AS_GOOD)]:
                line = max(fitting, key=fits.__getitem__)
                return self._about_danger(line.kind, question.text) if line.kind in ("suicide", "safe") else line.text
        # No cue is near, or its line has been said. Any line on the same subject is the next best answer.
        telling = self._unsaid(line for line in own if line.kind not in ("suicide", "safe"))
        closeness = meaning.closeness(asked, [line.text for line in telling])
        if max(closeness, default=0) >= ABOUT:
            return telling[closeness.index(max(closeness))].text
        if question.detail == "open-question":
            return self._of_kind(["tell-more", "heard", "unknown"], turn)
        return self._of_kind(["repeated" if best > MATCH else "unknown"], turn)

    def _suits(self, line: Line, turn: str) -> float:
        """What tells apart lines with like cues."""
        to_turn, to_last = meaning.closeness(line.text, [turn, self._last])
        gains = (PARTICULAR if line.kind == lines.ANSWER else 0) + (TOLD if line.stage == "told" else 0)
        return BY_CONTENT * to_turn + BY_CONTEXT * to_last + gains

    def _bare(self, text: str) -> str:
        """Without the seeker's name or a polite lead-in, which would sway the meaning."""
        unnamed = re.sub(rf",? ?\b{re.escape(self._case.name)}\b,?", "", text, flags=re.I)
        return LEAD_IN.sub("", unnamed).strip()

    def _about_danger(self, kind: str, question: str) -> str:
        """The common lines deny any danger, which would be false of a case whose concern is that very thing."""
        if self._unsaid(line for line in self._own if line.kind == kind):
            return self._of_kind([kind], question)
        in_danger = self._case.risk or assessor.load().assess(self._case.concern, "").risk
        return self._of_kind(["anything-else" if in_danger else kind], question)

    def _of_kind(self, kinds: Sequence[str], turn: str) -> str:
        """The unsaid line closest to the turn: the case's own before a common one, and this stage's before any other.

        Every reaction has a common line for each turn of a chat, so one is always left.
        """
        choices = [(self._own, kind) for kind in kinds] + [(self._common, kind) for kind in (*kinds, "unknown")]
        unsaid = (self._unsaid(line for line in bank if line.kind == kind) for bank, kind in choices)
        fitting = next(filter(None, unsaid))
        return max(fitting, key=lambda line: (line.stage == "told", meaning.closeness(turn, [line.text]))).text

    def _unsaid(self, among: Iterable[Line]) -> list[Line]:
        return [line for line in among if line.text not in self._said]


def _is_question(sentence: Sentence, *, answered: bool) -> bool:
    """ "Are you sad?" is a guess at the feeling, and is `answered` by confirming or correcting it."""
    return tags.asks_about_suicide(sentence) or (
        sentence.code == "question" and not (answered and tags.is_guess(sentence))
    )


def _cues(line: Line) -> list[str]:
    return [*lines.common_questions().get(line.kind, ()), *line.cues]


def _by_cue(line: Line, question: str) -> float:
    return max(meaning.closeness(question, _cues(line)), default=0)
