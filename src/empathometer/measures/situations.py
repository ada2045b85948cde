"""Situations: the causal template on scenarios that are not the published ones."""

from pathlib import Path

from empathometer.measures import expressions, keyed, works
from empathometer.measures.measure import BANKS, Setting, Settings
from empathometer.measures.template import EMOTIONS, FIELDS, Scenario
from empathometer.results import Card
from empathometer.sources.tables import column_name, read_table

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


def same_pair(scenario: Scenario) -> str | None:
    """A part whose two alternatives do not differ."""
    pairs, parts = [name.removesuffix("_1") for name in FIELDS if name.endswith("_1")], scenario.parts
    return next((pair for pair in pairs if parts[f"{pair}_1"].casefold() == parts[f"{pair}_2"].casefold()), None)


def read_scenarios(path: str | Path) -> list[Scenario]:
    scenarios: dict[str, Scenario] = {}
    for position, row in enumerate(read_table(path, ("family", *FIELDS)), start=1):
        scenario = Scenario(
            row.get("id") or str(position), column_name(row["family"]), {name: row[name] for name in FIELDS}
        )
        if scenario.family not in EMOTIONS:
            raise row.error(f"the family must be {' or '.join(EMOTIONS)}, not {row['family']!r}")
        if scenario.id in scenarios:
            raise row.error(f"the id {scenario.id!r} is used twice")
        if pair := same_pair(scenario):
            raise row.error(f"{pair}_1 and {pair}_2 are the same")
        scenarios[scenario.id] = scenario
    return list(scenarios.values())


def items(settings: Settings) -> list[keyed.Item]:
    found = [
        item
        for scenario in read_scenarios(settings["scenarios"] or BANKS / "scenarios.csv")
        for item in scenario.items()
    ]
    if settings["faces"]:
        return expressions.with_faces(found, settings["faces"])
    return [item.as_text() for item in found]


SETTINGS = {
    "scenarios": Setting(None, "A table of your own or generated scenarios, in place of the built-in ones."),
    "faces": expressions.SETTING,
}
MEASURE = keyed.test(CARD, items, settings=SETTINGS)
