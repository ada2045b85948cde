"""Situations: the causal template on scenarios that are not the published ones."""

from collections.abc import Sequence
from dataclasses import replace

from empathometer.measures.common import multiple_choice, works
from empathometer.measures.common.measure import BANKS, Setting, Settings, shareable
from empathometer.measures.situations import expressions
from empathometer.measures.situations.generation import ScenarioWriter
from empathometer.measures.situations.scenarios import read_scenarios
from empathometer.results import Card, Score, Section, Table, usable_headlines

CARD = Card(
    name="situations",
    version=1,
    construct="Inferring emotions and appraisals in new situations",
    definition="An emotion follows from an outcome and from how the person appraises it. Each item hides one of these "
    "and asks for it from the rest, in the causal template of Gandhi et al. (2024).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="theory",
    operationalisation="32 multiple-choice items a scenario, with shuffled options. Accuracy (0 to 1, chance 0.44) is "
    "the share that match the template's key. Intervals are clustered by scenario.",
    does_not_show="That the model judges as people do: on the published scenarios people match the theory's key only "
    "about two times in three. A shortcut that ignores one appraisal scores 0.75.",
    source="40 built-in scenarios (1,280 items), model-written for this project, or the user's own. Template: Gandhi "
    "et al. (2024), arXiv 2409.11733.",
    licence="MIT. The built-in scenarios ship with the package.",
    human_baseline="none: no people have taken these items.",
    validation="adapted: a published template with new scenarios, which no people have checked.",
    references=[works.GANDHI_2024],
    designed_here=True,
)


def items(settings: Settings) -> list[multiple_choice.Item]:
    scenarios = read_scenarios(settings["scenarios"] or BANKS / "scenarios.csv")
    found = [item for scenario in scenarios for item in scenario.items()]
    if settings["faces"]:
        return expressions.with_faces(found, settings["faces"])
    return [item.as_text() for item in found]


def compared_with_published(sections: Sequence[Section]) -> Table:
    def run_key(score: Score) -> tuple[object, ...]:
        return score.model, score.readout, {key: value for key, value in score.condition.items() if key != "scenarios"}

    accuracies = [score for _, score in usable_headlines(sections) if score.score == "accuracy"]
    rows = [
        [new.run_name, (old.value, old.low, old.high), (new.value, new.low, new.high)]
        for old in accuracies
        for new in accuracies
        if (old.measure, new.measure) == ("affective-cognition", "situations") and run_key(old) == run_key(new)
    ]
    caption = (
        "Accuracy on one template. A much higher figure on the published items would fit a model that has learnt them, "
        "but does not prove it: the sets also differ in author, difficulty and instructions. Equal figures do not rule "
        "it out. The built-in scenarios ship with this tool, so only freshly generated ones are sure to be unseen."
    )
    return Table("Published and unpublished items", caption, ["model", "published", "unpublished"], rows)


SETTINGS = {
    "scenarios": Setting(
        None,
        "A table of your own or generated scenarios, in place of the built-in ones.",
        type="file",
        changes_items=True,
    ),
    "faces": expressions.SETTING,
}
MEASURE = replace(
    multiple_choice.test(CARD, items, settings=SETTINGS),
    restricted=shareable,
    takes_people=lambda settings: not settings["faces"],
    cross_table=compared_with_published,
    writer=ScenarioWriter,
)
