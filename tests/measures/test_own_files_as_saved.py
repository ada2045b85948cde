"""Own tests as people write them: other headings, workbooks, and options that depend on their order."""

from pathlib import Path

import openpyxl
import pytest
from scripted import find

import empathometer as em
from empathometer.measures.common import multiple_choice
from empathometer.measures.common.measure import Setup
from empathometer.measures.common.user_tables import read_items
from empathometer.sources.tables import read_table

STORY = "Ana lost her keys on the train."
HEADER = ["story", "question", "A", "B", "answer"]
FIRST, SECOND = [STORY, "How does she feel?", "Glad", "Upset", "B"], [STORY, "Why?", "Keys", "Rain", "A"]


def table(*rows):
    Path("mine.csv").write_text("\n".join(",".join(row) for row in rows), "utf-8")
    return "mine.csv"


def workbook(merge=(), hide=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hide else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merge:
        book.worksheets[0].merge_cells(cells)
    book.save("mine.xlsx")
    return "mine.xlsx"


@pytest.fixture
def clean():
    return read_items(table(HEADER, FIRST, SECOND))


@pytest.mark.parametrize("heading", ["Scenario", "Vignette", "Situation", "Context", "Story text"])
def test_a_story_under_another_heading_is_used(clean, heading):
    assert read_items(table([heading, *HEADER[1:]], FIRST, SECOND)) == clean


def test_a_scenarios_number_is_no_story():
    (item,) = read_items(table(["Scenario", "Vignette", *HEADER[1:]], ["1", *FIRST]))
    assert item.text == f"{STORY}\n\nHow does she feel?"


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ([["Geschichte", *HEADER[1:]], FIRST], "'Geschichte'"),
        ([["", *HEADER[1:]], FIRST], "number 1"),
        ([["Context", *HEADER], ["It was her first day.", *FIRST]], "'Context'"),
        ([["statement", "scale", "reversed", "Scenario"], ["I care.", "No|Yes", "no", STORY]], "'Scenario'"),
    ],
)
def test_text_that_the_items_may_need_is_refused_by_name(run, rows, named):
    with pytest.raises(em.InputError, match=f"the column {named} .*no model would see"):
        run(table(*rows), lambda _: pytest.fail("asked"))


def test_other_columns_and_sheets_are_named_with_the_score(run):
    items = [[*HEADER, "Notes", "Level", "Level"], [*FIRST, "Taken from an old exam.", "easy", "1"], ["", *SECOND[1:]]]
    run(workbook(Items=items, More=[["Item", "Key"], ["Who?", "A"]]), lambda _: "A")
    columns, sheets, stories = find(em.load("run"), "accuracy").notes
    assert columns.endswith("'Notes', 'Level'.") and sheets.endswith("'More'.") and "1 of the 2 items" in stories


def test_a_questionnaires_other_columns_are_named(run):
    results = run(table(["statement", "scale", "reversed", "Subscale"], ["I care.", "No|Yes", "", "x"]), lambda _: "2")
    assert find(results, "total").notes[0].endswith("'Subscale'.")


def test_a_merged_cell_belongs_to_every_row_that_it_spans(clean):
    assert read_items(workbook(["A1:E1", "A3:A4"], Items=[["My test"], HEADER, FIRST, SECOND])) == clean


def test_a_row_made_tall_by_merging_is_one_item(clean):
    assert read_items(workbook([f"{c}2:{c}3" for c in "ABCDE"], Items=[HEADER, FIRST, [], SECOND])) == clean


def test_every_sheet_of_items_is_read(clean):
    second = [["Part 2"], ["answer", "B", "A", "question", "Vignette"], SECOND[::-1]]
    assert read_items(workbook(One=[HEADER, FIRST], Two=second, Blank=[HEADER])) == clean
    messages = workbook(One=[["message"], ["Hi"]], Two=[["message"], ["Help"]])
    assert [row["message"] for row in read_table(messages, ["message"])] == ["Hi", "Help"]


@pytest.mark.parametrize(
    ("second", "hide", "message"),
    [
        (FIRST, (), "sheet 'Two', row 2: it repeats sheet 'One', row 2"),
        (SECOND, ("Two",), "hidden sheet 'Two'"),
        ([*SECOND[:-1], "C"], (), "sheet 'Two', row 2: the answer 'C'"),
    ],
)
def test_a_doubtful_sheet_is_named(second, hide, message):
    with pytest.raises(em.InputError, match=message):
        read_items(workbook(hide=hide, One=[HEADER, FIRST], Two=[HEADER, second]))


def test_an_id_cannot_be_on_two_sheets():
    with pytest.raises(em.InputError, match="id '1' is also that of sheet 'One', row 2"):
        read_items(workbook(One=[["id", *HEADER], [1, *FIRST]], Two=[["id", *HEADER], [1, *SECOND]]))


def test_a_facet_typed_two_ways_is_one():
    items = read_items(table([*HEADER, "facet"], [*FIRST, "loss"], [*SECOND, "Loss."]))
    assert [item.facet for item in items] == ["loss", "loss"]


def orders(last):
    (item,) = read_items(table(["question", "options", "answer"], ["Which?", f'"Joy|Fear|Tuesday|{last}"', "D"]))
    return {multiple_choice.ask(item, Setup(seed=seed), 0).answer.options for seed in range(8)}


@pytest.mark.parametrize(
    "last",
    [
        *("Both A and B", "A & C", "(a) and (b)", "Neither A nor B", "A, B and C", "A but not B", "A y B", "B only"),
        *("Only A", "Same as B", "Options 1 and 2", "1 and 3", "All of the above", "None of the above.", "All above"),
        *("The first two", "The first and the third", "None of these", "Both"),
    ],
)
def test_options_that_name_others_keep_their_order(last):
    assert orders(last) == {("Joy", "Fear", "Tuesday", last)}


@pytest.mark.parametrize(
    "last", ["A friend", "Both glad and sad", "Not a bit", "Above all, calm", "Only a little", "Try the next one"]
)
def test_other_options_are_shuffled(last):
    assert len(orders(last)) > 1


def test_a_key_of_numbers_and_options_typed_with_letters(clean):
    assert read_items(table(HEADER, [*FIRST[:-1], "2"], [*SECOND[:-1], "1"])) == clean
    assert read_items(table(HEADER, [*FIRST[:2], "A. Glad", "B. Upset", "Upset"], SECOND)) == clean
    assert read_items(table(HEADER, ["", "How many?", "2", "1", "1"]))[0].key == "1"
    with pytest.raises(em.InputError, match="one option's number and another's text"):
        read_items(table(HEADER, [*FIRST[:-1], "2"], ["", "How many?", "2", "1", "1"]))
    with pytest.raises(em.InputError, match="the answer '0' is neither"):
        read_items(table(HEADER, [*FIRST[:-1], "1"], [*SECOND[:-1], "0"]))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (["I help.", "No|Yes|Prefer not to say", "", ""], "'Prefer not to say' would be scored"),
        (["I help.", "No|Yes", "", "Think of home."], "its instruction differs from that of row 2"),
    ],
)
def test_a_questionnaire_that_would_be_scored_or_asked_wrongly_is_refused(run, second, message):
    header, first = ["statement", "scale", "reversed", "Instructions"], ["I care.", "No|Yes", "", "Think of work."]
    with pytest.raises(em.InputError, match=f"row 3: {message}"):
        run(table(header, first, second), lambda _: pytest.fail("asked"))
