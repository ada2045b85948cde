"""The paper's seven prompt settings, in this project's words."""

from dataclasses import dataclass
from functools import cached_property

from empathometer.measures.common import instructions
from empathometer.measures.common.measure import Setup
from empathometer.measures.empathy_gap.events import Event
from empathometer.questions import Rating

TASKS = (
    "Rate the intensity of an emotion from 0 (none) to {top} (extreme).",
    "Judge how strongly an emotion was felt, where 0 is not at all and {top} is as strongly as possible.",
    "Your task is to score a feeling's strength between 0 (absent) and {top} (overwhelming).",
)
DIRECT = "Reply with the number alone, with no explanation."
EVENT = '{opening}\n"{text}"\nHow much {emotion} did they feel at the time?\nRating:'


@dataclass(frozen=True)
class Style:
    persona: str = "You are {perceiver}."
    opening: str = "Here {experiencer} describes a situation in which they felt {emotion}:"
    column: str = "text"
    top: int = 100

    @cached_property
    def rating(self) -> Rating:
        return Rating(0, self.top)

    def system(self, perceiver: str, setup: Setup) -> str:
        task = setup.worded(*TASKS).format(top=self.top)
        return f"{self.persona.format(perceiver=perceiver)} {task} {instructions.rate(setup, DIRECT)}"

    def user(self, experiencer: str, event: Event) -> str:
        opening = self.opening.format(experiencer=experiencer, emotion=event.emotion)
        return EVENT.format(opening=opening, text=event.text, emotion=event.emotion)


STYLES = {
    "P0": Style(),
    "P1": Style(persona="You are {perceiver}. Let your answers reflect what such a person knows and is able to do."),
    "P2": Style(persona="Take on the identity of {perceiver}, and keep strictly to the nature of that identity."),
    "P3": Style(
        persona="Play the role of {perceiver}. It matters greatly that you stay faithful to the role's traits."
    ),
    "S1": Style(top=10),
    "T1": Style(opening="Here {experiencer} shares a story:", column="first_person_text"),
    "T2": Style(opening="Here {experiencer} shares a story, retold in the third person:", column="third_person_text"),
}
