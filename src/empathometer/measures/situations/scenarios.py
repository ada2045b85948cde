"""Tables of scenarios: the built-in bank, or the user's own."""

from pathlib import Path

from empathometer.measures.common.template import EMOTIONS, FIELDS, Scenario
from empathometer.sources.tables import column_name, read_table


def identical_pair(scenario: Scenario) -> str | None:
    """A part whose two alternatives do not differ."""
    pairs, parts = [name.removesuffix("_1") for name in FIELDS if name.endswith("_1")], scenario.parts
    return next((pair for pair in pairs if parts[f"{pair}_1"].casefold() == parts[f"{pair}_2"].casefold()), None)


def read_scenarios(path: str | Path) -> list[Scenario]:
    scenarios: dict[str, Scenario] = {}
    for position, row in enumerate(read_table(path, ("family", *FIELDS)), start=1):
        parts = {name: row[name] for name in FIELDS}
        scenario = Scenario(row.get("id") or str(position), column_name(row["family"]), parts)
        if scenario.family not in EMOTIONS:
            raise row.error(f"the family must be {' or '.join(EMOTIONS)}, not {row['family']!r}")
        if scenario.id in scenarios:
            raise row.error(f"the id {scenario.id!r} is used twice")
        if pair := identical_pair(scenario):
            raise row.error(f"{pair}_1 and {pair}_2 are the same")
        scenarios[scenario.id] = scenario
    return list(scenarios.values())
