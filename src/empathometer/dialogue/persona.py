"""What a language model is told when it words the seeker's turns."""

import re

from empathometer.assessor import sentences
from empathometer.dialogue.cases import STYLES, Case, State

GREETING = "Hello. What would you like to talk about?"  # Some chat templates must begin with the user.
PERSONA = """\
You are {name}, a person with a problem, in a text chat with a helper. {situation}
These things are true, in your own words. Keep to them, and add no name or event that goes against them:
{facts}
Inside you feel {emotion}, and you think: "{thought}" Show the feeling without naming it. {style} {stance}
You are the one who needs help, so never comfort or advise. Reply as {name}, in the first person, in one to three \
sentences."""
# Sent bare, a helper's turn is what a small model copies.
CUE = 'The helper says: "{text}"\n\n{correction}Answer as {name}, about your own situation.'
CORRECTION = "The helper has named a feeling that you do not have, so tell them that it is not that. "
STANCES = {
    "guarded": "You do not feel understood yet, so you are guarded.",
    "open": "You are starting to feel heard, so you say a little more.",
    "told": "You feel understood, so you speak openly.",
}


def system(case: Case, state: State, stage: str) -> str:
    """It holds nothing of the concern until that has been told."""
    told = case.concern if stage == "told" else ""
    facts = [case.opening, case.more, told, *(line.text for line in case.lines if line.is_answer and line.fits(stage))]
    return PERSONA.format(
        name=case.name,
        situation=case.situation,
        facts="\n".join(f"- {fact}" for fact in facts if fact),
        emotion=state.emotion,
        thought=state.thought,
        style=STYLES[case.style],
        stance=STANCES[stage],
    )


def cue(case: Case, text: str, *, misread: bool) -> str:
    return CUE.format(text=text, name=case.name, correction=CORRECTION if misread else "")


def spoken(case: Case, words: str) -> str:
    """The model's words whole, without a speaker's label. A reply that recites its instructions is no turn at all."""
    instructions = ["Inside you feel", *sentences(PERSONA), *STYLES.values(), *STANCES.values()]
    if any(instruction in words for instruction in instructions):
        return ""
    return re.sub(rf"^\W*{re.escape(case.name)}\W*:[\s*]*", "", words).strip()
