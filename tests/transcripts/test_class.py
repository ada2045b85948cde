"""A class's folder grows file by file, and its table and pages agree."""

import csv
import re
from pathlib import Path

import pytest

from empathometer.errors import InputError
from empathometer.transcripts import code

pytestmark = pytest.mark.usefixtures("scripted_assessor")
TALK = "Client: My back.\nHelper: So it hurts.\nClient: Yes.\nHelper: What helps?\nClient: Rest.\nHelper: Hm.\n"


def table(folder="out"):
    with Path(folder, "class.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def index(folder="out"):
    return Path(folder, "index.html").read_text("utf-8")


def test_a_share_has_one_name_in_the_table_and_on_the_class_page(write):
    code(write("a.txt", TALK), out="out")
    rows = index().split('<table class="class">')[1].split("</tr>")
    header, cells = (re.findall(r"<t[hd]\b[^>]*>([^<]*)", row) for row in rows[:2])
    shown, (row,) = dict(zip(header, cells, strict=False)), table()
    assert (row["reflection_share"], shown["Reflection share"][:4]) == ("0.333", "0.33")
    assert (row["reflection_share_without_other"], shown["Reflection share without “other”"][:4]) == ("0.5", "0.50")


def test_a_late_file_joins_the_class(write):
    own = write("=a.csv", "speaker,text,code\nhelper,So it hurts.,q\nhelper,What now?,r")
    files = [own, write("b.txt", TALK), write("c.txt", TALK + "Client: Oh.\nHelper: So you idiot.")]
    code(files, out="at-once")
    code(files[:2], out="out")
    assert "also holds 2 conversation(s)" in code(files[2], out="out").notes[0]
    assert table() == table("at-once")
    assert table()[0]["kappa"] == "-1.0"
    assert re.findall("(?s)<table.*?</table>", index())[:3] == re.findall("(?s)<table.*?</table>", index("at-once"))[:3]


def test_a_file_coded_again_replaces_its_own_rows_in_their_place(write):
    write("a.csv", "conversation,speaker,text\n1,helper,Hm.\n2,helper,Hm.")
    code(["a.csv", write("b.txt", TALK), write("c.txt", "Ana: Hi.\nBen: Hi."), "mistyped.txt"], out="out")
    code(write("a.csv", "conversation,speaker,text\n1,helper,So it hurts.").resolve(), out="out")
    assert [(Path(row["file"]).name, row["reflection"]) for row in table()] == [
        ("a.csv", "1"),
        ("b.txt", "1"),
        ("c.txt", ""),
    ]
    code("c.txt", helper="Ana", out="out")
    assert [row["helper"] for row in table()] == ["helper", "Helper", "Ana"]


def test_files_of_one_name_from_two_working_folders_both_stay(write, monkeypatch, tmp_path):
    for student in ("ana", "ben"):
        monkeypatch.chdir(write(tmp_path / student / "talk.txt", TALK).parent)
        code("talk.txt", out=tmp_path / "out")
    assert len(table(tmp_path / "out")) == 2


def test_rows_from_another_assessor_are_kept_but_not_pooled(write):
    header = "conversation,helper,file,helper_turns,reflection,question,input,other,page"
    write("out/class.csv", f"{header}\nold.txt,Ana,old.txt,4,1,1,1,1,javascript:alert(1)\n")
    code([write("a.txt", TALK), write("b.txt", TALK)], out="out")
    assert [row["conversation"] for row in table()] == ["old.txt", "a.txt", "b.txt"]
    assert "All 2 together" in index()
    assert "Another version of the assessor" in index()
    assert "javascript" not in index()


@pytest.mark.parametrize(("old", "new"), [(",3,1,1,", ",3,good,1,"), (r"(f\w{12})$", r"\1,B+")])
def test_a_table_with_a_teachers_marks_is_not_written_over(write, old, new):
    code(write("a.txt", TALK), out="out")
    marked = re.sub(old, new, Path("out/class.csv").read_text("utf-8"))
    path = write("out/class.csv", marked)
    with pytest.raises(InputError, match="would be lost"):
        code(write("b.txt", TALK), out="out")
    assert path.read_text("utf-8") == marked


@pytest.mark.parametrize(
    ("file", "text", "roster"),
    [
        ("a.txt", TALK, "name,file\nMaya Okafor,a.txt"),
        ("a.txt", TALK.replace("Helper", "Maya"), "name\nMaya Okafor\nBen Ruiz"),
        ("Maya Okafor_41_assignsubmission_file/session.txt", TALK, None),
        ("a.txt", f"Student: Maya Okafor\n\n{TALK}", None),
    ],
)
def test_a_students_page_has_their_name(write, file, text, roster):
    code(write(file, text), roster=roster and write("roster.csv", roster), out="out")
    assert "Maya Okafor" in Path("out", table()[0]["page"]).read_text("utf-8").split("<main>")[1].split("<h2>")[0]
    assert table()[0]["student"] == ("Maya Okafor" if roster or "assignsubmission" in file else "")
