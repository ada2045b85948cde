"""Cut sound at its pauses, into pieces short enough to have one speaker each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from empathometer.transcripts.recordings.sound import Floats

MIN_PAUSE, MIN_PIECE, MAX_PIECE = 15, 12, 400  # Frames.
SILENCE, ABOVE_NOISE, BELOW_SPEECH = -65, 6, 30  # Decibels.


class Piece(NamedTuple):
    start: int
    end: int
    speaker: int | None = None  # 0 or 1, where it is known.
    doubtful: bool = False

    @property
    def frames(self) -> int:
        return self.end - self.start


def decibels(power: Floats) -> Floats:
    levels: Floats = 10 * np.log10(np.maximum(uniform_filter1d(power, 3, axis=0), 1e-10))
    return levels


def loud(levels: Floats) -> NDArray[np.bool_]:
    """The frames that stand out from the background."""
    noise, speech = np.percentile(levels, [5, 95])
    return levels > float(max(SILENCE, noise + ABOVE_NOISE, speech - BELOW_SPEECH))


def pieces(levels: Floats, speaking: NDArray[np.bool_]) -> list[Piece]:
    frames = np.flatnonzero(speaking)
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > MIN_PAUSE) + 1)
    return [piece for run in runs if len(run) >= MIN_PIECE for piece in _cut(levels, int(run[0]), int(run[-1]) + 1)]


def _cut(levels: Floats, start: int, end: int) -> Iterator[Piece]:
    """Unbroken speech is cut where it is quietest."""
    while end - start > MAX_PIECE:
        earliest = start + MAX_PIECE // 4
        cut = earliest + int(levels[earliest : min(start + MAX_PIECE, end - MAX_PIECE // 4)].argmin())
        yield Piece(start, cut)
        start = cut
    yield Piece(start, end)
