"""The pitch of a voice, by the YIN method (de Cheveigné and Kawahara, 2002) without its refinements."""

from collections.abc import Sequence

import numpy as np

from empathometer.transcripts.recordings.pauses import Piece
from empathometer.transcripts.recordings.sound import RATE, Floats, Sound

LOWEST, HIGHEST = 60, 400  # Hertz.
WINDOW, STEP = 400, 320  # Samples.
MAX_APERIODICITY = 0.25
MIN_INTERVAL = 4  # Semitones.
PIECES_A_SPEAKER = 30


def differs(sound: Sound, pieces: Sequence[Piece]) -> bool:
    """Whether one speaker's voice is plainly higher than the other's."""
    medians = []
    for speaker in (0, 1):
        own = sorted((piece for piece in pieces if piece.speaker == speaker), key=lambda piece: -piece.frames)
        pitches = [each for piece in own[:PIECES_A_SPEAKER] for each in _semitones(sound.read(piece.start, piece.end))]
        if not pitches:
            return False
        medians.append(float(np.median(pitches)))
    return abs(medians[0] - medians[1]) >= MIN_INTERVAL


def _semitones(samples: Floats) -> list[float]:
    """The pitch of each voiced window, in semitones above 1 Hz."""
    longest, shortest = RATE // LOWEST, RATE // HIGHEST
    found = []
    for start in range(0, len(samples) - WINDOW - longest, STEP):
        shifted = np.lib.stride_tricks.sliding_window_view(samples[start : start + WINDOW + longest], WINDOW)
        differences = np.square(shifted[1:] - shifted[0]).sum(axis=1) + 1e-10
        aperiodicity = differences * np.arange(1, longest + 1) / differences.cumsum()
        if len(dips := np.flatnonzero(aperiodicity[shortest:] < MAX_APERIODICITY)):
            first = shortest + int(dips[0])
            period = first + int(aperiodicity[first : first + first // 4].argmin()) + 1
            found.append(float(12 * np.log2(RATE / period)))
    return found
