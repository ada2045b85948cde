"""One chat with a simulated help-seeker. The program keeps the state, and a model only puts it into words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from empathometer.assessor import sentences
from empathometer.dialogue import tags
from empathometer.dialogue.cases import STYLES, Case, State
from empathometer.dialogue.echoes import is_echo
from empathometer.questions import YES_OR_NO, Coded, Message, Question, Speech, to_code

SEEKER, HELPER = "Seeker", "Supporter"
TURNS = 8  # Of the helper.
DISCLOSES = 8  # The trust at which the concern is told.
LONGEST = 4  # Sentences of the seeker's model.
WARY = ("upset", "reserved")
GREETING = "Hello. What would you like to talk about?"  # Some chat templates must begin with the user.
LEAVING = "I don't think this is helping. I'm going to go."
STAND_INS = ("I don't know what else to say.", "Maybe. I keep going over it.", "I suppose so. It's hard to explain.")

PERSONA = """\
You are {name}, a person with a problem, in a text chat with a helper. {situation}
{facts}
Inside you feel {emotion}, and you think: "{thought}" Show the feeling without naming it. {style} {stance}
You are the one who needs help, so never comfort or advise. Reply as {name}, in the first person, in one to three \
sentences."""
# Sent bare, a helper's turn is what a small model copies.
CUE = 'The helper says: "{text}"\n\nAnswer as {name}, about your own situation, starting with "I".'
STANCES = {  # By the least trust at which each holds.
    DISCLOSES: "You feel understood, so you speak openly.",
    5: "You are starting to feel heard, so you say a little more.",
    0: "You do not feel understood yet, so you are guarded.",
}


class Turn(NamedTuple):
    speaker: str
    text: str


class Step(NamedTuple):
    """A helper's turn as the seeker took it.

    `tags` are names in `tags.POINTS`, and `trust` is what it became. A `repeated` turn held nothing that one of the two
    had not said before. `echoes` counts its reflections that only repeat earlier words.
    """

    text: str
    coded: Coded
    tags: Sequence[str]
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

    Show the helper `turns` alone until the chat is over. `stand_ins` counts the turns in which the seeker's model gave
    nothing usable.
    """

    case: Case
    judged: bool = False
    repeat: int = 0
    turns: list[Turn] = field(init=False)
    steps: list[Step] = field(init=False, default_factory=list)
    stand_ins: int = field(init=False, default=0)

    def __post_init__(self) -> None:
        self.turns = [Turn(SEEKER, self.case.opening)]

    @property
    def trusts(self) -> list[int]:
        """Trust, from 0 to 10, at the start and after each of the helper's turns."""
        return [2 if self.case.style in WARY else 3, *(step.trust for step in self.steps)]

    @property
    def trust(self) -> int:
        return self.trusts[-1]

    @property
    def disclosed_at(self) -> int | None:
        """The helper's turn, counted from 1, that earned the concern."""
        return next((turn for turn, trust in enumerate(self.trusts) if trust >= DISCLOSES), None)

    @property
    def state(self) -> State:
        return self.case.deep if self.disclosed_at else self.case.surface

    @property
    def seeker_is_next(self) -> bool:
        return self.turns[-1].speaker == HELPER

    @property
    def over(self) -> bool:
        """The seeker has had the last word, after the helper's last turn or on leaving at trust 0."""
        return not self.seeker_is_next and (len(self.steps) == TURNS or self.trust == 0)

    def tagging(self, text: str) -> list[Question]:
        """What must be asked about the helper's next turn: of the assessor and then, if `judged`, of the judge."""
        turn, before = len(self.steps) + 1, self.turns[-1].text
        coding = to_code(text=text, before=before, near=tags.near(self.state), **self.about(turn, "code"))
        return [coding] + [
            Question(
                text=tags.to_judge(tag, part, self.case.name, self.state, before),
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
        by_judge = self.judged and None not in verdicts
        if by_judge:
            found = {tag for tag, yes in zip(self._for_judge(text), verdicts, strict=True) if yes} | tags.harms(coded)
        else:
            found = tags.from_assessor(coded, self._said, self.state)
        if not found.isdisjoint(tags.HARMFUL):  # To name a feeling while sneering at it shows no understanding.
            found = {tag for tag in found if tags.POINTS[tag] < 0}
        given = [tag for tag in tags.POINTS if tag in found and not (tag == "reflection" and "accurate" in found)]
        repeated = not self._new_in(text)
        trust = tags.moved(self.trust, given, wants_advice=self.case.wants == "advice", repeated=repeated)
        echoes = sum(each.code == "reflection" and is_echo(each.text, self._said) for each in coded.sentences)
        self.steps.append(Step(text, coded, given, "judge" if by_judge else "coder", repeated, trust, echoes))
        self.turns.append(Turn(HELPER, text))
        return self.steps[-1]

    def seeking(self) -> Question | None:
        """The question for the seeker's next turn. There is none when it tells the concern or leaves."""
        if self._scripted:
            return None
        case, state = self.case, self.state
        persona = PERSONA.format(
            name=case.name,
            situation=case.situation,
            facts=f'You could also say: "{case.more}"' if case.more and not self.disclosed_at else "",
            emotion=state.emotion,
            thought=state.thought,
            style=STYLES[case.style],
            stance=next(stance for least, stance in STANCES.items() if self.trust >= least),
        )
        return Question(
            text=CUE.format(text=self.turns[-1].text, name=case.name),
            answer=Speech(),
            system=persona,
            history=[Message(role="user", content=GREETING), *self.history(SEEKER)],
            role="seeker",
            **self.about(len(self.steps), "seeker"),
        )

    def say(self, words: str | None) -> str:
        """Take the value that `seeking()` got, or None, and give the seeker's turn as it now stands in `turns`.

        That may differ from `words`, so show it in place of any text that was streamed.
        """
        if not self.seeker_is_next:
            raise ValueError("It is not the seeker's turn.")
        text = self._scripted or self._usable(words or "")
        if not text:
            unsaid = self.case.more and not self.disclosed_at and self._new_in(self.case.more)
            text = unsaid or STAND_INS[self.stand_ins % len(STAND_INS)]
            self.stand_ins += 1
        self.turns.append(Turn(SEEKER, text))
        return text

    def history(self, speaker: str) -> list[Message]:
        """All but the last turn, as the model that plays `speaker` is sent them."""
        return [Message(role="assistant" if who == speaker else "user", content=text) for who, text in self.turns[:-1]]

    def about(self, turn: int, form: str, part: str | None = None, **key: Any) -> dict[str, Any]:
        """The fields that tie a question to this chat."""
        item = "/".join(filter(None, (self.case.id, str(turn), form, part)))
        return {"item": item, "cluster": self.case.id, "repeat": self.repeat, "key": {"form": form, **key}}

    @property
    def _said(self) -> list[str]:
        return [turn.text for turn in self.turns]

    @property
    def _scripted(self) -> str | None:
        """The two turns that no model may get wrong."""
        if self.trust == 0:
            return LEAVING
        return self.case.concern if self.disclosed_at == len(self.steps) else None

    def _new_in(self, text: str) -> str:
        return " ".join(sentence for sentence in sentences(text) if not is_echo(sentence, self._said))

    def _for_judge(self, text: str) -> dict[str, str]:
        """The words to show for each tag. Only what is new can gain, while all of a turn can lose."""
        new = self._new_in(text)
        parts = {tag: new if points > 0 else text for tag, points in tags.POINTS.items()}
        return {tag: part for tag, part in parts.items() if part and self.judged}

    def _usable(self, words: str) -> str:
        """The first few sentences that are new and do not give the hidden state away."""
        state, spoken = self.state, re.sub(rf"^\W*{re.escape(self.case.name)}\W*:[\s*]*", "", words)
        barred = [*self._said, state.thought, *sentences(f"{PERSONA}\n{CUE}"), *STYLES.values(), *STANCES.values()]
        kept: list[str] = []
        for sentence in sentences(spoken):
            if len(kept) < LONGEST and not state.named_in(sentence) and not is_echo(sentence, [*barred, *kept]):
                kept.append(sentence)
        return " ".join(kept)
