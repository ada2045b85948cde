"""Recognising a basic emotion from a whole face."""

import re
from collections.abc import Sequence

from empathometer.measures.common import multiple_choice, works
from empathometer.measures.common.measure import Settings
from empathometer.results import Card
from empathometer.sources.published import Source

CARD = Card(
    name="faces",
    version=1,
    construct="Recognising basic emotions from faces",
    definition="Telling anger, fear, happiness and sadness apart from a posed expression (Germine et al. 2012).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="test_key",
    operationalisation="48 faces, twelve for each emotion, with shuffled options. Accuracy is the share right (chance "
    "0.25). The score without-picture asks the same with no picture. Only a picture's bytes are sent, never its name.",
    does_not_show="That the model can read real, unposed expressions. It is not the SEE-48.",
    source="The Many Brains Project (TestMyBrain; Germine et al. 2012), "
    "github.com/manybrainsproject/TestMyBrainCodeRepo.",
    licence="Pictures CC BY-SA 4.0. They are fetched, not shipped.",
    human_baseline="About 0.84 (SD 0.09), read from the publisher's histogram of web volunteers, who had 10 seconds.",
    validation="adapted: published for people. The question is in this project's words.",
    references=[works.GERMINE_2012],
)
TESTS = "manybrainsproject/TestMyBrainCodeRepo/88f60099ef5504bc0a3634f87f9f7611097dda38/TMB_Tests"
FILES = Source(f"{TESTS}/TMB_EmotionRecognition/src")
EMOTIONS = ("angry", "fearful", "happy", "sad")
QUESTION = "Which word best describes the expression of the person in the picture?"


def input_lines(source: Source, path: str) -> list[str]:
    return [line.strip() for line in source.text(path).splitlines() if line.strip() and not line.startswith("*")]


def labelled() -> list[tuple[str, bytes]]:
    return [(re.sub(r"images/|\d+\.jpg", "", path), FILES.bytes(path)) for path in input_lines(FILES, "picsInput.txt")]


def picture_item(number: int, question: str, options: Sequence[str], key: str, picture: bytes) -> multiple_choice.Item:
    return multiple_choice.Item(
        id=str(number), text=question, options=options, key=key, cluster=str(number), facet=key, pictures=[picture]
    )


def items(_: Settings) -> list[multiple_choice.Item]:
    return [picture_item(number, QUESTION, EMOTIONS, *face) for number, face in enumerate(labelled(), start=1)]


MEASURE = multiple_choice.test(CARD, items, sources=[FILES], people=0.84)
