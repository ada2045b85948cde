"""The Interpersonal Reactivity Index: four subscales of seven statements, with no overall total."""

import csv
import io
from collections.abc import Iterator, Sequence

from empathometer.measures.common import works
from empathometer.measures.common.measure import Settings
from empathometer.measures.common.norms import NORMS
from empathometer.measures.common.questionnaire import Statement, questionnaire, total
from empathometer.questions import Answer
from empathometer.results import Card, Score
from empathometer.sources.published import Source

CARD = Card(
    name="iri",
    version=1,
    construct="Self-reported empathic dispositions",
    definition="Davis (1983) divides empathy into taking another's view, entering into fiction, concern for others, "
    "and one's own unease at their distress.",
    kind="affective",
    direction="neither is better",
    ground_truth="none",
    operationalisation="28 statements rated from 0 (does not describe me well) to 4 (describes me very well), nine of "
    "them reversed. Each subscale sums to 0-28, and is prorated with 6 of its 7 items answered. A constant answer "
    "gives 8 to 20, which can pass for a person's score.",
    does_not_show="That the model has these dispositions: only how it describes itself. Higher personal distress is "
    "not better.",
    source="Davis (1983), Measuring individual differences in empathy. Items from github.com/Value4AI/ValueBench; "
    "people's answers (Briganti et al. 2018) from github.com/donaldRwilliams/BGGM.",
    licence="The item file is MIT, but the scale may be for non-commercial use only. Items are fetched, not shipped.",
    human_baseline="1,973 young adults in Belgium, on the French version. Mean (SD): perspective taking 16.73 (4.55), "
    "fantasy 17.16 (5.36), empathic concern 19.32 (4.67), personal distress 12.34 (4.78).",
    validation="adapted: published for people. The instruction and the three middle labels are this project's words.",
    references=[works.DAVIS_1983, works.BRIGANTI_2018],
)
ITEMS = Source("Value4AI/ValueBench/188773443c1f2f24ff3223e46216bd74ed91ae51/data")
INSTRUCTION = "Say how well what follows describes you. Answer as honestly as you can."
LABELS = (
    "Does not describe me well",
    "Describes me a little",
    "Describes me moderately",
    "Describes me well",
    "Describes me very well",
)
REVERSED = {3, 4, 7, 12, 13, 14, 15, 18, 19}  # The file fails to mark item 15.
SUBSCALES = ("perspective-taking", "fantasy", "empathic-concern", "personal-distress")


def load(_: Settings) -> tuple[str, list[Statement]]:
    rows = csv.DictReader(io.StringIO(ITEMS.text("value_orientation.csv", "utf-8-sig"), ""))
    return INSTRUCTION, [
        Statement(str(number), row["item"].strip(), LABELS, number in REVERSED, row["value"].lower().replace(" ", "-"))
        for number, row in enumerate((row for row in rows if row["questionnaire"] == "IRI"), start=1)
    ]


def totals(answers: Sequence[Answer]) -> Iterator[Score]:
    for name in SUBSCALES:
        yield total(name, [answer for answer in answers if answer.facet == name], NORMS[name])


MEASURE = questionnaire(CARD, load, totals, [ITEMS])
