"""A teacher's corrections reach every figure but kappa, and last."""

import csv
import json
from pathlib import Path

import pytest
from browser import chromium, watched

from empathometer import assessor
from empathometer.errors import InputError
from empathometer.transcripts import code

pytestmark = pytest.mark.usefixtures("scripted_assessor")
TALK = "Client: My back.\nHelper: So it hurts.\nClient: Yes.\nHelper: What helps?\nClient: Rest.\nHelper: Hm.\n"


def table():
    with Path("out/class.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def saved(coded, turn, value, time=1):
    made = {coded.summaries[0].key: {coded.utterances[turn].key: {"time": time, "value": value}}}
    return {"empathometer": "corrections", "format": 1, "conversations": made}


def details(coded):
    return [turn.detail for turn in coded.utterances if turn.code]


def test_corrections_alone_need_neither_the_transcript_nor_the_assessor(write, monkeypatch, cli):
    path = write("a.csv", "conversation,speaker,text,code\n1,helper,So sad.,r\n1,helper,What?,q\n2,helper,Hm.,o")
    before = code(path, out="out")
    path.unlink()
    monkeypatch.delattr(assessor, "load")
    status, out, _ = cli("code", write("c.json", saved(before, 0, "closed-question")), "-o", "out", "--json")
    whole = json.loads(out)
    turn = whole["utterances"][0]
    assert (status, turn["detail"], turn["assessor"]["detail"]) == (0, "closed-question", "reflection")
    assert (whole["overall"]["counts"]["question"], whole["agreements"][0]["kappa"]["value"]) == (2, 1)
    columns = ("question", "closed_questions", "corrected_turns", "kappa")
    assert [[row[name] for name in columns] for row in table()] == [["2", "1", "1", "1.0"], ["0", "0", "0", ""]]


def test_the_latest_change_wins_in_any_order(write):
    coded = code(write("a.txt", TALK), out="out")
    old, new = write("in/c (1).json", saved(coded, 1, "advice", 1)), write("in/c.json", saved(coded, 1, "sympathy", 2))
    assert details(code("in", out="out"))[0] == details(code(old, out="out"))[0] == "sympathy"
    write("out/undo.json", saved(coded, 1, "", 3))
    code(write("b.txt", TALK), out="out")
    assert table()[0]["corrected_turns"] == "0"
    assert details(code(new, out="out"))[0] == "reflection"


def test_they_outlast_new_files_and_a_new_assessor(write, monkeypatch, scripted_assessor):
    code(write("c.json", saved(code(write("a.txt", TALK), out="out"), 1, "advice")), out="out")
    Path("c.json").unlink()
    code(write("b.txt", TALK), out="out")
    assert [row["input"] for row in table()] == ["1", "0"]
    monkeypatch.setattr(assessor, "VERSION", assessor.VERSION + 1)
    scripted_assessor.rules = {"": "validation"}
    assert details(code("a.txt", out="out")) == ["advice", "validation", "validation"]


def test_a_correction_follows_its_text_and_never_goes_to_another_turn(write):
    code(write("c.json", saved(code(write("a.txt", TALK), out="out"), 1, "advice")), out="out")
    moved = "Client: Hi.\nHelper: So hello.\n" + TALK.replace("My back", "My neck")
    assert details(code(write("a.txt", moved), out="out"))[:2] == ["reflection", "advice"]
    edited = code(write("a.txt", TALK.replace("it hurts", "it aches")), out="out")
    assert (details(edited)[0], "not used" in edited.summaries[0].notes[-1]) == ("reflection", True)
    assert details(code(write("a.txt", TALK), out="out"))[0] == "advice"


def test_turns_with_the_same_text_are_corrected_apart(write):
    pair = "Client: Oh.\nHelper: Hm.\n"
    made = write("c.json", saved(code(write("a.txt", pair * 3), out="out"), 1, "advice"))
    assert details(code(made, out="out")) == ["advice", "courtesy", "courtesy"]
    assert details(code(write("a.txt", pair * 2), out="out")) == ["courtesy", "courtesy"]


def test_the_wrong_folder_or_a_damaged_file_changes_nothing(write):
    coded = code(write("a.txt", TALK), out="out")
    with pytest.raises(InputError, match="Name the class's folder"):
        code(write("c.json", saved(coded, 1, "advice")), out="other")
    for damaged in (saved(coded, 1, "<b>"), saved(coded, 1, "advice", "now"), Path("c.json").read_text()[:-9]):
        with pytest.raises(InputError, match="not a whole file"):
            code(write("c.json", damaged), out="out")
    assert not Path("other").exists()
    assert not Path("out/corrections.json").exists()


def test_correct_save_rerun_and_it_is_still_there(write, cli):
    write("in/a.txt", TALK + "Client: Oh.\nHelper: What now? You idiot. </script>")
    write("in/b.txt", TALK)
    first, second = (Path("out", each.page).resolve().as_uri() for each in code("in", out="out").summaries)
    with chromium() as browser, watched(browser) as page:

        def figures():
            return page.locator("[data-count], [data-estimate] b").all_inner_texts()

        def save(name):
            with page.expect_download() as download:
                page.get_by_role("button", name="Save corrections").click()
            assert download.value.suggested_filename in page.locator("#command").inner_text()
            download.value.save_as(name)
            return name

        page.goto(second)
        page.get_by_label("Code of turn 2").select_option("advice")
        page.goto(first)
        page.get_by_label("Code of turn 6").select_option("reflection")
        page.get_by_label("Code of sentence 1 in turn 8").select_option("closed-question")
        page.get_by_label("Not insult").check()
        assert page.get_by_label("Code of turn 8").input_value() == "closed-question"
        assert page.locator('[data-count="turns reflection"]').inner_text() == "2"
        live = figures()
        page.reload()
        assert (figures(), page.locator("#state").inner_text().strip()) == (live, "4 unsaved changes.")

        assert cli("code", save("saved.json"), "-o", "out")[0] == cli("code", "in", "-o", "out")[0] == 0
        columns = ("reflection", "input", "closed_questions", "harmful_turns")
        assert [[row[name] for name in columns] for row in table()] == [["2", "0", "1", "0"], ["0", "1", "0", "0"]]
        page.reload()
        assert page.locator("#saving").is_hidden()
        with watched(browser, java_script_enabled=False) as other:
            other.goto(first)
            assert other.locator("[data-count], [data-estimate] b").all_inner_texts() == live
            assert other.locator("#turn-6 .was").inner_text() == "corrected from “other: courtesy”"
            assert other.get_by_label("Not insult").is_checked()

        page.get_by_label("Not insult").uncheck()
        cli("code", save("saved (1).json"), "saved.json", "-o", "out")
        assert table()[0]["harmful_turns"] == "1"
