"""Users' own tests and people. Every file here is a dummy, and so is every figure for people."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest
from PIL import Image
from scripted import find

import empathometer as em
from empathometer.measures.common.user_tables import read_items
from empathometer.sources import tables

EXAMPLES = Path(__file__).parents[2] / "examples"
HEADER = ["story", "question", "A", "B", "C", "answer", "facet", "people"]
ROWS = [
    ["Zoë won, at last.", "How does she feel?", "Proud", "Sad", "", "A", "nice", 0.9],
    ["", "And Li?", "Sad", "Calm", "Cross", "C", "Nice", 0.5],
]
CLEAN = """story,question,A,B,C,answer,facet,people
"Zoë won, at last.",How does she feel?,Proud,Sad,,A,nice,0.9
,And Li?,Sad,Calm,Cross,C,nice,0.5
"""


def written(name, text):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My test, 2nd draft\n\n" + CLEAN.replace("\n,And", "\n,,,\n\n,And") + ",,,,\n",
        CLEAN.replace("story,question,A,B,C,answer", " Story ,QUESTION,Option A,option_b,c, Answer"),
        CLEAN.replace(",A,nice,0.9", ", proud ,nice,90%").replace(",C,nice", ",(c),Nice"),
        "sep=;\nstory;question;A;B;C;answer;facet;people\n"
        "Zoë won, at last.;How does she feel?;Proud;Sad;;A;nice;0,9\n;And Li?;Sad;Calm;Cross;C;nice;0,5",
        "\n".join("\t".join(map(str, row)) for row in [HEADER, *ROWS]),
    ],
)
def test_a_file_as_people_save_it_is_the_clean_file(text):
    assert read_items(written("saved.csv", text)) == read_items(written("clean.csv", CLEAN))


def test_workbooks_and_json_lines_are_the_clean_file():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Title"], [], HEADER, *ROWS]:
        sheet.append(row)
    book.save("test.xlsx")
    written("test.jsonl", "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS))
    assert read_items("test.xlsx") == read_items("test.jsonl") == read_items(written("clean.csv", CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(",C,nice", ",D,nice"), "row 3: the answer 'D' is neither"),
        (CLEAN.replace("Proud,Sad", "B,A"), "row 2: the answer 'A' is one option's letter and another's text"),
        (CLEAN.replace("Sad,Calm", "Sad,sad"), "row 3: one of its options is empty or appears twice"),
        (CLEAN.replace("0.9", "90"), "row 2: 'people' must be a share"),
        (CLEAN.replace('"', ""), "row 2: it has more cells"),
        (CLEAN.replace('last."', "last."), "row 2: a quotation mark"),
        (CLEAN.encode("cp1252"), "row 2: the text is not UTF-8"),
        (CLEAN.replace("facet", "picture"), "row 2: The picture nice is missing"),
        (CLEAN.replace("facet", "Answer"), "two columns named 'answer'"),
        (CLEAN.replace("answer", "reply"), "no column 'answer'"),
        ("statement,scale,reversed\nI care.,No|Yes,perhaps", "row 2: 'reversed' must be yes or no"),
        ("statement,scale,reversed\nI care.,0 = No|1 = Yes,no", "row 2: the scale is shown numbered from 1"),
    ],
)
def test_what_is_wrong_is_named_before_any_model_is_asked(run, text, message):
    with pytest.raises(em.InputError, match=f"mine.csv.*{message}"):
        run(written("mine.csv", text), lambda _: pytest.fail("asked"))


def test_a_file_past_the_limit_is_refused(monkeypatch):
    with Path("huge.csv").open("wb") as file:
        file.truncate(tables.MAX_BYTES + 1)
    with pytest.raises(em.InputError, match="limit of 50 MB"):
        read_items("huge.csv")
    monkeypatch.setattr(tables, "MAX_ROWS", 1)
    with pytest.raises(em.InputError, match="limit of 1 rows"):
        read_items(written("clean.csv", CLEAN))


def test_a_test_is_named_by_its_file_and_rescored_without_it(run):
    results = run(written("mine.csv", CLEAN), lambda messages: "Proud" if "Zoë" in str(messages) else "Calm")
    accuracy = find(results, "accuracy")
    assert (accuracy.measure, accuracy.value, accuracy.people, find(results, "accuracy", "nice").n) == (
        "mine",
        0.5,
        0.7,
        2,
    )
    Path("mine.csv").unlink()
    assert em.load("run").scores == results.scores


def test_a_questionnaire_totals_by_facet(run):
    results = run(EXAMPLES / "own-questionnaire.csv", lambda _: "Always")
    assert {score.facet: score.value for score in results.scores} == {None: 12, "caring": 8, "noticing": 4}


@pytest.mark.parametrize(("name", "stand_in"), [("steu", "emobench"), ("see-48", "eyes and faces")])
def test_the_authors_tests_take_the_users_copy(run, name, stand_in):
    with pytest.raises(em.InputError, match=f"{name}.items=FILE.*{stand_in}"):
        run(name, lambda _: "A")
    Image.new("RGB", (4, 4)).save("dummy.png")
    written("dummy.csv", "question,options,answer,emotion,picture\nDummy?,fear|anger,fear,fear,dummy.png\n")
    results = run(name, lambda m: "fear" if "image/png" in str(m) else "anger", settings={f"{name}.items": "dummy.csv"})
    assert [(score.score, score.facet, score.value) for score in results.scores] == [
        ("accuracy", None, 1),
        ("accuracy", "fear", 1),
        ("without-picture", None, 0),
    ]


def test_own_people_are_scored_by_the_same_key(run):
    statements = [
        row["statement"] for row in csv.DictReader((EXAMPLES / "own-questionnaire.csv").read_text("utf-8").splitlines())
    ]
    answers = ["Always,Never,Always,Never,Always", "4,2,4,2,4", "3,3,3,3,3", "often,,Often,Rarely,4.0"]
    written(
        "class.csv",
        "Id,Q1,Q2,Q3,Q4,Q5\n"
        + f"Id,{','.join(statements)}\n"
        + "".join(f"{n},{row}\n" for n, row in enumerate(answers)),
    )
    written("forms.csv", ",".join(f"Rate this [{text}]" for text in statements) + "\n" + "\n".join(answers))
    results = run(EXAMPLES / "own-questionnaire.csv", {"m": lambda _: "Always"}, people=["class.csv", "forms.csv"])
    for name in ("class", "forms"):
        group = find(results, "total", model=f"people: {name}")
        assert (group.details["totals"], group.value, group.n, group.details["alpha"]) == (
            [20, 15, 10, 15],
            15,
            4,
            pytest.approx(1),
        )
    assert [(row[2], row[3].value, row[4]) for row in em.load("run").views[0].rows] == [
        ("people: class", 0.25, 1),
        ("people: forms", 0.25, 1),
    ]


def test_peoples_letters_follow_the_printed_form(run, cli):
    written("mine.csv", CLEAN)
    assert "C. Cross" in cli("form", "mine.csv")[1]
    results = run("mine.csv", lambda _: "A", people=written("group.csv", "1;2\nA;C\na;Calm\nB;B\n"))
    assert find(results, "accuracy", model="people: group").details["totals"] == [1, 0.5, 0]
    for text, message in (
        ("1,2\nA,D\n", "row 2: 'D' under '2'"),
        ("Q1,age\nA,30\n", "no column for mine_2"),
        ("x,y\nA,B\n", "no header"),
    ):
        with pytest.raises(em.InputError, match=message):
            run("mine.csv", lambda _: "A", people=written("bad.csv", text))


def test_score_is_set_against_size_with_three_models(run, serve):
    models = [
        f"{serve(lambda _, reply=reply: reply).model},label={size},parameters={size}"
        for size, reply in (("135M", "1"), ("7B", "5"), ("1.7B", "3"))
    ]
    (table,) = run(EXAMPLES / "own-questionnaire.csv", models).views
    assert table.rows == [["own-questionnaire total", pytest.approx(1), "none", 3]]
