import pytest

from empathometer.measures import situations


@pytest.fixture
def few_scenarios(monkeypatch, tmp_path_factory):
    """Four built-in scenarios, as making the items of all would take most of these tests' time."""
    folder = tmp_path_factory.mktemp("bank")
    rows = (situations.BANKS / "scenarios.csv").read_text("utf-8").splitlines(keepends=True)
    (folder / "scenarios.csv").write_text("".join([*rows[:3], *rows[-2:]]), "utf-8")
    monkeypatch.setattr(situations, "BANKS", folder)
