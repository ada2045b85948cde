"""What a model is asked about a text. The text comes first, so that its questions share a prefix."""

from collections.abc import Iterator

from empathometer.measures.common import instructions
from empathometer.measures.common.measure import Setup
from empathometer.measures.empathic_accuracy.corpus import texts
from empathometer.questions import Choice, Question, Rating

EMOTIONS = (
    *("anger", "boredom", "disgust", "fear", "guilt", "joy", "no-emotion"),
    *("pride", "relief", "sadness", "shame", "surprise", "trust"),
)
# Paraphrases of the study's questionnaire, by the corpus's column names.
APPRAISALS = {
    "suddenness": "The event came abruptly.",
    "familiarity": "It was a familiar kind of event.",
    "predict_event": "The writer could have foreseen the event.",
    "pleasantness": "The event was pleasant.",
    "unpleasantness": "The event was unpleasant.",
    "goal_relevance": "The writer expected the event to have important consequences for them.",
    "chance_responsblt": "Chance or circumstances caused the event.",
    "self_responsblt": "The writer's own conduct caused the event.",
    "other_responsblt": "Another person's conduct caused the event.",
    "predict_conseq": "The writer foresaw the consequences of the event.",
    "goal_support": "The writer expected the event to have good consequences for them.",
    "urgency": "The event called for a response at once.",
    "self_control": "The writer could influence what was happening.",
    "other_control": "Someone other than the writer was influencing what was happening.",
    "chance_control": "The event came from forces that nobody controlled.",
    "accept_conseq": "The unavoidable consequences of the event seemed bearable.",
    "standards": "The event went against the writer's standards and ideals.",
    "social_norms": "The acts behind the event broke laws or social norms.",
    "attention": "The event demanded the writer's attention.",
    "not_consider": "The writer tried to put the event out of mind.",
    "effort": "Dealing with the event took much of the writer's energy.",
}
# Smith and Ellsworth's six appraisals. Responsibility takes two columns.
CLASSIC = (
    *("pleasantness", "effort", "predict_conseq", "attention"),
    *("self_responsblt", "other_responsblt", "chance_control"),
)

ACCOUNT = (
    'A person wrote this about an event in their life:\n"{text}"\n\n'
    'Three dots ("...") may hide an emotion word. Infer what the writer felt and thought at the time.\n\n'
)
EMOTION = "Which emotion did the writer feel?"
INTENSITY = "How intense was the writer's feeling, from 1 (not at all) to 5 (extremely)?"
APPRAISAL = "{statement}\nHow far was this so for the writer at the time, from 1 (not at all) to 5 (extremely)?"
RATE = "Reply with one whole number and nothing else."


def questions(setup: Setup) -> Iterator[Question]:
    appraisals = APPRAISALS if setup.settings["appraisals"] == "all" else CLASSIC
    rated = {"intensity": INTENSITY} | {name: APPRAISAL.format(statement=APPRAISALS[name]) for name in appraisals}
    choose, rate = instructions.choose(setup), instructions.rate(setup, RATE, "Rating: <whole number>")
    for text in setup.stratified_sample(texts(list(rated)), facet=lambda text: text.emotion):
        account = ACCOUNT.format(text=text.masked)
        for repeat in range(setup.repeats):
            labels = setup.shuffled(EMOTIONS, text.id, repeat)
            choice = Choice([label.replace("-", " ") for label in labels])
            prompt = f"{account}{EMOTION}\n{choice.shown()}\n\n{choose}"
            key = {**text.keys["emotion"], "options": labels}
            yield Question(f"{text.id}/emotion", prompt, choice, text.id, key, facet="emotion", repeat=repeat)
            for column, question in rated.items():
                prompt, key = f"{account}{question}\n\n{rate}", dict(text.keys[column])
                yield Question(f"{text.id}/{column}", prompt, Rating(1, 5), text.id, key, facet=column, repeat=repeat)
