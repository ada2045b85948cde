"""`empathometer code` on a class's folder, and what it writes."""

import csv
import json
from pathlib import Path

import pytest
from browser import chromium, watched

from empathometer import assessor
from empathometer.transcripts import code

TALK = "Client: My back.\nHelper: So it hurts.\nClient: Yes.\nHelper: What helps?\n"
OUT = Path("runs/coded")


def table():
    with (OUT / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_real_assessor_on_the_example(data, cli):
    status, out, _ = cli("code", Path(__file__).parents[2] / "examples/transcript.csv", "--json")
    codes = [turn["code"] for turn in json.loads(out)["utterances"]]
    assert (status, codes[1::2], codes[2:6:2]) == (0, [None] * 4, ["question", "reflection"])


def test_json_is_alone_on_standard_output(scripted_assessor, write, cli):
    status, out, err = cli("code", write("a.txt", TALK), "--json")
    whole = json.loads(out)
    assert (status, whole["format"], whole["failures"]) == (0, 1, [])
    assert [[turn[key] for key in ("conversation", "speaker", "text", "code")] for turn in whole["utterances"][:2]] == [
        ["a.txt", "Client", "My back.", None],
        ["a.txt", "Helper", "So it hurts.", "reflection"],
    ]
    assert whole["summaries"][0]["ratio"]["value"] == 1
    assert Path(err.split("Page: ")[1].splitlines()[0]).is_file()


def test_a_bad_file_is_listed_and_the_rest_go_on(scripted_assessor, write, cli):
    for name in ("ana.txt", "ben/ana.txt", ".hidden.txt", ".git/a.txt", "~$ana.docx", "photo.jpg", "scan.pdf"):
        write(f"class/{name}", TALK)
    status, out, err = cli("code", "class", "class/ana.txt", "gone.txt")
    assert status == 1
    assert [row["conversation"] for row in table()] == ["ana.txt", "ben/ana.txt", "scan.pdf", "gone.txt"]
    assert [row["ratio"] for row in table()] == ["1.0", "1.0", "", ""]
    assert [line.split(": ")[0] for line in err.splitlines()] == ["Not coded"] * 2
    for expected in (
        "All 2 together",
        "High-quality counsellors",
        "Low-quality",
        "'photo.jpg'",
        assessor.CODING_ACCURACY,
    ):
        assert expected in " ".join(out.split())


@pytest.mark.parametrize("path", ["empty", "a.txt", "gone"])
def test_nothing_readable_is_bad_input_and_loads_no_assessor(monkeypatch, write, cli, path):
    monkeypatch.delattr(assessor, "load")
    write("a.txt", "Ana: Hi.\nBen: Hi.")
    Path("empty").mkdir()
    status, out, err = cli("code", path)
    assert (status, out, err.count("\n"), OUT.exists()) == (2, "", 1, False)
    assert path in err


def test_its_own_outputs_are_not_read_back(scripted_assessor, write, cli):
    write("a.txt", TALK)
    first = cli("code", ".", "-o", ".", "--json")
    write("codes.json", first[1])
    assert cli("code", ".", "-o", ".", "--json") == first
    assert first[0] == 0


@pytest.mark.parametrize("name", ["class.csv", "index.html"])
def test_it_never_writes_over_an_input(scripted_assessor, write, cli, name):
    path = write(name, "speaker,text\nhelper,Hm.")
    status, _, err = cli("code", path, "-o", ".")
    assert (status, path.read_text()) == (2, "speaker,text\nhelper,Hm.")
    assert "would be lost" in err


def test_a_column_that_a_teacher_added_is_kept(scripted_assessor, write, cli):
    cli("code", write("a.txt", TALK))
    write(OUT / "class.csv", (OUT / "class.csv").read_text("utf-8").replace(",file_key\n", ",file_key,mark\n"))
    assert cli("code", "a.txt")[0] == 2
    assert "mark" in table()[0]


def test_pages_neither_collide_nor_escape(scripted_assessor, write, cli):
    ids = ["../../up", "/root", "a b", "a-b", "A B", "CON", "会話", "对话", "x" * 300, "x" * 301, "=1+1"]
    path = write("a.csv", "conversation,speaker,text\n" + "".join(f"{id},helper,Hm.\n" for id in ids))
    assert cli("code", path)[0] == 0
    assert {page.parent for page in Path().rglob("*.html")} == {OUT, OUT / "pages"}
    assert len({row["page"].casefold() for row in table() if (OUT / row["page"]).is_file()}) == len(ids)
    assert table()[-1]["conversation"] == "'=1+1"
    assert "Hm." not in (OUT / "class.csv").read_text("utf-8")


def test_files_of_one_name_stay_apart(scripted_assessor, write):
    coded = code([write("ana/talk.txt", TALK), write("ben/talk.txt", TALK)])
    assert list(coded.to_frame()["conversation"]) == ["ana/talk.txt", "ben/talk.txt"]
    assert not OUT.exists()


def test_a_name_cannot_drive_the_terminal(scripted_assessor, write, cli):
    _, out, _ = cli("code", write("a.csv", "conversation,speaker,text\n\x1b[2J[bold],helper,Hm."))
    assert "\x1b" not in out
    assert "[2J[bold]" in out


def test_the_pages_in_a_browser(scripted_assessor, write, cli):
    markup = "<img src=x onerror=alert(1)>"
    write("class/a.csv", f"speaker,text,code\n{markup},{markup},\nhelper,So it hurts. What helps?,question")
    write("class/b.txt", TALK)
    cli("code", "class")
    with chromium() as browser, watched(browser, width=360) as page:
        page.goto((OUT / "index.html").resolve().as_uri())
        page.get_by_role("link", name="a.csv").first.click()
        assert page.locator("#turn-1 .said").inner_text() == markup
        assert page.locator("#turn-2 :checked").all_text_contents() == ["reflection", "reflection", "question: open"]
        assert "your code: question (differs)" in page.locator("#turn-2").inner_text()
        dots = page.locator(".beside").first.locator("circle")
        track = page.locator(".strip").first.bounding_box()["width"]
        places = dots.evaluate_all("dots => dots.map(dot => dot.cx.baseVal.value)")
        assert [place / track for place in places] == pytest.approx([1, 0.417, 0], abs=0.01)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
