"""Who each conversation belongs to, when it was, and the class by student."""

import csv
import json
import re
from pathlib import Path

import pytest
from browser import chromium, watched

from empathometer.transcripts import code

pytestmark = pytest.mark.usefixtures("scripted_assessor")
TALK = "Client: My back.\nHelper: So it hurts.\nClient: Yes.\nHelper: What helps?\n"


def download(*said, **about):
    pairs = (({"role": "client", "content": "Oh."}, {"role": "helper", "content": text}) for text in said or ["Hm."])
    whole = json.dumps({"format": 1, "messages": [message for pair in pairs for message in pair], **about})
    return f'<script type="application/json" id="empathometer-transcript">{whole}</script>'


def table():
    with Path("out/class.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def students():
    sections = re.findall(r"<h3>(.*?)</h3>(.*?)</section>", Path("out/index.html").read_text("utf-8"), re.S)
    return {name: re.findall(r'"date">(.*?)</span> <a[^>]*>(.*?)</a>', rest) for name, rest in sections}


@pytest.mark.parametrize(
    ("file", "text", "roster", "student"),
    [
        ("a.html", download(student="maya  okafor"), "Maya Okafor", "Maya Okafor"),
        ("a.html", download(student="Maya"), "Maya Okafor\nMaya Lin", "Maya"),
        ("a.html", download(), None, ""),
        ("Maya Okafor_41_assignsubmission_file_/a.html", download(student="M"), None, "Maya Okafor"),
        ("Maya Okafor_41_assignsubmission_file_a.txt", TALK, None, "Maya Okafor"),
        ("Maya Okafor_41_assignsubmission_file/a.txt", TALK.replace("Helper", "Ben"), None, ""),
        ("Participant_41_assignsubmission_file/a.txt", TALK, None, ""),
        ("okaformaya_LATE_123_456789_a.txt", TALK, "Maya Okafor\nBen Ruiz", "Maya Okafor"),
        ("okaformaya_123_456789_a.html", download(student="Maya Okafor"), None, "Maya Okafor"),
        ("session_20260304_101500_a.txt", TALK, None, ""),
        ("Ruiz, Ben/week 1.txt", TALK, "Maya Okafor\nBen Ruiz", "Ben Ruiz"),
        ("Ben Ruiz and Maya Okafor.txt", TALK, "Maya Okafor\nBen Ruiz", ""),
        ("a.csv", "student,speaker,text\nBen Ruiz,helper,Hm.", None, "Ben Ruiz"),
    ],
    ids=range(13),
)
def test_the_student(write, file, text, roster, student):
    assert code(write(file, text), roster=roster and write("roster.txt", roster)).summaries[0].student == student


@pytest.mark.parametrize(
    ("file", "text", "date"),
    [
        ("2026-01-01.html", download(date="2026-12-30T14:05:09+00:00"), "2026-12-30T14:05:09+00:00"),
        ("a.html", download(date=["soon"]), ""),
        ("a.csv", "date,speaker,text\n2026-03-04 00:00:00,helper,Hm.\n,helper,Hm.", "2026-03-04"),
        ("a.csv", "date,speaker,text\n03/04/2026,helper,Hm.", ""),
        ("2026-01-01/talk-2026-03-04.txt", TALK, "2026-03-04"),
        ("2026-03-04/ana/a.txt", TALK, "2026-03-04"),
        ("2026-01-05 to 2026-03-27/a.txt", TALK, ""),
        ("2026-13-45.txt", TALK, ""),
    ],
    ids=range(8),
)
def test_the_date(write, file, text, date):
    assert code(write(file, text)).summaries[0].date == date


def test_a_students_conversations_are_in_date_order_and_the_undated_last(write):
    for name in ("week 10", "week 2"):
        code(write(f"okaformaya_1_2345_{name}.txt", TALK), out="out")
    for day, name in ((9, "Maya Okafor"), (2, "Okafor, Maya")):  # Each week's download takes the same file's name.
        code(write("a.html", download(student=name, date=f"2026-03-0{day}T10:00:00+00:00", case="Dog")), out="out")
    undated = [("no date", f"okaformaya_1_2345_week {week}.txt") for week in (2, 10)]
    assert students() == {"Maya Okafor": [("2 Mar 2026", "Dog"), ("9 Mar 2026", "Dog"), *undated]}


def test_a_download_collected_twice_counts_once(write):
    same = download(student="Ana", date="2026-03-02T10:00:00+00:00")
    assert "copies" in code([write("a.html", same), write("a (1).html", same)], out="out").notes[0]
    code(write("week-2/a.html", same), out="out")
    assert len(table()) == len(list(Path("out/pages").iterdir())) == 1


def test_a_date_that_a_spreadsheet_rewrote_comes_back(write):
    code(write("2026-03-04.txt", TALK), out="out")
    write("out/class.csv", Path("out/class.csv").read_text("utf-8").replace(",2026-03-04,", ",04/03/2026,"))
    code(write("b.txt", TALK), out="out")
    assert table()[0]["date"] == "2026-03-04"


def test_a_table_from_before_students_and_dates_is_accepted(write):
    figures = ("reflection_share", "reflection_share_without_other", "ratio", "kappa")
    header = "conversation,helper,file,helper_turns,reflection,question,input,other,"
    header += "".join(f"{name},{name}_low,{name}_high," for name in figures)
    header += "own_codes,reflection_sentences,question_sentences,input_sentences,other_sentences,notes,page"
    write("out/class.csv", f"\ufeff{header}\r\nold.txt,Ana,old.txt,4,1,1,1,1,{',' * 12}0,1,1,1,1,,pages/old.html\r\n")
    code(write("a.html", download(student="Ana", date="2026-03-02")), out="out")
    assert students() == {"Ana": [("2 Mar 2026", "a.html"), ("no date", "old.txt")]}


def test_the_class_page_in_a_browser_pools_all_but_retries(write):
    markup = "=<img src=x onerror=alert(1)>"
    write("in/1.html", download("So it hurts.", "Well done. What now?", student="Ana", date="2026-03-02"))
    write("in/2.html", download("So.", "So sad.", "Well done.", student="Ana", date="2026-03-02", retry=True))
    write("in/3.html", download("What now?", "You idiot.", student=markup, case=markup))
    overall = code("in", out="out").overall
    assert (overall.counts["reflection"], overall.sentence_details["affirmation"]) == (1, 1)
    assert (table()[2]["student"], table()[1]["retry"]) == (f"'{markup}", "yes")
    with chromium() as browser, watched(browser, width=360) as page:
        page.goto(Path("out/index.html").resolve().as_uri())
        assert page.locator("#glance tbody a").all_inner_texts() == ["Ana", markup]
        assert page.locator("#glance tbody td b").all_inner_texts()[:4] == ["1 : 0", "1", "1 : 0", "0"]
        assert page.locator("#glance tfoot td b").all_inner_texts() == ["2 : 0", "1", "1 : 1", "1"]
        assert f"to {overall.affirmation_share.high:.0%})" in page.locator("#glance tfoot td").nth(1).inner_text()
        assert "retry" in page.locator("#student-1 tbody tr").last.inner_text()
        assert page.locator("#student-1 figure").nth(1).locator(".hollow").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
