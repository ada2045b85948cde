"""What programs export, and scripts that shorten their labels."""

from pathlib import Path

import pytest

from empathometer.errors import InputError
from empathometer.transcripts import code

pytestmark = pytest.mark.usefixtures("scripted_assessor")
EXPORTS = Path(__file__).parent / "exports"
A, B, C, D = "What brings you in?", "I sleep badly.", "You are worn out.", "Yes, most nights."


def turns(path, **options):
    return [(turn.speaker, " ".join(turn.text.split())) for turn in code(path, **options).utterances]


def each(form, talk):
    return "".join(form.format(who=who, text=text, n=n) for n, (who, text) in enumerate(talk, start=1))


@pytest.mark.parametrize(
    ("name", "helper", "speakers", "count", "coded", "last"),
    [
        ("zoom-lowercase-name.txt", (), 3, 7, 3, "Yes."),
        ("zoom-device-name.txt", (), 3, 6, 3, "It has been months."),
        ("zoom-dial-in.vtt", (), 2, 4, 2, "Will it ever stop?"),
        ("zoom-surname.vtt", "Maya", 2, 6, 3, "Calmer, I guess."),
        ("whatsapp-number.txt", (), 2, 6, 3, "Months."),
        ("whatsapp-dotted.txt", (), 2, 6, 3, "Months."),
        ("whatsapp-system.txt", (), 2, 4, 2, "Yes."),
        ("otter-footer.txt", "Speaker 1", 2, 3, 2, C),
        ("whisperx.json", "SPEAKER_00", 2, 3, 2, C),
        ("chatgpt-export.json", (), 2, 2, 1, C),
    ],
)
def test_saved_files(name, helper, speakers, count, coded, last):
    said = code(EXPORTS / name, helper=helper).utterances
    assert (len({turn.speaker for turn in said}), len(said), said[-1].text) == (speakers, count, last)
    assert sum(bool(turn.code) for turn in said) == coded


@pytest.mark.parametrize(
    ("name", "form", "end"),
    [
        ("a.txt", "[{who}] 10:00:0{n}\r\n{text}\r\n\r\n", ""),
        ("a.txt", "{who}   0:0{n}\n{text}\n\n", ""),
        ("a.txt", "{who}  0:0{n}  \n{text}\n\n", "Transcribed by https://otter.ai"),
        ("a.txt", "00:00:0{n} {who}\n{text}\n", ""),
        ("a.txt", "0:0:{n}.1 --> 0:0:{n}.9\n{who}\n{text}\n", ""),
        ("a.txt", "10:00:0{n} From {who} to Everyone:\n\t{text}\n", ""),
        ("a.txt", "00:00:0{n}\t{who}:\t{text}\n", ""),
        ("a.txt", "{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{who}: {text}\n\n", ""),
        (
            "a.txt",
            "{who}: {text}\n",
            "Transcription ended after 00:01:30\nThis editable transcript was computer generated.",
        ),
        ("a.txt", "3/4/25, 9:0{n}\u202fp.\xa0m. - {who}: {text}\n", ""),
        ("a.txt", "[04.03.25, 09:0{n}:11] \u202a{who}\u202c: {text}\n", ""),
        ("a.txt", "[4.3.2025 klo 9.0{n}.11] ~\u202f{who}: {text}\n", ""),
        ("a.srt", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{who}: {text}\n\n", ""),
    ],
)
@pytest.mark.parametrize("who", ["ana lopez", "Sam's iPhone 12", "+1 (555) 010-0199", "Ben Day", "🌻", "jo (she/they)"])
def test_a_label_that_a_program_wrote_is_a_speaker_even_once(write, name, form, end, who):
    talk = [("Counsellor", A), ("Client", B), ("Counsellor", C), (who, "Can you hear me?"), ("Client", D)]
    assert turns(write(name, each(form, talk) + end)) == talk


def test_a_cue_with_no_name_stays_speech_though_it_has_a_colon(write):
    cues = [f"Helper: {A}", f"Client: {B}", f"Helper: {C}", "Here is the thing: rest.", f"Client: {D}"]
    text = "WEBVTT\n\n" + each("00:0{n}.000 --> 00:0{n}.900\n{text}\n\n", [("", cue) for cue in cues])
    assert turns(write("a.vtt", text))[2] == ("Helper", f"{C} Here is the thing: rest.")


@pytest.mark.parametrize("gap", [" ", "  ", "   "])
@pytest.mark.parametrize(
    "speech", ["About 4:30", "About 4:30\nmost days.", "Roughly 4:30", "Early.\nRoughly 4:30\nmost days."]
)
def test_a_time_that_is_spoken_makes_no_speaker(write, gap, speech):
    talk = [("Maya", A), ("Ben", speech), ("Maya", C), ("Ben", speech), ("Maya", A)][: 5 if "About" in speech else 3]
    found = turns(write("a.txt", each("{who}" + gap + "0:0{n}\n{text}\n", talk)), helper="Maya")
    assert found == [(who, " ".join(text.split())) for who, text in talk]


def test_whatsapps_notices_are_not_speech(write):
    messages = [
        "Ana: \u200eMessages and calls are end-to-end encrypted.",
        f"Helper: {A} \u200e<This message was edited>",
        f"Ana: {B}\nMum: go to bed\nMum: now",
        "Helper: \u200eBild weggelassen",
        "Helper: You deleted this message",
        'Ana changed the group name to "Week 2: sleep"',
        f"Helper: IMG-20250304-WA0001.jpg (file attached)\n{C}",
        "Helper: Missed voice call",
    ]
    path = write("a.txt", each("[04/03/2025, 09:0{n}:00] {text}\n", [("", text) for text in messages]))
    assert turns(path) == [("Helper", A), ("Ana", f"{B} Mum: go to bed Mum: now"), ("Helper", C)]


@pytest.mark.parametrize("stamp", ["[04/03/2025, 09:01] ", "[00:00:01] "])
def test_a_script_with_times_on_some_turns_keeps_the_others(write, stamp):
    talk = [("Helper", A), ("Client", B), ("Helper", C), ("Client", D)]
    assert turns(write("a.txt", f"{stamp}Helper: {A}\nClient: {B}\n{stamp}Helper: {C}\nClient: {D}")) == talk


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "labels",
    [
        ("Therapist (T)", "Client (C)", "T", "C"),
        ("Maya (Counsellor)", "Ben (Client)", "Maya", "Ben"),
        ("Maya (Counsellor)", "Ben (Client)", "Counsellor", "Client"),
        ("Counsellor - Maya", "Ben", "Maya", "Ben"),
        ("Counsellor", "Ben", "Counsellor (softly)", "Ben (laughs)"),
    ],
)
@pytest.mark.parametrize("rounds", [1, 3])
def test_a_label_and_its_short_form_are_one_speaker(write, name, labels, rounds):
    talk = [*zip(labels[:2], (A, B), strict=True), *list(zip(labels[2:], (C, D), strict=True)) * rounds]
    text = each("{who}: {text}\n", talk) if name == "a.txt" else "speaker,text\n" + each('{who},"{text}"\n', talk)
    said = code(write(name, text)).utterances
    assert [(turn.speaker, turn.text) for turn in said] == [(labels[n % 2], text) for n, (_, text) in enumerate(talk)]
    assert [bool(turn.code) for turn in said] == [True, False] * (rounds + 1)


@pytest.mark.parametrize(
    ("labels", "helper"),
    [
        (("Therapist", "Client", "T", "C"), "T"),
        (("Maya Okafor", "Ben Day", "Maya", "Ben"), "Maya"),
        (("Maya Okafor", "Ben Day", "MO", "BD"), "MO"),
        (("Maya Okafor (Counsellor)", "Ben Day (Client)", "Maya", "Ben"), ()),
    ],
)
def test_a_typist_goes_on_with_a_first_name_or_initials(write, labels, helper):
    talk = zip([*labels, *labels[2:]], (A, B, C, D, C, D), strict=True)
    coded = code(write("a.txt", each("{who}: {text}\n", talk)), helper=helper)
    assert ([bool(turn.code) for turn in coded.utterances], coded.notes) == ([True, False] * 3, [])


@pytest.mark.parametrize("labels", [("Counsellor", "Client", "C"), ("Maya (counsellor)", "Maya (client)", "Maya")])
def test_a_short_form_of_two_speakers_is_refused(write, labels):
    with pytest.raises(InputError, match="could stand for any of"):
        code(write("a.txt", each("{who}: {text}\n", zip(labels, (A, B, C), strict=True))))


def test_a_list_in_a_reply_makes_no_speakers(write):
    reply = "Pick one.\nA: rest.\nB: walk.\nSleep Hygiene: dark.\nSleep: more.\nFood (Lunch): soup.\nFood: less."
    assert turns(write("a.txt", f"User: {B}\nAssistant: {reply}"))[1:] == [("Assistant", " ".join(reply.split()))]


def test_turns_that_begin_with_a_time_do_not_make_a_script_an_export(write):
    talk = [("Helper", A), ("Client", "4:30 is when I wake."), ("Helper", C), ("Client", "5:00 at best.")]
    assert turns(write("a.txt", each("{who}\t{text}\n", talk))) == talk


def test_a_retyped_name_in_an_export_opens_a_turn(write):
    text = f"Helper   0:01\n{A}\nAna   0:02\n{B}\nHelper 0:03\n{C}"
    assert turns(write("a.txt", text)) == [("Helper", A), ("Ana", B), ("Helper", C)]


@pytest.mark.parametrize("form", ["{who}: {text}\n", "[{who}] 10:00:0{n}\n{text}\n"])
def test_two_turns_are_enough(write, form):
    talk = [("Counsellor", A), ("sam's phone", B)]
    assert turns(write("a.txt", each(form, talk))) == talk


def test_only_a_last_line_is_a_credit(write):
    text = f"Client: A letter.\nTranscribed by my aunt.\nHelper: {C}\n\nTranscript generated by Acme"
    assert turns(write("a.txt", text)) == [("Client", "A letter. Transcribed by my aunt."), ("Helper", C)]


@pytest.mark.parametrize("who", ["Ben Day", "Page", "ana lopez", "+44 7700 900123"])
def test_a_typed_name_that_recurs_is_a_speaker(write, who):
    talk = [("Counsellor", A), ("Client", B), (who, B), ("Counsellor", C), (who, D)]
    assert turns(write("a.txt", each("{who}: {text}\n", talk))) == talk


def test_a_recognisers_segments_are_joined(write):
    pieces = [{"speaker": "S0", "text": " You are"}, {"text": " worn"}, {"speaker": "S0", "text": "out."}]
    coded = code(write("a.json", {"segments": [*pieces, {"speaker": "S1", "text": D}]}), helper="S0")
    assert [turn.text for turn in coded.utterances] == [C, D]
    assert "name no speaker (1)" in coded.summaries[0].notes[0]
    with pytest.raises(InputError, match=r"names no speakers.*--diarize"):
        code(write("a.json", {"segments": [{"start": 0, "text": A}]}))


def node(parent, role, *parts, kind="text", **fields):
    content = {"content_type": kind, "parts": parts}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **fields}}


def test_chatgpt_is_read_along_the_branch_that_was_shown(write):
    mapping = {
        "id-5": node("id-4", "assistant", f"{C} \ue200cite\ue202turn0search0\ue201"),
        "id-0": node(None, "user", "Be brief.", metadata={"is_visually_hidden_from_conversation": True}),
        "id-1": node("id-0", "user", {"content_type": "audio_transcription", "text": B}, kind="multimodal_text"),
        "retried": node("id-1", "assistant", "Try harder."),
        "id-2": node("id-1", "assistant", "They seem tired.", kind="thoughts"),
        "id-3": node("id-2", "assistant", "search(sleep)", recipient="web"),
        "id-4": node("id-3", "tool", "Results."),
    }
    chat = {"title": "Sleep", "current_node": "id-5", "mapping": mapping}
    assert turns(write("a.json", chat)) == turns(write("a.json", [chat])) == [("user", B), ("assistant", C)]
    for broken in ({"current_node": None}, {"mapping": mapping | {"id-0": {"parent": "id-5"}}}):
        with pytest.raises(InputError, match="the chat 'Sleep' do not link up"):
            code(write("a.json", [chat | broken]))


def test_claude_is_read_along_the_last_branch(write):
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": C}]
    messages = [
        {"uuid": "a-1", "parent_message_uuid": "0-0", "sender": "human", "text": B, "content": []},
        {"uuid": "a-2", "parent_message_uuid": "a-1", "sender": "assistant", "text": "Try harder."},
        {"uuid": "a-3", "parent_message_uuid": "a-1", "sender": "assistant", "text": f"Hm. {C}", "content": parts},
    ]
    assert turns(write("a.json", [{"name": "Sleep", "chat_messages": messages}])) == [("human", B), ("assistant", C)]
