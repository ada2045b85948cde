"""`empathometer code` on audio and video. espeak-ng speaks, and all but the last two tests script Whisper."""

import csv
import io
import json
import os
import shutil
import subprocess
import wave
from functools import cache
from pathlib import Path

import av
import numpy as np
import pytest

from empathometer.errors import InputError
from empathometer.transcripts import code, files, recordings
from empathometer.transcripts.recordings import pitch, saved, sound, whisper

RATE = 22_050
LINES = [
    "I lost my job last month, and I have not told my family.",
    "What do you think would happen if you told them?",
    "My father would be angry with me. I worry about it every night.",
    "So you are afraid, and you feel alone with the problem.",
    "Yes. I think I could talk to my sister first.",
    "What would you like to say to your sister?",
]
TALK = "".join(f"Speaker {index % 2 + 1}: {line}\n" for index, line in enumerate(LINES))
CAPTIONS = "WEBVTT\n\n00:00.000 --> 00:01.000\n<v Client>My back.\n\n00:01.000 --> 00:02.000\n<v Helper>So it hurts.\n"


@cache
def spoken(text, voice):
    if not shutil.which("espeak-ng"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs a voice: put espeak-ng on PATH")
    made = subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "--stdout", text], capture_output=True, check=True)
    with wave.open(io.BytesIO(made.stdout)) as file:
        return np.frombuffer(file.readframes(60 * RATE), np.int16) / 2**15


def talk(voices=("en-us+f3", "en-us+m3"), gains=((1, 1), (1, 1)), lines=LINES):
    """Two speakers in turn, each with a gain in the left and the right channel."""
    turns = [np.pad(spoken(line, voices[index % 2]), (0, RATE // 2)) for index, line in enumerate(lines)]
    return np.concatenate([np.outer(turn, gains[index % 2]) for index, turn in enumerate(turns)])


def record(name, samples, codec="pcm_s16le"):
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, rate=48_000)
        frame = av.AudioFrame.from_ndarray((samples * 30_000).astype(np.int16).reshape(1, -1), "s16", "stereo")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return Path(name)


class ScriptedWhisper:
    def __init__(self):
        self.lines, self.language = list(LINES), "English"

    def languages(self, samples):
        return {self.language: 1.0}

    def words(self, samples):
        return self.lines.pop(0) if self.lines else "And more."


@pytest.fixture
def scripted(monkeypatch, scripted_assessor):
    model = ScriptedWhisper()
    monkeypatch.setattr(whisper, "load", lambda size: model)
    return model


def turns(coded):
    return "".join(f"{turn.speaker}: {turn.text}\n" for turn in coded.utterances)


def rows():
    with Path("runs/coded/class.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("suffix", saved.SUFFIXES)
def test_every_format_is_decoded(suffix):
    codecs = {".wav": "pcm_s16le", ".mp3": "mp3", ".flac": "flac", ".m4a": "aac", ".mp4": "aac", ".mov": "aac"}
    tone = np.outer(np.sin(np.arange(RATE) / 10), (0.5, 0))
    with sound.decoded(record(f"a{suffix}", tone, codecs.get(suffix, "libopus"))) as heard:
        left, right = heard.power().mean(axis=0)
    assert heard.frames == pytest.approx(100, abs=6) and left > 100 * right


def test_one_voice_on_two_channels_is_two_speakers_though_each_microphone_hears_both(scripted):
    coded = code(record("a.wav", talk(voices=["en-us+m3"] * 2, gains=((0.15, 0.7), (1, 0.2)))))
    assert turns(coded) == TALK and "The speakers were told apart by channel." in coded.summaries[0].notes


@pytest.mark.parametrize("gains", [(1, 1), (1, 0)])
def test_two_voices_on_one_channel(scripted, gains):
    coded = code(record("a.wav", talk(gains=[gains] * 2)))
    assert turns(coded) == TALK and "The speakers were told apart by voice." in coded.summaries[0].notes


def test_one_voice_gets_no_speakers_until_the_user_names_them(scripted):
    path, transcript = record("a.wav", talk(voices=["en-us+m3"] * 2)), Path("a.wav.transcript.txt")
    with pytest.raises(InputError, match=r"could not be told apart.*a\.wav\.transcript\.txt.*stereo channel"):
        code(path)
    assert "Speaker" not in transcript.read_text()
    transcript.write_text(transcript.read_text().replace("?: ", "Client: ", 1))
    with pytest.raises(InputError, match="from line 6"):
        code(path)
    transcript.write_text(transcript.read_text().replace("?: ", "Helper: "))
    assert code(path).summaries[0].helper == "Helper"


def test_voices_of_one_pitch_are_two_speakers_only_if_the_words_agree(scripted, monkeypatch):
    monkeypatch.setattr(pitch, "MIN_INTERVAL", 24)
    assert turns(code(record("a.wav", talk()))) == TALK
    with pytest.raises(InputError, match="could not be told apart"):
        code(record("b.wav", talk()))


def test_a_rerun_reads_the_corrected_transcript_and_counts_it_once(scripted, cli):
    path, transcript = record("a.wav", talk()), Path("a.wav.transcript.txt")
    assert cli("code", path)[0] == 0
    corrected = transcript.read_text().replace("sister", "brother")
    transcript.write_text(corrected)
    scripted.words = None
    for given in ([path], [transcript], [path, transcript], ["."]):
        status, out, _ = cli("code", *given, "--json")
        assert (status, len(rows()), transcript.read_text()) == (0, 1, corrected) and "brother" in out
    path.unlink()
    assert (cli("code", ".")[0], len(rows())) == (0, 1)
    path.write_text("Next week's recording.")
    assert "was made from another recording" in cli("code", path)[2]


def test_the_helper_is_stated_and_can_be_overruled(scripted, write, cli):
    path = write("a.mp3.transcript.txt", TALK)
    assert "Speaker 2 was taken as the helper: 3 of their 3" in " ".join(cli("code", path)[1].split())
    (summary,) = code(path, helper="Speaker 1").summaries
    assert summary.helper == "Speaker 1" and "taken as" not in str(summary.notes)
    roster = write("roster.csv", "name,file\nMaya Okafor,a.mp3\n")
    for named, helper in (([], "Speaker 2"), (["Speaker 1"], "Speaker 1")):
        (summary,) = code(path, roster=roster, helper=named).summaries
        assert (summary.helper, summary.student) == (helper, "Maya Okafor")


def test_an_unclear_helper_is_asked_for(scripted, write):
    path = write("a.mp3.transcript.txt", "Speaker 1: What do you think?\nSpeaker 2: What do you want?\n" * 3)
    with pytest.raises(InputError, match='add --helper "Speaker 1" or --helper "Speaker 2"'):
        code(path)


CLOUD = "GMT20260304-101500_Recording"


@pytest.mark.parametrize(
    ("kept", "others"),
    [
        ([f"{CLOUD}.transcript.vtt"], [f"{CLOUD}.m4a", f"{CLOUD}_640x360.mp4", f"{CLOUD}.cc.vtt"]),
        (["closed_caption.txt"], ["audio1234567.m4a", "video1234567.mp4"]),
        (["audio1234567.m4a"], ["video1234567.mp4", "Audio Record/audioMaya11234567.m4a"]),
        (["audio1234567.m4a", "audio7654321.m4a"], ["video1234567.mp4"]),
        (["ana.en.srt", "ben.mp4"], ["ana.mp4"]),
        (["ana.mp4"], ["ana.m4a", "ana.vtt", "ana.mp4.transcript.txt"]),
        (["ana.srt", "ana.vtt", "week/ana.mp3"], []),
    ],
)
def test_a_meeting_is_read_once(write, kept, others):
    for name in (*kept, *others):
        write(f"class/{name}", "")
    found = files.find([Path("class")], None)
    assert (list(found.files), bool(found.notes)) == (kept, bool(others))


def test_without_the_extra_the_rest_are_coded(scripted, monkeypatch, write, cli):
    monkeypatch.setattr(recordings, "PACKAGES", ["not_installed"])
    status, _, err = cli("code", write("a.mp3", ""), write("b.vtt", CAPTIONS), write("c.mp3.transcript.txt", TALK))
    assert status == 1 and err.count("Not coded") == 1 and 'pip install ".[audio]"' in err


def test_what_cannot_be_transcribed_says_why_and_leaves_no_transcript(scripted, monkeypatch, write):
    with av.open("mute.mp4", "w") as container:
        stream = container.add_stream("mpeg4", rate=1)
        container.mux([*stream.encode(av.VideoFrame(640, 480, "yuv420p")), *stream.encode(None)])
    Path("cut.m4a").write_bytes(record("cut.m4a", talk()[:RATE], "aac").read_bytes()[:2000])
    scripted.language = "French"
    for path, message in {
        record("silent.wav", np.zeros((RATE, 2))): "holds no speech",
        record("hiss.wav", np.random.default_rng(0).normal(0, 0.1, (RATE, 2))): "holds no speech",
        "mute.mp4": "has no sound track",
        "cut.m4a": "is damaged",
        write("text.mp3", TALK): "is damaged",
        write("empty.wav", ""): "is damaged",
        "gone.wav": "Cannot read gone.wav",
        record("french.wav", talk()): "sounds like French",
    }.items():
        with pytest.raises(InputError, match=message):
            code(path)
    monkeypatch.setattr(sound, "MAX_HOURS", 0.001)
    with pytest.raises(InputError, match="longer than the limit"):
        code("french.wav")
    with pytest.raises(InputError, match="Choose from: tiny"):
        code("french.wav", whisper="huge")
    assert not list(Path().glob("*.txt"))


def test_the_real_whisper_refuses_another_language():
    lines = ["Bonjour, je voudrais vous parler de ma famille, parce que je ne dors plus la nuit."]
    with pytest.raises(InputError, match="only English can be coded"):
        code(record("a.wav", talk(voices=["fr"], lines=lines)), whisper="tiny")


def test_two_voices_go_through_the_real_whisper_to_a_page(cli):
    status, out, err = cli("code", record("role-play.mp3", talk(), "mp3"), "--whisper", "tiny", "--json")
    assert status == 0, err
    said = json.loads(out)["utterances"]
    assert [turn["speaker"] for turn in said] == ["Speaker 1", "Speaker 2"] * 3
    for turn, word in zip(said, ["job", "happen", "night", "afraid", "sister", "say"], strict=True):
        assert word in turn["text"] and bool(turn["code"]) == (turn["speaker"] == "Speaker 2")
    page = Path(err.split("Page: ")[1].splitlines()[0]).read_text("utf-8")
    assert "Speaker 2 was taken as the helper" in page and "every night" in page
