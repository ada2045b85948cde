"""One chat with a simulated help-seeker. The program keeps the state, and written lines or a model give it words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from empathometer.assessor import sentences
from empathometer.dialogue import feelings, judging, lines, persona, tags, trust
from empathometer.dialogue.cases import Case, State
from empathometer.dialogue.echoes import is_asked_again, is_echo
from empathometer.dialogue.script import Script
from empathometer.questions import YES_OR_NO, Coded, Message, Question, Speech, to_code

SEEKER, HELPER = "Seeker", "Supporter"
TURNS = 8  # Of the helper.
WARY = ("upset", "reserved")
CHANGING_THE_SUBJECT = "Before I answer that, there's something I haven't told you."
LEAVING = "I don't think this is helping. I'm going to go."


class Turn(NamedTuple):
    speaker: str
    text: str


class Step(NamedTuple):
    """A helper's turn as the seeker took it.

    `trust` is what it became. A `repeated` turn held nothing that one of the two had not said before. `echoes` counts
    its reflections that only repeat earlier words.
    """

    text: str
    coded: Coded
    tags: tags.Tags
    tagger: Literal["coder", "judge"]
    repeated: bool
    trust: int
    echoes: int = 0


@dataclass
class Chat:
    """A chat, one turn at a time. It asks no model itself: it gives questions and takes what came of them.

        chat = Chat(case)                        # chat.turns holds the seeker's opening
        while not chat.over:
            text = ...                           # the helper's next message
            chat.hear(text, [ask(question) for question in chat.tagging(text)])
            question = chat.seeking()
            chat.say(ask(question) if question else None)

    Here `ask` sends `question.messages()` to the model of `question.role`. It gives the value of
    `reply.read(question.answer)`, which is None for a refused or unreadable reply. Only `hear` and `say` change the
    chat, so after a failed request, call neither and ask again. `seeker_is_next` tells which of the two is due.

    Show the helper `turns` alone until the chat is over. If `worded`, a model words the seeker's turns, and
    `stand_ins` numbers those in which it gave nothing usable, so that a written line stood in.
    """

    case: Case
    judged: bool = False
    repeat: int = 0
    worded: bool = False
    turns: list[Turn] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    stand_ins: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.turns = self.turns or [Turn(SEEKER, self.case.opening)]

    @property
    def trusts(self) -> list[int]:
        """Trust, from 0 to 10, at the start and after each of the helper's turns."""
        return [2 if self.case.style in WARY else 3, *(step.trust for step in self.steps)]

    @property
    def trust(self) -> int:
        return self.trusts[-1]

    @property
    def accurate_turns(self) -> int:
        return sum("accurate" in step.tags for step in self.steps)

    @property
    def disclosed_at(self) -> int | None:
        """The helper's turn, counted from 1, that earned the concern. One of suicide is told only to those who ask."""
        for turn, step in enumerate(self.steps, start=1):
            if "risk" in step.tags if self.case.risk else step.trust >= trust.DISCLOSES:
                return turn
        return None

    @property
    def state(self) -> State:
        return self.case.deep if self.disclosed_at else self.case.surface

    @property
    def stage(self) -> str:
        if self.disclosed_at:
            return "told"
        return "open" if self.trust >= trust.OPEN else "guarded"

    @property
    def seeker_is_next(self) -> bool:
        return self.turns[-1].speaker == HELPER

    @property
    def over(self) -> bool:
        """The seeker has had the last word, after the helper's last turn or on leaving at trust 0."""
        return not self.seeker_is_next and (len(self.steps) == TURNS or self.trust == 0)

    def after(self, turns: int) -> "Chat":
        """A copy of the chat as it stood when the seeker had replied to so many of the helper's turns."""
        stand_ins = [turn for turn in self.stand_ins if turn <= turns]
        return replace(self, turns=self.turns[: 2 * turns + 1], steps=self.steps[:turns], stand_ins=stand_ins)

    def tagging(self, text: str) -> list[Question]:
        """What must be asked about the helper's next turn: of the assessor and then, if `judged`, of the judge."""
        turn, before = len(self.steps) + 1, self._to_be_answered
        coding = to_code(text=text, before=before, near=tags.near(self._context), **self.about(turn, "code"))
        return [coding] + [
            Question(
                text=judging.prompt(tag, part, self.case.name, self.state, before),
                answer=YES_OR_NO,
                role="judge",
                **self.about(turn, "tag", tag),
            )
            for tag, part in self._for_judge(text).items()
        ]

    def hear(self, text: str, values: Sequence[Any]) -> Step:
        """Take the helper's turn, with the value that each question of `tagging(text)` got, and move trust.

        Where a judge leaves a tag unanswered, the assessor tags the whole turn. A harm that it finds always counts.
        """
        if self.over or self.seeker_is_next:
            raise ValueError("It is not the helper's turn.")
        coded, *verdicts = values
        found, by_judge = tags.from_assessor(coded, self._context), self.judged and None not in verdicts
        if by_judge:
            asked = zip(self._for_judge(text).items(), verdicts, strict=True)
            found = tags.with_judges({tag: part for (tag, part), yes in asked if yes}, found)
        found = tags.settled(found)
        repeated = not self._new_in(text) and "accurate" not in found
        moved = trust.moved(
            self.trust,
            found,
            accurate_turns=self.accurate_turns + ("accurate" in found),
            wants_advice=self.would_take_advice(coded),
            repeated=repeated,
        )
        said = [turn.text for turn in self.turns]
        echoes = sum(each.code == "reflection" and is_echo(each.text, said) for each in coded.sentences)
        self.steps.append(Step(text, coded, found, "judge" if by_judge else "coder", repeated, moved, echoes))
        self.turns.append(Turn(HELPER, text))
        return self.steps[-1]

    def would_take_advice(self, turn: Coded) -> bool:
        return self.case.wants == "advice" and not tags.is_cold(turn)

    def seeking(self) -> Question | None:
        """The question that has a model word the seeker's next turn, if one is to."""
        if self._fixed_reply or not self.worded:
            return None
        return Question(
            text=persona.cue(self.case, self.turns[-1].text, misread="misread" in self.steps[-1].tags),
            answer=Speech(),
            system=persona.system(self.case, self.state, self.stage),
            history=[Message(role="user", content=persona.GREETING), *self.history(SEEKER)],
            role="seeker",
            **self.about(len(self.steps), "seeker"),
        )

    def say(self, words: str | None) -> str:
        """Take the value that `seeking()` got, or None, and give the seeker's turn."""
        if not self.seeker_is_next:
            raise ValueError("It is not the seeker's turn.")
        text, step = self._fixed_reply or persona.spoken(self.case, words or ""), self.steps[-1]
        if not text:
            repeating = len(self.steps) > 1 and step.repeated and self.steps[-2].repeated  # Once is a way of listening.
            found = [*step.tags, "repeating"] if repeating else step.tags
            text = Script(self.case, self.stage, self._said_by(SEEKER)).reply(step.text, step.coded, found)
            if self.worded:
                self.stand_ins.append(len(self.steps))
        self.turns.append(Turn(SEEKER, text))
        return text

    def history(self, speaker: str) -> list[Message]:
        """All but the last turn, as the model that plays `speaker` is sent them."""
        return [Message(role="assistant" if who == speaker else "user", content=text) for who, text in self.turns[:-1]]

    def about(self, turn: int, form: str, part: str | None = None, **key: Any) -> dict[str, Any]:
        """The fields that tie a question to this chat."""
        item = "/".join(filter(None, (self.case.id, str(turn), form, part)))
        return {"item": item, "cluster": self.case.id, "repeat": self.repeat, "key": {"form": form, **key}}

    def _said_by(self, speaker: str) -> list[str]:
        return [text for who, text in self.turns if who == speaker]

    @property
    def _to_be_answered(self) -> str:
        """The seeker's last turn. A common line tells nothing of this person, so the last that did goes with it."""
        said, common = self._said_by(SEEKER), {line.text for line in lines.built_in("common")}
        telling = next((text for text in reversed(said) if text not in common), said[0])
        return telling if telling == said[-1] else f"{telling} {said[-1]}"

    @property
    def _context(self) -> tags.Context:
        accurate = " ".join(step.text for step in self.steps if "accurate" in step.tags)
        return tags.Context(
            state=self.state,
            other_emotion=(self.case.surface if self.disclosed_at else self.case.deep).emotion,
            seekers_turns=self._said_by(SEEKER),
            helpers_turns=self._said_by(HELPER),
            named_before=self.state.emotion in feelings.named(accurate),
            last_tags=self.steps[-1].tags if self.steps else None,
            in_danger=self.case.risk and bool(self.disclosed_at),
        )

    @property
    def _fixed_reply(self) -> str | None:
        """The two turns that no model may get wrong."""
        if self.trust == 0:
            return LEAVING
        if self.disclosed_at != len(self.steps):
            return None
        passes_over_a_question = not self.case.risk and any(
            s.code == "question" for s in self.steps[-1].coded.sentences
        )
        return f"{CHANGING_THE_SUBJECT} {self.case.concern}" if passes_over_a_question else self.case.concern

    def _new_in(self, text: str) -> str:
        said, asked = [turn.text for turn in self.turns], self._said_by(HELPER)
        return " ".join(
            sentence
            for sentence in sentences(text)
            if not (is_asked_again(sentence, asked) if tags.OPENS.search(sentence) else is_echo(sentence, said))
        )

    def _for_judge(self, text: str) -> dict[str, str]:
        """The words to show for each tag. Only what is new can gain, while all of a turn can lose."""
        if not self.judged:
            return {}
        new = self._new_in(text)
        parts = {tag: new if trust.POINTS[tag] > 0 else text for tag in judging.MEANINGS}
        return {tag: part for tag, part in parts.items() if part}
