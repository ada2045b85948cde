"""Tell two speakers apart by their voices, or find that it cannot be done.

Each moment of speech is matched with the most similar moment in another piece, by its mel cepstrum. A vowel is most
like the same vowel in the same voice, so with two speakers the pieces fall into two groups that seldom match each
other. With one speaker, the best split is little better than chance, and it is refused.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.spatial.distance import cdist

from empathometer.transcripts.recordings.pauses import Piece
from empathometer.transcripts.recordings.sound import FRAME, RATE, Floats, Sound

WINDOW, BANDS, COEFFICIENTS = 512, 40, 20
MOMENTS_A_PIECE = 60
MIN_REFERENCES, MAX_REFERENCES = 6, 150  # The pieces that all are compared with. The cap keeps memory steady.
MIN_REFERENCE_FRAMES = 60
MIN_SEPARATION = 0.65  # 0 if matches ignore the groups, and 1 if none crosses between them.
MIN_CHANGES = 3  # Fewer changes of voice may be one person who moved, or a microphone that did.
MIN_MARGIN = 0.3  # On the same scale as the separation, for one piece.
SAME_BREATH = 30  # Frames.

Matrix = NDArray[np.float64]


def separate(sound: Sound, pieces: Sequence[Piece]) -> list[Piece] | None:
    """The pieces with their speakers, or None unless there are clearly two."""
    long = [index for index, piece in enumerate(pieces) if piece.frames >= MIN_REFERENCE_FRAMES]
    if len(long) < MIN_REFERENCES:
        return None
    references = sorted(np.random.default_rng(0).permutation(long)[:MAX_REFERENCES].tolist())
    matches = _matches(sound, pieces, references)
    second = _split(matches[references])
    if min(second.sum(), (~second).sum()) < 2:
        return None
    leanings = matches[:, second].sum(axis=1) - matches[:, ~second].sum(axis=1)  # From -1 to 1.
    if (leanings[references][second].mean() - leanings[references][~second].mean()) / 2 < MIN_SEPARATION:
        return None
    if sum(before != after for before, after in pairwise(second)) < MIN_CHANGES:
        return None
    found = [
        Piece(piece.start, piece.end, int(leaning > 0), bool(abs(leaning) < MIN_MARGIN))
        for piece, leaning in zip(pieces, leanings, strict=True)
    ]
    return [_settled(found, index) for index in range(len(found))]


def _mel_filters() -> Matrix:
    edges = np.geomspace(700 + 60, 700 + 7000, BANDS + 2) - 700  # Hertz, evenly spaced in mels.
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    return np.column_stack([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)])


_MEL_FILTERS = _mel_filters()


def _moments(samples: Floats) -> Matrix:
    """The cepstra of the louder windows, without the first coefficient, which is only loudness."""
    windows = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[::FRAME]
    power = windows.var(axis=1)
    windows = windows[power >= np.percentile(power, 40)]
    windows = windows[np.linspace(0, len(windows) - 1, min(len(windows), MOMENTS_A_PIECE), dtype=int)]
    bands = np.abs(np.fft.rfft(windows * np.hanning(WINDOW))) ** 2 @ _MEL_FILTERS
    cepstra: Matrix = dct(np.log(bands + 1e-10), norm="ortho")[:, 1 : COEFFICIENTS + 1]
    return cepstra


def _matches(sound: Sound, pieces: Sequence[Piece], references: Sequence[int]) -> Matrix:
    """For each piece, the share of its moments' best matches that lie in each reference other than itself."""
    known = [_moments(sound.read(pieces[index].start, pieces[index].end)) for index in references]
    owners = np.repeat(np.arange(len(known)), list(map(len, known)))
    everything = np.concatenate(known)
    spread = everything.std(axis=0) + 1e-6
    shares = np.zeros((len(pieces), len(references)))
    for index, piece in enumerate(pieces):
        distances = cdist(_moments(sound.read(piece.start, piece.end)) / spread, everything / spread, "sqeuclidean")
        distances[:, np.array(references)[owners] == index] = np.inf
        nearest = owners[distances.argmin(axis=1)]
        shares[index] = np.bincount(nearest, minlength=len(references)) / nearest.size
    return shares


def _split(matches: Matrix) -> NDArray[np.bool_]:
    """Which references are in the second group, by the normalised cut of the graph of matches."""
    links = matches + matches.T + 0.01 / len(matches)  # The constant keeps the graph connected.
    scale = links.sum(axis=1) ** -0.5
    positions = np.linalg.eigh(links * np.outer(scale, scale)).eigenvectors[:, -2] * scale

    def cost(threshold: float) -> float:
        second = positions > threshold
        return float(links[second][:, ~second].sum() * (1 / links[second].sum() + 1 / links[~second].sum()))

    second: NDArray[np.bool_] = positions > min(np.unique(positions)[:-1], key=cost)
    return second


def _settled(pieces: Sequence[Piece], index: int) -> Piece:
    """A doubtful piece belongs to the speech that it runs on from or into, if that is one speaker's for sure."""
    piece = pieces[index]
    beside = [each for each in pieces[max(index - 1, 0) : index + 2] if not each.doubtful]
    speakers = {each.speaker for each in beside if max(each.start - piece.end, piece.start - each.end) < SAME_BREATH}
    return piece._replace(speaker=speakers.pop(), doubtful=False) if piece.doubtful and len(speakers) == 1 else piece
