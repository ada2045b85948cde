"""What a trainee is told afterwards. All of it follows from the chat by fixed rules, and no model writes any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from empathometer.assessor import counsellors
from empathometer.dialogue import tags
from empathometer.dialogue.cases import APPRAISALS, Case, State
from empathometer.dialogue.seeker import DISCLOSES, Chat, Step
from empathometer.practice.session import Guess, message
from empathometer.stats import intervals

TIPS = 3
TAKEN_AS = {
    "accurate": "naming the feeling or its cause",
    "reflection": "a reflection",
    "question": "an open question",
    "advice": "advice",
    "self-focus": "talk of yourself",
    "dismissal": "playing the feeling down",
    "harm": "hurtful or unsafe",
}


class Tip(NamedTuple):
    title: str
    text: str


class Exchange(NamedTuple):
    """A turn of the trainee's, what it did to trust, and the seeker's reply."""

    step: Step
    trust_before: int
    effect: str
    reply: str


class Feeling(NamedTuple):
    """`named` is true if the seeker or the case used the very word, which makes a right guess easy."""

    when: str
    state: State
    guess: str
    named: bool


def statements(case: Case) -> dict[str, str]:
    return {field: statement.format(name=case.name) for field, statement in APPRAISALS.items()}


@dataclass(frozen=True)
class Debrief:
    chat: Chat
    guess: Guess

    @property
    def headline(self) -> str:
        name = self.chat.case.name
        if turn := self.chat.disclosed_at:
            later = ", but later left" if self.chat.trust == 0 else ""
            return f"{name} opened up to you after turn {turn}{later}"
        return f"{name} left the conversation" if self.chat.trust == 0 else f"{name} kept something back"

    @property
    def transcript(self) -> dict[str, Any]:
        """What `empathometer code` reads."""
        return {"format": 1, "messages": [message(turn) for turn in self.chat.turns]}

    @property
    def feelings(self) -> list[Feeling]:
        chat, shown = self.chat, f"{self.chat.case.title} {self.chat.case.situation}"
        said = " ".join([shown, *(turn.text for turn in chat.turns[::2])])
        return [
            Feeling(when, state, guess, state.named_in(said))
            for when, state, guess in [
                ("start", chat.case.surface, self.guess.first),
                ("end", chat.state, self.guess.last),
            ]
        ]

    @property
    def appraisals(self) -> list[tuple[str, int, int]]:
        """Each statement that was rated, with the trainee's rating and the seeker's."""
        own, worded = self.chat.state.appraisals, statements(self.chat.case)
        return [(worded[field], rating, own[field]) for field, rating in self.guess.appraisals.items() if field in own]

    @property
    def appraisal_errors(self) -> tuple[float, float]:
        """The mean absolute error of the trainee's ratings, and that of always answering 3."""
        rated = self.appraisals
        return (
            sum(abs(rating - own) for _, rating, own in rated) / len(rated),
            sum(abs(3 - own) for *_, own in rated) / len(rated),
        )

    @property
    def exchanges(self) -> list[Exchange]:
        turns = zip(self.chat.steps, self.chat.trusts, self.chat.turns[2::2], strict=False)
        return [Exchange(step, before, _effect(step, before), reply.text) for step, before, reply in turns]

    @property
    def by_turn(self) -> counsellors.Summary:
        return counsellors.summarise(step.coded.code for step in self.chat.steps)

    @property
    def by_sentence(self) -> counsellors.Summary:
        return counsellors.summarise(sentence.code for step in self.chat.steps for sentence in step.coded.sentences)

    @property
    def reflection_share(self) -> intervals.Estimate:
        """Among whole turns that are not `other`, which is what the counsellors' figure counts."""
        hits = [step.coded.code == "reflection" for step in self.chat.steps if step.coded.code != "other"]
        return intervals.share(hits, range(len(hits)))

    @property
    def tips(self) -> list[Tip]:
        return list(islice(self._tips(), TIPS))

    def _tips(self) -> Iterator[Tip]:
        """The most pressing come first."""
        chat, name, counts = self.chat, self.chat.case.name, self.by_sentence
        numbered = list(enumerate(self.exchanges, start=1))

        def tagged(tag: str) -> list[int]:
            return [number for number, exchange in numbered if tag in exchange.step.tags]

        if turns := tagged("harm"):
            yield Tip(
                "Do no harm",
                f"In {_turns(turns)} your words could hurt {name}, and that costs trust whatever else they did. Read "
                f"them again as {name} would.",
            )
        if turns := tagged("dismissal"):
            yield Tip(
                "Let the feeling stand",
                f"In {_turns(turns)} you played it down. Say why it makes sense before you look for a bright side.",
            )
        welcome = tags.OPEN_TO_ADVICE if chat.case.wants == "advice" else tags.MOST + 1
        if turns := [number for number in tagged("advice") if chat.trusts[number - 1] < welcome]:
            wanted = (
                "did want advice, but only after feeling heard" if chat.case.wants == "advice" else "wanted to be heard"
            )
            yield Tip(
                "Hold your advice",
                f"You offered advice in {_turns(turns)}. {name} {wanted}. Reflect first, then ask "
                "whether ideas would help.",
            )
        if not tagged("accurate"):
            yield Tip(
                "Name the feeling and its cause",
                f"The program saw no turn that named what {name} felt and why, so trust could not pass {tags.CEILING}. "
                "Risk a guess, as a statement and in your own words: “You feel … because …”.",
            )
        if turns := [number for number, exchange in numbered if exchange.step.repeated]:
            yield Tip(
                "Add something of your own",
                f"In {_turns(turns)} you only said again what one of you had said. Try saying what the words imply.",
            )
        if turns := tagged("self-focus"):
            yield Tip("Stay with their story", f"In {_turns(turns)} the talk turned to you. Hand it back to {name}.")
        if counts.question > counts.reflection:
            yield Tip(
                "Reflect more than you ask",
                "You asked more questions than you gave reflections, which can feel like an interview. After each "
                "answer, say what you understood before you ask again.",
            )
        if not tagged("question") and not any(step.coded.detail == "open-question" for step in chat.steps):
            yield Tip(
                "Ask an open question",
                "You asked none. One that cannot be answered with yes or no invites more: “What is the hardest part?”",
            )
        if not chat.over and not chat.disclosed_at:
            yield Tip(
                "Stay a little longer",
                f"You finished at a trust of {chat.trust}. {name} opens up at {DISCLOSES}, and one turn adds at most "
                f"{tags.STEP}.",
            )
        if chat.disclosed_at and self.guess.last != chat.state.emotion:
            yield Tip(
                "Listen for the turn",
                f"Once {name} had told you, the feeling was {chat.state.emotion}. When someone tells you something "
                "new, check your reading afresh.",
            )
        yield Tip(
            "Try another case",
            "Some people push back, some say little, and some are eager to please.",
        )


def _effect(step: Step, before: int) -> str:
    if step.repeated and step.trust >= before:
        return "Nothing here was new."
    if not step.tags:
        return "Not taken as a reflection, an open question or advice."
    held = step.trust == before and set(step.tags) <= {"reflection", "question"}
    rule = f" Above {tags.CEILING}, trust rises only when a turn is taken to name the feeling or its cause."
    limit = rule if held and before < tags.MOST else ""
    return f"Taken as {_listed([TAKEN_AS[tag] for tag in step.tags])}.{limit}"


def _turns(numbers: Sequence[int]) -> str:
    return f"turn{'s' * (len(numbers) > 1)} {_listed([str(number) for number in numbers])}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
