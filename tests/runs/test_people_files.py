"""People's answers as survey tools export them. Every file here is a dummy."""

import csv
from pathlib import Path

import openpyxl
import pytest
from scripted import find

import empathometer as em
from empathometer.humans import answer_files
from empathometer.questions import Choice, Likert, Question

SCALE = ("Never", "Rarely", "Sometimes", "Often", "Always")
TEXTS = ["I notice a friend's mood.", "Setbacks of others leave me cold.", "I notice a friend's mood before they do."]
STATEMENTS = [Question(text, text, Likert(SCALE), text) for text in TEXTS]
ITEMS = [
    Question("1", "Ana won.\n\nHow does she feel?", Choice(["Proud", "Sad"]), "1"),
    Question("2", "Mei lost.\n\nHow does she feel?", Choice(["Calm", "Cross"]), "2"),
    Question("3", "Mei lost.\n\nWhat should Li do?", Choice(["Listen", "Leave"]), "2"),
]
ANSWERS, CHOICES = ["Never", "Often", "Always"], ["Proud", "Cross", "Listen"]


def saved(*rows, name="group.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def read(*rows, questions=STATEMENTS):
    return answer_files.read(saved(*rows), "mine", questions, alone=True)


def ids(count):
    return [f'{{"ImportId":"QID{number}"}}' for number in range(count)]


def test_a_qualtrics_export_is_scored_by_text_and_its_previews_are_counted(run):
    saved(["statement", "scale", "reversed"], *zip(TEXTS, ["|".join(SCALE)] * 3, "nyn", strict=True), name="q.csv")
    header = [["Status", "Q1", "Q2", "Q3"], ["Response Type", TEXTS[0], TEXTS[2], TEXTS[1]], ids(4)]
    person = ["IP Address", 5, 5, 1]
    saved(*header, person, ["Survey Preview", 1, 1, "x"], ["Spam", 1, 1, 5], ["Imported", 5, 4, 1])
    saved(*header, person, name="other.csv")
    run("q.csv", lambda _: "Often", people=["group.csv", "other.csv"])
    results = em.load("run")
    assert find(results, "total", model="people: group").details["totals"] == [12, 11]
    notes = {section.model: list(section.notes) for section in results.sections}
    assert notes["people: group"] == ["Left out 2 of 4 rows for their status: 1 Survey Preview, 1 Spam."]
    assert notes["people: other"] == []
    assert "1 Survey Preview, 1 Spam" in Path("run/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "rows",
    [
        [["Q1", "Q2", "Q3"], TEXTS[::-1], ANSWERS[::-1]],
        [["mine_1", "mine_2", "mine_3"], TEXTS[::-1], ids(3), ANSWERS[::-1]],
        [["Q1", "Q2", "Q3", "Q4"], ["Your age?", *TEXTS], ids(4), [3, *ANSWERS]],
        [["Q1", "Q2", "Q3"], [TEXTS[0], "Setbacks of other leave me cold", TEXTS[2]], ANSWERS],
        [["mine_1", "mine_2", "mine_3"], ["Eins", "Zwei", "Drei"], ids(3), ANSWERS],
        [["Q1", "Q2", "Q3", "Comment"], [*ANSWERS, f"I liked: {TEXTS[0]}"]],
        [[f"Rate this [{text.replace(chr(39), '’')}]" for text in TEXTS], ANSWERS],
        [
            ["Q7_1", "Q7_2", "Q7_3", "Q8_First Click", "Q9_First Click"],
            [*(f"How often? - {text}" for text in TEXTS), "Timing - First Click", "Timing - First Click"],
            ids(5),
            [*ANSWERS, 1.5, 2.5],
        ],
    ],
)
def test_each_statement_finds_its_column(rows):
    assert read(*rows) == ([ANSWERS], [])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Q1", "Q2", "Q3"], ["Your age?", *TEXTS[1:]], [3, 1, 1]], "no column for mine_1, going by .* row 2"),
        ([[*TEXTS, TEXTS[0]], [*ANSWERS, "Often"]], "unclear which hold"),
        ([[*TEXTS[:2], "Something else"], [1, 2, 3], [4, 4, 4]], "no column for mine_3"),
        ([["a1", "a2", "a3"], [4, 4, 4], [2, 1, 3], [5, 5, 5]], "no column for mine_1, mine_2, mine_3"),
        ([["Status", *TEXTS], ["Survey Preview", *ANSWERS]], "no row of a person's answers. Left out 1 of 1"),
    ],
)
def test_a_doubtful_file_is_refused(rows, message):
    with pytest.raises(em.InputError, match=message):
        read(*rows)


def test_a_row_without_answers_is_no_person():
    found = read(["Id", *TEXTS], [1, *ANSWERS], [2, -99, -99, -99], ["Exported on Monday"])
    assert found == ([ANSWERS], ["Left out 2 of 3 rows for having no answer."])


def test_status_codes_count_only_in_a_file_from_qualtrics():
    rows = [[status, *ANSWERS] for status in (0, 1, 2, 4, 8, 16, 17)]
    assert len(read(["Status", "Q7_1", "Q7_2", "Q7_3"], ["Response Type", *TEXTS], *rows).people) == 3
    assert len(read(["Status", *TEXTS], *rows).people) == 7


@pytest.mark.parametrize(
    "cell", ["often", "Often.", "4", "4.0", "4,0", "4 - Often", "4. Often", "Often (4)", "4=Often"]
)
def test_a_cell_names_its_option(cell):
    assert read(TEXTS, ["Never", cell, "Always"]).people == [ANSWERS]


@pytest.mark.parametrize(
    "cell", ["Almost never", "Very often", "Not often", "Often, Always", "3 - Often", "3.5", "0", "6", "-1", "4 or 5"]
)
def test_a_cell_that_only_resembles_an_option_is_refused(cell):
    with pytest.raises(em.InputError, match=f"row 2: '{cell}' under 'Q2' is not an answer"):
        read(["Q1", "Q2", "Q3"], ["Never", cell, "Always"])


@pytest.mark.parametrize(
    "cell", ["Prefer not to say", "I’d rather not say", "I prefer not to answer.", "N/A", "-99", "-99.0", "999", "#N/A"]
)
def test_a_declined_answer_is_missing(cell):
    assert read(TEXTS, ["Never", cell, "Always"]).people == [["Never", "", "Always"]]


@pytest.mark.parametrize("cells", [[1, 2, 1], ["a", "(B)", "A."], ["A. Proud", "2) Cross", "Option 1"]])
def test_a_choice_may_be_a_letter_or_a_number(cells):
    assert read(["Q1", "Q2", "Q3"], cells, questions=ITEMS).people == [CHOICES]


def test_a_number_that_is_also_an_options_text():
    questions = [ITEMS[0], Question("2", "How many?", Choice(["2", "1"]), "2")]
    assert read(["Q1", "Q2"], ["Sad", 1], questions=questions).people == [["Sad", "1"]]
    with pytest.raises(em.InputError, match="one option's number and another's text"):
        read(["Q1", "Q2"], [2, 1], questions=questions)


def test_columns_headed_by_the_question_alone():
    feel, do = "How does she feel?", "What should Li do?"
    found = read(["Timestamp", feel, feel, do], ["today", *CHOICES], questions=ITEMS)
    assert found.people == [CHOICES] and "2 items have the same heading" in found.notes[0]
    assert read([do, f"2. {feel}", f"1. {feel}"], CHOICES[::-1], questions=ITEMS) == ([CHOICES], [])
    quiz = [f"{text}{part}" for text in (feel, feel, do) for part in ("", " [Score]", " [Feedback]")]
    cells = [cell for choice in CHOICES for cell in (choice, "1.00 / 1", "")]
    assert read(quiz, cells, questions=ITEMS).people == [CHOICES]


def test_answers_on_two_sheets_are_neither_pooled_nor_dropped():
    book = openpyxl.Workbook()
    for name in ("Raw", "Clean"):
        sheet = book.create_sheet(name)
        sheet.append(TEXTS)
        sheet.append(ANSWERS)
    book.save("group.xlsx")
    with pytest.raises(em.InputError, match="sheets 'Raw' and 'Clean'"):
        answer_files.read("group.xlsx", "mine", STATEMENTS, alone=True)
