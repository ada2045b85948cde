import csv
import io
import re
from collections import Counter
from dataclasses import replace

import pytest
from report.made import EXAMPLES, downloads, section, written
from scripted import options_in

from empathometer import measures
from empathometer.measures.common import works
from empathometer.report import figures, respondents, tables, wording
from empathometer.results import Table, Work

VALID = re.compile(r"[a-z][a-z0-9_]{0,62}[a-z0-9]")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.756, "0.76"),
        (0.042, "0.042"),
        (0.0031, "0.0031"),
        (0.00001, "<0.0001"),
        (1e-17, "0.00"),
        (-1e-17, "0.00"),
        (1234.5678, "1,234.6"),
        (120.0, "120"),
        (12000, "12,000"),
        (None, "–"),
        (float("nan"), "–"),
        ((None, None, None), "–"),
        ((2.5, None, None), "2.50"),
        ((0.004, 0.001, 0.009), "0.0040 (0.0010 to 0.0090)"),
        ((1.2, 0.002, 2.398), "1.200 (0.002 to 2.398)"),
    ],
)
def test_a_cell_has_a_sensible_precision(value, shown):
    assert wording.cell(value) == shown


def test_a_small_share_is_not_shown_as_none():
    assert [wording.percent(share) for share in (0, 0.004, 0.5, 0.998, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]


def test_csv_keeps_precision_and_runs_no_formula():
    view = Table("T", "", ["=name", "mean"], [["@SUM(A1)", (-1 / 3, -1.0, 0.5)], ["-2+3", None]])
    assert list(csv.reader(io.StringIO(tables.of_view(view, 9).csv()))) == [
        ["'=name", "mean", "mean low", "mean high"],
        ["'@SUM(A1)", str(-1 / 3), "-1.0", "0.5"],
        ["'-2+3", "", "", ""],
    ]


def test_latex_is_escaped():
    view = Table("50% & up", "", ["a_b", "n"], [["[x] \\input{y} $#~^", -1.5], ["*z\n\nw", 2.0]])
    made = tables.of_view(view, 9).latex()
    assert r"\caption{50\% \& up.}" in made
    assert r"{[}x] \textbackslash{}input\{y\} \$\#\textasciitilde{}\textasciicircum{} & $-$1.50 \\" in made
    assert r"{*}z w & 2.00 \\" in made


@pytest.mark.parametrize(
    ("scale", "direction", "values", "ticks"),
    [
        ((0, 1), "higher is better", [0.4, 0.6], [0, 0.25, 0.5, 0.75, 1]),
        ((1, 7), "neither is better", [3, 3.1], [1, 3, 5, 7]),
        ((0, 100), "higher is better", [-20, -20.1], [0, 50, 100]),
        ((-100, 100), "nearer zero is better", [3, 3.1], [-4, -2, 0, 2, 4]),
        ((-100, 100), "nearer zero is better", [0.001, 0.002], [-1, -0.5, 0, 0.5, 1]),
    ],
)
def test_an_axis_holds_every_mark(scale, direction, values, ticks):
    (score,) = section("m", values * 20, scale=scale, direction=direction).scores
    axis = figures.axis(score, [])
    assert axis.ticks == ticks
    assert 0 <= axis.at(score.low) <= axis.at(score.high) <= 1


def test_a_part_with_a_scale_of_its_own_keeps_it():
    (whole,) = section("m", [5, 5.1], scale=(0, 16)).scores
    assert figures.axis(replace(whole, facet="part", scale=(0, 10)), [whole]) == figures.Axis(0, 10)


def test_variable_names_are_valid_distinct_and_stable():
    labels = [
        "t a-b",
        "t a_b",
        "t A B",
        "1st é",
        "t 中",
        "t 文",
        "t " + "x" * 80,
        "t " + "x" * 81,
        "with",
        "中",
        "model",
    ]
    names = respondents.variables(labels)
    assert all(VALID.fullmatch(name) and "_" in name for name in names.values())
    assert len(set(names.values())) == len(labels)
    assert respondents.variables(labels[::-1]) == names


def test_item_scores_have_a_row_for_each_repeat_and_person(run, cli, tmp_path):
    asked = []

    def tiring(messages):
        """Right about Zoë the first time only, and silent on Amir."""
        text = messages[-1]["content"]
        asked.append("Zoë" in text)
        if "Zoë" in text:
            return "Proud" if sum(asked) == 1 else "Bored"
        return "I can't help with that." if "Amir" in text else (options_in(text) or ["Always"])[0]

    (tmp_path / "class.csv").write_text(",".join(f"own_questionnaire_{n}" for n in range(1, 6)) + "\n1,1,2,,5\n")
    files = [EXAMPLES / "own-test.csv", EXAMPLES / "own-questionnaire.csv"]
    results = run(files, tiring, repeats=2, people=tmp_path / "class.csv")
    status, out, _ = cli("export", results.folder, "--format", "items")
    table = rows(out)

    def column(start):
        (name,) = [name for name in table[0] if name.startswith(start)]
        return [row[name] for row in table]

    assert status == 0 and all(map(VALID.fullmatch, table[0]))
    assert list(zip(column("model"), column("repeat"), strict=True)) == [
        ("tiring", "1"),
        ("tiring", "2"),
        ("people: class", "1"),
    ]
    assert column("own_test_accuracy_1_") == ["1.0", "0.0", ""]
    assert not any(name.startswith("own_test_accuracy_2_") for name in table[0])
    assert column("own_questionnaire_1_") == ["4.0", "4.0", "0.0"]
    assert column("own_questionnaire_2_") == ["0.0", "0.0", "4.0"]  # Reversed.
    assert column("own_questionnaire_4_") == ["0.0", "0.0", ""]
    assert len(rows(downloads(written(results))["own-questionnaire-items.csv"])) == 3


def test_conditions_are_never_pooled_in_a_row():
    def took(score, **condition):
        return section("m", [1], condition=condition, fields={"item_scores": {0: {"x": score}}})

    table = respondents.rows([took(1), took(2, judge="j"), took(3, system="Be kind.")])
    assert [(row["system_prompt"], row["situations_asked"], row["situations_x"]) for row in table] == [
        ("", "text", 1),
        ("", "text, judge=j", 2),
        ("Be kind.", "text", 3),
    ]


def test_every_work_is_named_by_a_card_and_every_named_work_is_cited():
    cards = [measures.find(name).card for name in (*measures.BUILT_IN, *measures.JUDGE_CHECKS)]
    assert {work for card in cards for work in card.references} == {
        each for each in vars(works).values() if isinstance(each, Work)
    }
    for card in cards:
        years = {int(year) for year in re.findall(r"[a-zé.] \(?((?:19|20)\d\d)\b", f"{card.definition} {card.source}")}
        assert years <= {work.year for work in card.references}, card.name


def test_a_correlation_is_exported_as_its_ratings(run, data):
    def model(messages):
        text = messages[-1]["content"]
        return (options_in(text) or [str(len(text) % 5 + 1)])[0]

    (made,) = run("empathic-accuracy", model, limit=12).sections
    scores = made.item_scores[0]
    assert Counter(label.split()[0] for label in scores) == {"emotion": 12, "rating": 12 * 8}
    assert {value for label, value in scores.items() if label.startswith("rating")} == {1, 2, 3, 4, 5}
