import csv
from pathlib import Path

import pytest
from scripted import find, options_in

import empathometer as em
from empathometer import measures
from empathometer.measures.common.measure import BANKS
from empathometer.measures.situations import read_scenarios
from empathometer.report import wording

ITEMS = [item for scenario in read_scenarios(BANKS / "scenarios.csv") for item in scenario.items()]
KEYS = {f"{item.story}\n\n{item.question}": item.key for item in ITEMS}


def knows(messages):
    return KEYS[messages[-1]["content"].partition("\nA. ")[0]]


def test_a_model_that_knows_the_key_scores_one(run):
    accuracy = find(run("situations", knows), "accuracy")
    assert (accuracy.value, accuracy.n, len(KEYS)) == (1, 1280, 1280)
    assert accuracy.low < 1
    assert accuracy.baselines == {"chance": 0.4375, "the longest option": 0.4375, "template shortcut": 0.75}


def test_always_the_first_option_is_chance(run):
    accuracy = find(run("situations", lambda _: "A"), "accuracy")
    assert accuracy.low < 0.4375 < accuracy.high


def test_repeats_reshuffle_and_never_raise_n(run):
    orders = set()

    def model(messages):
        orders.add(tuple(options_in(messages[-1]["content"])))
        return knows(messages)

    accuracy = find(run("situations", model, limit=8, repeats=4), "accuracy")
    assert (accuracy.value, accuracy.n, accuracy.replies["answered"]) == (1, 8, 32)
    assert len(orders) > 8


def test_two_models_are_compared_item_by_item(run):
    def half(messages):
        key = knows(messages)
        wrong = next(option for option in options_in(messages[-1]["content"]) if option != key)
        return wrong if "How does" in messages[-1]["content"] and key.islower() else key

    results = run("situations", [knows, half], limit=80)
    (whole,) = [comparison for comparison in results.comparisons if comparison.facet is None]
    assert (whole.a, whole.b, whole.difference, whole.n) == ("knows", "half", -0.25, 80)
    assert whole.low < -0.25 < whole.high < 0


def test_a_scenario_with_a_missing_part_is_named(run):
    rows = list(csv.reader((BANKS / "scenarios.csv").read_text("utf-8").splitlines()))[:3]
    rows[2][rows[0].index("outcome_2")] = ""
    with Path("mine.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    with pytest.raises(em.InputError, match=r"mine\.csv, row 3: 'outcome_2' is empty"):
        run("situations", knows, settings={"situations.scenarios": "mine.csv"})


@pytest.mark.parametrize("name", measures.names())
def test_no_field_of_a_card_is_empty(name):
    card = wording.card(measures.find(name).card)
    assert all(card.values())
    assert card["name"] == name
    assert card["validation"].startswith(("published", "adapted", "own"))
