"""What a trainee is told afterwards. All of it follows from the chat by fixed rules, and no model writes any."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from empathometer.assessor import counsellors
from empathometer.dialogue.cases import APPRAISALS, Case, State
from empathometer.dialogue.seeker import Chat
from empathometer.practice import feedback
from empathometer.practice.folder import Conversation, Guess
from empathometer.practice.session import message
from empathometer.practice.tips import Tip, tips
from empathometer.stats import intervals

TIPS = 3


class Feeling(NamedTuple):
    """`named` is true if the seeker or the case used the very word, which makes a right guess easy."""

    when: str
    state: State
    guess: str
    named: bool


def statements(case: Case) -> dict[str, str]:
    return {field: statement.format(name=case.name) for field, statement in APPRAISALS.items()}


def transcript(conversation: Conversation) -> dict[str, Any]:
    """What `empathometer code` reads in a download."""
    return {
        "format": 1,
        "messages": [message(turn) for turn in conversation.chat.turns],
        "student": conversation.student,
        "date": conversation.began.isoformat(timespec="seconds"),
        "case": conversation.chat.case.title,
        "retry": conversation.retry,
    }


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
    def exchanges(self) -> list[feedback.Exchange]:
        return feedback.exchanges(self.chat)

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
        return list(islice(tips(self.chat, self.guess), TIPS))
