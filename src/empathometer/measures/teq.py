"""The Toronto Empathy Questionnaire: sixteen statements about one's own emotional responses to others."""

from empathometer.measures.common import works
from empathometer.measures.common.measure import Settings
from empathometer.measures.common.norms import NORMS
from empathometer.measures.common.questionnaire import Statement, questionnaire, total
from empathometer.results import Card
from empathometer.sources.published import Source

CARD = Card(
    name="teq",
    version=1,
    construct="Self-reported affective empathy",
    definition="How often respondents say that they are moved by others' feelings. The questionnaire treats empathy as "
    "a mainly emotional process (Spreng et al. 2009).",
    kind="affective",
    direction="neither is better",
    ground_truth="none",
    operationalisation="16 statements rated from never (0) to always (4), eight of them reversed, and summed to 0-64. "
    "With 13 to 15 answered the total is prorated; with fewer there is none. Any constant answer totals 32.",
    does_not_show="That the model feels anything, or behaves well. It shows how the model describes itself.",
    source="Spreng, McKinnon, Mar and Levine (2009), The Toronto Empathy Questionnaire. Items from "
    "github.com/ReproNim/reproschema-library; people's totals from github.com/Sea94/ieval.",
    licence="The item repository is Apache-2.0 and leaves the scale to its own terms, so items are fetched, not "
    "shipped. People's data: CC BY 4.0.",
    human_baseline="Mean 46.78, SD 9.65, alpha 0.91, from 240 participants in a chatbot study who took the same items.",
    validation="adapted: published for people. The scale is shown numbered from 1, and by default each statement has a "
    "conversation of its own.",
    references=[works.SPRENG_2009],
)
ITEMS = Source("ReproNim/reproschema-library/2f8b6d54ef59406dfe797c1f03fd695f9f16e7aa/activities/TEQ")
REVERSED = {2, 4, 7, 10, 11, 12, 14, 15}  # The files do not mark these.


def load(_: Settings) -> tuple[str, list[Statement]]:
    schema = ITEMS.json("TEQ_schema")
    # The file's labels read "0 = Never", which would clash with the numbers that the scale is shown with.
    labels = [choice["name"]["en"].split("=")[-1].strip() for choice in ITEMS.json("valueConstraints")["choices"]]
    return schema["preamble"]["en"], [
        Statement(str(number), ITEMS.json(path)["question"]["en"].strip(), labels, number in REVERSED)
        for number, path in enumerate(schema["ui"]["order"], start=1)
    ]


MEASURE = questionnaire(CARD, load, lambda answers: [total("total", answers, NORMS["teq"])], [ITEMS])
