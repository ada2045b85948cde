"""The Multiracial Reading the Mind in the Eyes Test."""

from empathometer.measures.common import multiple_choice, works
from empathometer.measures.common.measure import Settings
from empathometer.measures.faces import TESTS, input_lines, picture_item
from empathometer.results import Card
from empathometer.sources.published import Source

CARD = Card(
    name="eyes",
    version=1,
    construct="Inferring a mental state from the eyes",
    definition="Choosing the word for what a person thinks or feels from a picture of their eyes alone.",
    kind="cognitive",
    direction="higher is better",
    ground_truth="test_key",
    operationalisation="37 pictures with four shuffled words each. Accuracy is the share right (chance 0.25). The "
    "score without-picture asks the same with no picture. Only a picture's bytes are sent, never its name.",
    does_not_show="That the model can read real, unposed expressions. It is not the SEE-48.",
    source="The Many Brains Project (TestMyBrain; Germine et al. 2012), "
    "github.com/manybrainsproject/TestMyBrainCodeRepo.",
    licence="Pictures CC BY-SA 4.0. They are fetched, not shipped.",
    human_baseline="About 0.63 (SD 0.13), read from the publisher's histogram of web volunteers, who had 30 seconds.",
    validation="adapted: published for people. The question is in this project's words.",
    references=[works.GERMINE_2012],
)
FILES = Source(f"{TESTS}/TMB_MRMET/src")
QUESTION = "Which word best describes what the person in the picture is thinking or feeling?"


def items(_: Settings) -> list[multiple_choice.Item]:
    rows = map(str.split, input_lines(FILES, "RMETInput.txt"))
    return [
        picture_item(number, QUESTION, options, key, FILES.bytes(f"images/{picture}"))
        for number, (picture, key, *options) in enumerate(rows, start=1)
    ]


MEASURE = multiple_choice.test(CARD, items, sources=[FILES], people=0.63)
