"""Situations: the causal template on scenarios that are not the published ones."""

from collections.abc import Iterator
from pathlib import Path

from empathometer.measures import keyed
from empathometer.measures.measure import BANKS, Measure, Setting, Setup, in_one_round
from empathometer.measures.template import EMOTIONS, FIELDS, TASKS, Scenario
from empathometer.questions import Question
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
)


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
        for task in TASKS[1:]:
            for first, second in ((f"{task}_1", f"{task}_2"), (f"{task}_answer_1", f"{task}_answer_2")):
                if row[first].casefold() == row[second].casefold():
                    raise row.error(f"{first!r} and {second!r} are the same")
        scenarios[scenario.id] = scenario
    return list(scenarios.values())


def questions(setup: Setup) -> Iterator[Question]:
    items = (
        keyed.Item(
            id=item.id,
            text=f"{item.story}\n\n{item.question}",
            options=item.options,
            key=item.key,
            cluster=item.cluster,
            facet=item.facet,
            marks={"template shortcut": item.shortcut},
        )
        for scenario in read_scenarios(setup.settings["scenarios"] or BANKS / "scenarios.csv")
        for item in scenario.items()
    )
    return keyed.questions(items, setup)


MEASURE = Measure(
    card=CARD,
    rounds=in_one_round(questions),
    score=keyed.score,
    settings={"scenarios": Setting(None, "A table of your own scenarios, in place of the built-in ones.")},
)
