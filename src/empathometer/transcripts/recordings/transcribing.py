"""Turn a recording into turns: find who speaks when, and then have Whisper write down each turn."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from empathometer.errors import InputError
from empathometer.report.terminal import safe
from empathometer.transcripts.conversation import Conversation, Turn, joined, quoted
from empathometer.transcripts.recordings import channels, pauses, pitch, roles, saved, voices, whisper
from empathometer.transcripts.recordings.pauses import Piece
from empathometer.transcripts.recordings.sound import FRAMES_A_SECOND, Floats, Sound, decoded

MAX_CLIP, MARGIN = 29 * FRAMES_A_SECOND, 7  # Frames. Whisper hears 30 seconds at once.
MAX_PAUSE, MAX_PAUSE_IF_UNKNOWN = 200, 40  # Frames, within a clip. A shorter one is seldom a change of speaker.
LANGUAGE_CLIPS, MIN_ENGLISH = 3, 0.2  # The limit is low, since an accent can pass for another language.


def transcribe(path: Path, size: str) -> Conversation:
    """Where the speakers cannot be told apart, every turn's is `saved.UNKNOWN`."""
    console = Console(stderr=True)
    hidden = not (console.is_terminal or console.is_jupyter)
    with Progress(console=console, transient=True, disable=hidden) as progress:
        task = progress.add_task(f"Transcribing {escape(safe(path.name))}", total=None)
        with decoded(path) as sound:
            pieces, by_channel = _pieces(path, sound)
            clips, model = _clips(pieces), whisper.load(size)
            longest = sorted(clips, key=lambda clip: -clip.frames)[:LANGUAGE_CLIPS]
            _check_english(path, [model.languages(_samples(sound, clip, by_channel)) for clip in longest])
            texts = [model.words(_samples(sound, clip, by_channel)) for clip in progress.track(clips, task_id=task)]
            certain = by_channel or pitch.differs(sound, pieces)
    spoken = [(clip, text) for clip, text in zip(clips, texts, strict=True) if any(map(str.isalnum, text))]
    if not spoken:
        raise _no_speech(path)
    first = spoken[0][0].speaker
    turns = joined([Turn(saved.SPEAKERS[clip.speaker != first], text) for clip, text in spoken])
    notes = [f"Transcribed by Whisper ({size}), which can mishear and drop words."]
    # One person can sound like two, as by turning from the microphone. So at a like pitch, the words must agree.
    if len(turns) < 2 or not (certain or roles.is_clear(turns)):
        return Conversation([Turn(saved.UNKNOWN, text) for _, text in spoken], notes=notes)
    notes.append(f"The speakers were told apart by {'channel' if by_channel else 'voice'}.")
    if doubtful := [text for clip, text in spoken if clip.doubtful]:
        notes.append(f"Check who said {quoted(doubtful)}.")
    return Conversation(turns, notes=notes)


def _pieces(path: Path, sound: Sound) -> tuple[list[Piece], bool]:
    """The speech, with its speakers if they can be told apart, and whether that was by channel."""
    power = sound.power()
    if pieces := channels.separate(power):
        return pieces, True
    levels = pauses.decibels(power.mean(axis=1))
    if not (pieces := pauses.pieces(levels, pauses.loud(levels))):
        raise _no_speech(path)
    return voices.separate(sound, pieces) or pieces, False


def _clips(pieces: Sequence[Piece]) -> list[Piece]:
    """Join one speaker's pieces, since Whisper hears whole sentences better."""
    clips = [pieces[0]]
    for piece in pieces[1:]:
        last, pause = clips[-1], MAX_PAUSE_IF_UNKNOWN if piece.speaker is None else MAX_PAUSE
        if piece.speaker == last.speaker and piece.start - last.end <= pause and piece.end - last.start <= MAX_CLIP:
            clips[-1] = last._replace(end=piece.end, doubtful=last.doubtful and piece.doubtful)
        else:
            clips.append(piece)
    return clips


def _samples(sound: Sound, clip: Piece, by_channel: bool) -> Floats:
    """At one loudness, since Whisper takes faint speech for none."""
    samples = sound.read(clip.start - MARGIN, clip.end + MARGIN, clip.speaker if by_channel else None)
    return samples * np.float32(0.9 / max(np.abs(samples).max(), 1e-4))


def _check_english(path: Path, heard: Sequence[dict[str, float]]) -> None:
    heard = list(filter(None, heard))
    shares: dict[str, float] = defaultdict(float)
    for languages in heard:
        for language, share in languages.items():
            shares[language] += share / len(heard)
    if heard and shares["English"] < MIN_ENGLISH:
        raise InputError(
            f"{path} sounds like {max(shares, key=shares.__getitem__)}, and only English can be coded. "
            "If it is English, try --whisper turbo."
        )


def _no_speech(path: Path) -> InputError:
    return InputError(f"{path} holds no speech, only silence or noise. Check that the microphone was on.")
