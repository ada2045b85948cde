"""Every kind of file gives the same turns as a clean one, or a message that names the cause."""

import json
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.oxml import OxmlElement

from empathometer.errors import InputError
from empathometer.transcripts import code, readers

pytestmark = pytest.mark.usefixtures("scripted_assessor")
EXAMPLES = Path(__file__).parents[2] / "examples"
A, B, C, D = "What brings you here?", "Work, mostly. It starts at 6:30.", "So you are tired.", "Yes, I am."
TALK = [("Maya Okafor", A), ("Renée", B), ("Maya Okafor", C), ("Renée", D)]
ROLES = [("assistant", A), ("user", B), ("assistant", C), ("user", D)]


def turns(path, **options):
    return [(turn.speaker, " ".join(turn.text.split())) for turn in code(path, **options).utterances]


def each(form, talk=TALK):
    return "".join(form.format(who=who, text=text, n=n) for n, (who, text) in enumerate(talk, start=1))


def test_the_examples_agree():
    assert [text for _, text in turns(EXAMPLES / "transcript.txt")] == [
        t for _, t in turns(EXAMPLES / "transcript.csv")
    ]
    assert len(turns(EXAMPLES / "transcript.csv")) == 8


@pytest.mark.parametrize(
    "form",
    [
        "{who}: {text}\r\n",
        "{who}:{text}\n\n",
        "\x1b[32m{who}:\x1b[0m\xa0{text}\n",
        "{who} : {text}\r",
        "{who}:\n{text}\n\n",
        "  {who}:\t{text}\n",
        "**{who}:** {text}\n",
        "**{who}**: {text}\n---\n",
        "{n}. {who}: {text}\n",
        "{n}\t{who}: {text}\n",
        "[00:0{n}:15] {who}: {text}\n",
        "00:0{n} {who}: {text}\n",
        "00:00:0{n}\n{who}: {text}\n",
        "{who} (00:0{n}):\n{text}\n",
        "{who} [0:0{n}:15]: {text}\n",
        "{who}: [00:0{n}] {text}\n",
        "[03/03/2026, 10:0{n}:11] {who}: {text}\n",
        "3/3/26, 10:0{n} PM - {who}: {text}\n",
        "{who}   0:0{n}\n{text}\n\n",
        "{who} 1:02:0{n}\n{text}\n",
        "{who}   0:0{n} {text}\n",
        "00:00:0{n} {who}\n{text}\n",
        "0:0:{n}.100 --> 0:0:{n}.900\n{who}\n{text}\n",
        "[{who}] 10:02:1{n}\n{text}\n\n",
        "{who}\t{text}\n",
        "{who} – {text}\n",
    ],
)
@pytest.mark.parametrize("title", ["", "Practice interview: week 2\nDate: 3 March\nTime: 10:30\n\n"])
def test_ways_to_open_a_turn(write, form, title):
    assert turns(write("a.txt", title + each(form)), helper="Maya") == TALK


def test_a_role_alone_on_its_line(write):
    assert turns(write("a.txt", each("{who}\n{text}\n\n", ROLES))) == ROLES


def test_colons_inside_speech_stay_speech(write):
    speech = (
        "Try this.\nHere is the thing: rest.\nTip: sleep.\nTip: walk.\nSleep: eight hours.\nSee https://example.org"
    )
    coded = code(write("a.txt", f"Client: I said: no.\nCounsellor: {speech}\nat 10:30\nClient: Fine."))
    assert [turn.text for turn in coded.utterances] == ["I said: no.", f"{speech}\nat 10:30", "Fine."]
    assert "Read as speech, not as a speaker: 'Sleep'." in coded.summaries[0].notes


def test_the_cast_is_not_speech_but_a_greeting_is(write):
    talk = "Counsellor: Hello Renée\nClient: Hi\nCounsellor: So you came."
    coded = code(write("a.txt", f"Counsellor: Maya Okafor\nClient: Renée\nDate: 3 March\n\n{talk}"))
    assert [turn.text for turn in coded.utterances] == ["Hello Renée", "Hi", "So you came."]
    assert "'Counsellor: Maya Okafor'" in coded.summaries[0].notes[0]


@pytest.mark.parametrize("slip", ["Client; ", "Client - ", "Client\t", "Client\n", "CLIENT: "])
def test_a_slip_in_one_label_does_not_lose_a_turn(write, slip):
    coded = code(write("a.txt", f"Model: gpt-4o\nHelper: {A}\nClient: {B}\nHelper: {C}\n{slip}{D}\nClient: Hm."))
    assert [turn.text for turn in coded.utterances] == [A, B, C, D, "Hm."]


def test_two_turns_on_a_line_are_pointed_out(write):
    (summary,) = code(write("a.txt", f"Client: {B}\nHelper: {C} Client: {D}")).summaries
    assert "only a line's start can open a turn: 'Client:'" in summary.notes[0]


def test_a_programs_label_is_a_speaker_even_once(write):
    talk = [*TALK, ("Sam Lee", "Time is up."), ("Renée", "Maybe Friday 10:30"), ("Jo Park", "I [inaudible 0:09]")]
    assert turns(write("a.txt", "March 3, 10:00\n" + each("{who}   0:0{n}\n{text}\n", talk)), helper="Maya") == talk


def test_numbered_initials(write):
    coded = code(write("a.txt", f"T1: {A}\nC1: {B}\nT2: {C}\nC2: {D}"), helper="T")
    assert [turn.code for turn in coded.utterances] == ["question", None, "reflection", None]


def test_a_misspelt_speaker_is_refused(write):
    with pytest.raises(InputError, match=r"a.txt, line 4: 'Cleint' speaks only once. If that is 'Client'"):
        code(write("a.txt", f"Counsellor: {A}\nClient: {B}\nCounsellor: {C}\nCleint: {D}"))


@pytest.mark.parametrize(
    ("name", "header", "form"),
    [
        ("a.csv", "speaker,text\n", '{who},"{text}"\n'),
        ("a.CSV", "\ufeffWeek 2\r\n\r\nName;Utterance\r\n", "{who};{text}\r\n;\r\n"),
        ("a.tsv", "Time\tSpeaker Name\tMessage\n", "0:0{n}\t{who}\t{text}\n"),
        ("a.txt", "Speaker\tText\n", "{who}\t{text}\n"),
        ("a.jsonl", "", '{{"Speaker": "{who}", "Text": "{text}"}}\r'),
    ],
)
def test_tables(write, name, header, form):
    assert turns(write(name, header + each(form)), helper="Maya") == TALK


def test_interleaved_conversations_keep_the_files_order_and_their_own_context(write, scripted_assessor):
    rows = "7,client,One.\n8,client,Two.\n7,helper,So one.\n8,helper,So two.\n,helper,What else?\n"
    coded = code(write("a.csv", "Session ID,speaker,text\n" + rows))
    assert [turn.conversation for turn in coded.utterances] == ["7", "8", "7", "8", "8"]
    assert set(scripted_assessor.asked) == {("One.", "So one."), ("Two.", "So two."), ("Two.", "What else?")}


def test_students_with_the_same_session_number_stay_apart(write):
    coded = code(write("a.csv", "student,session,speaker,text\nAna,1,helper,Hm.\n,2,helper,Hm.\nBen,1,helper,Hm."))
    assert [summary.conversation for summary in coded.summaries] == ["Ana 1", "Ana 2", "Ben 1"]


def test_every_sheet_of_a_workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for name in ("Ana", "Ben"):
        sheet = book.create_sheet(name)
        for row in [("Role", "Text"), *ROLES]:
            sheet.append(row)
    book.save("a.xlsx")
    assert [turn.conversation for turn in code("a.xlsx").utterances] == ["Ana"] * 4 + ["Ben"] * 4


@pytest.mark.parametrize("name", ["simple", "full"])
def test_annomi_gives_its_published_counts(data, name):
    (path,) = data.glob(f"uccollab/AnnoMI/*/AnnoMI-{name}.csv")
    conversations = readers.read(path, lambda label: False)
    said = [turn for conversation in conversations for turn in conversation.turns]
    assert (len(conversations), len(said), sum(turn.speaker == "therapist" for turn in said)) == (133, 9699, 4882)
    assert "trained" in conversations[0].notes[0]


def document(*blocks):
    made = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            made.add_paragraph(block)
        else:
            for row, cells in zip(made.add_table(len(block), len(block[0])).rows, block, strict=True):
                for cell, text in zip(row.cells, cells, strict=True):
                    cell.text = text
    made.save("a.docx")
    return made


@pytest.mark.parametrize(
    "blocks",
    [
        ["Week 2", *(f"{who}:\t{text}" for who, text in TALK)],
        [[("Student", "Maya Okafor")], [("Speaker", "Text"), *TALK[:2]], "Page 2", TALK[2:]],
        [[("Date", "3 March"), ("Maya Okafor", "Student")], [(f"0:0{n}", *turn) for n, turn in enumerate(TALK)]],
        [
            *("Practice-20260303-Meeting Recording", "March 3, 2026, 10:00AM", "12m 4s"),
            *("\nMaya Okafor started transcription", f"\nMaya Okafor   0:03\n{A}", "\nRenée   0:09\nWork, mostly."),
            *("\nRenée   0:12\nIt starts at 6:30.", f"\nMaya Okafor   0:20\n{C}", f"\nRenée   0:31\n{D}"),
            "\nMaya Okafor stopped transcription",
        ],
    ],
    ids=["paragraphs", "table with a header", "table without", "teams"],
)
def test_word(blocks):
    document(*blocks)
    assert turns("a.docx", helper="Maya") == TALK


def test_word_is_read_with_its_tracked_changes_accepted():
    made = document("Client: Hm.", "Counsellor: So you ")
    for text, change in (("are tired.", "w:ins"), ("were moved.", "w:moveFrom")):
        paragraph, tracked = made.paragraphs[-1], OxmlElement(change)
        tracked.append(paragraph.add_run(text).element)
        paragraph._p.append(tracked)
    made.save("a.docx")
    assert turns("a.docx")[-1] == ("Counsellor", C)


MESSAGES = [{"role": who, "content": text} for who, text in ROLES]
PARTS = [{"type": "thinking", "text": "Hidden."}, {"type": "text", "text": A}, {"type": "image_url", "image_url": {}}]


@pytest.mark.parametrize(
    "chat",
    [
        MESSAGES,
        {"model": "x", "messages": [{"role": "system", "content": "Be kind."}, *MESSAGES]},
        [{"role": "assistant", "name": "a", "content": PARTS}, *MESSAGES[1:]],
        [*MESSAGES, {"role": "assistant", "content": None, "tool_calls": []}, {"role": "tool", "content": "4"}],
        {"conversations": [{"from": who, "value": text} for who, text in ROLES]},
        {"contents": [{"role": who, "parts": [{"text": text}]} for who, text in ROLES]},
    ],
)
def test_chats(write, chat):
    assert turns(write("a.json", chat)) == ROLES


def test_several_chats_in_a_file(write):
    lines = write("a.jsonl", "\n".join(json.dumps({"id": id, "messages": MESSAGES}) for id in "xy"))
    assert [turn.conversation for turn in code(lines).utterances] == ["x"] * 4 + ["y"] * 4
    assert [summary.conversation for summary in code(write("a.json", [MESSAGES, MESSAGES])).summaries] == ["1", "2"]


def test_half_an_emoji_does_not_stop_the_pages(write):
    assert turns(write("a.json", [{"role": "helper", "content": "Hi \ud83d"}]), out="out") == [("helper", "Hi ?")]


def debrief(**fields):
    payload = json.dumps(fields).replace("<", "\\u003c")
    return f'<p>Helper: no</p><script type="application/json" id="empathometer-transcript">{payload}</script>'


def test_a_practice_debrief(write):
    talk = [("client", "I </script> &amp; you"), ("helper", C)]
    page = debrief(format=1, case="x", messages=[{"role": who, "content": text} for who, text in talk])
    assert turns(write("a.html", page)) == talk


CUES = [*TALK[:1], ("Renée", "Work, mostly."), ("Renée", "It starts\nat 6:30."), *TALK[2:]]


@pytest.mark.parametrize(
    ("name", "header", "form"),
    [
        ("a.vtt", "WEBVTT\n\nNOTE by: x\n\n", "ab/{n}-0\n00:00:0{n}.000 --> 00:00:0{n}.900\n<v {who}>{text}</v>\n\n"),
        (
            "a.vtt",
            "\ufeffWEBVTT\r\n\r\n",
            "00:0{n}.000 --> 00:0{n}.900 align:start\r\n<v.loud\xa0{who}><i>{text}\r\n\r\n",
        ),
        ("a.vtt", "WEBVTT\n\n", "{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{who}: {text}\n\n"),
        ("a.srt", "\n", "{n}\r\n00:00:0{n},000 --> 00:00:0{n},900\r\n- {who}: <b>{text}</b>\r\n \r\n"),
        ("a.srt", "", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n[{who}] {text}\n\n"),
    ],
)
def test_cues_are_joined_into_turns(write, name, header, form):
    assert turns(write(name, header + each(form, CUES)), helper="Maya") == TALK


def test_two_voices_in_a_cue_and_none_in_the_next(write):
    cues = "00:01.000 --> 00:02.000\n<v Client>Me &amp; you.\n<v Helper>So you\n\n00:02.000 --> 00:03.000\nare tired.\n"
    assert turns(write("a.vtt", f"WEBVTT\n\n{cues}")) == [("Client", "Me & you."), ("Helper", C)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "is empty"),
        ("a.txt", "Just an essay.\nIt has no speakers.", "names no speakers"),
        ("a.txt", "Helper: " + "word " * 20_001, "over the limit of 100,000 characters"),
        ("a.csv", "speaker,words\nhelper,Hi", "no column 'text'"),
        ("a.csv", "speaker,text\nhelper,Hi\n,Lost", "row 3: 'speaker' is empty"),
        ("a.csv", "session,speaker,text\n,helper,Hi\n1,client,Hi", "row 2: 'session' is empty"),
        ("a.csv", "speaker,text\nhelper,", "holds no speech"),
        ("a.docx", "text", "not a Word document"),
        ("a.xlsx", "text", "not an Excel workbook"),
        ("a.pdf", "text", r"\.pdf files cannot be read"),
        ("a.json", "[\n{", "line 2: this is not JSON"),
        ("a.jsonl", '{"role": "user", "content": "Hi"}\n\n{', "line 3: this is not JSON"),
        ("a.json", "[" * 100_000, "cannot be read as JSON"),
        ("a.json", {"a": 1}, "holds no messages"),
        ("a.json", [MESSAGES[0], 4], "message 2: it has no 'role'"),
        ("a.json", [{"role": "user", "body": "Hi"}], "message 1: it has no 'content'"),
        ("a.html", "<p>Helper: Hi</p>", "not a debrief"),
        ("a.html", debrief(format=2), "Upgrade"),
        ("a.vtt", "Helper: Hi", "must start with the line WEBVTT"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nHello there.", "names no speakers"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nHelper: Hi\n\n00:02 --> x\nClient: Lost", "1 cue"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_names_its_cause(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        code(write(name, content))
