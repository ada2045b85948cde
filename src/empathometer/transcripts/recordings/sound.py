"""Decode a recording's sound into a temporary file, so that memory does not grow with its length."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import av
import numpy as np
from numpy.typing import NDArray

from empathometer.errors import InputError

MAX_HOURS = 3
RATE = 16_000  # Samples a second, as Whisper takes them.
FRAMES_A_SECOND = 100
FRAME = RATE // FRAMES_A_SECOND  # Samples. All positions in a recording are counted in frames.
_FRAME_BYTES = FRAME * 2 * 2  # Two channels of 16 bits.
_FRAMES_A_READ = 6_000
_FORMATS = "wav,mp3,aac,mov,ogg,flac,matroska"  # No playlists, which would make the decoder open other files.

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Sound:
    file: IO[bytes]
    frames: int

    def read(self, start: int, end: int, channel: int | None = None) -> Floats:
        """The samples of one channel, or the mean of both."""
        both = self._both(start, end)
        samples: Floats = both.mean(axis=1) if channel is None else both[:, channel]
        return samples

    def power(self) -> Floats:
        """Each frame's power in the left and the right channel."""
        blocks = (self._both(start, start + _FRAMES_A_READ) for start in range(0, self.frames, _FRAMES_A_READ))
        return np.concatenate([block.reshape(-1, FRAME, 2).var(axis=1) for block in blocks])

    def _both(self, start: int, end: int) -> Floats:
        start, end = max(start, 0), min(end, self.frames)
        self.file.seek(start * _FRAME_BYTES)
        samples = np.frombuffer(self.file.read((end - start) * _FRAME_BYTES), np.int16)
        return samples.reshape(-1, 2).astype(np.float32) / np.float32(2**15)


@contextmanager
def decoded(path: Path) -> Iterator[Sound]:
    """The file's first sound track."""
    with tempfile.TemporaryFile() as file:
        try:
            for block in _blocks(path):
                file.write(block)
                if file.tell() > MAX_HOURS * 3600 * FRAMES_A_SECOND * _FRAME_BYTES:
                    raise _too_long(path)
        except (av.FFmpegError, ValueError) as error:
            raise InputError(f"{path} is damaged, or is not a recording. Copy or export it again.") from error
        except OSError as error:
            raise InputError(f"Cannot decode {path} into {tempfile.gettempdir()}: {error.strerror}.") from error
        if file.tell() < _FRAME_BYTES:
            raise InputError(f"{path} holds no sound. Copy or export it again.")
        yield Sound(file, file.tell() // _FRAME_BYTES)


def _blocks(path: Path) -> Iterator[bytes]:
    with av.open(str(path.absolute()), metadata_errors="ignore", options={"format_whitelist": _FORMATS}) as container:
        if not container.streams.audio:
            raise InputError(f"{path} has no sound track. Export it again with its sound.")
        if (container.duration or 0) > MAX_HOURS * 3600 * av.time_base:
            raise _too_long(path)
        resampler = av.AudioResampler("s16", "stereo", RATE)
        for frame in container.decode(audio=0):
            yield from (block.to_ndarray().tobytes() for block in resampler.resample(frame))
        yield from (block.to_ndarray().tobytes() for block in resampler.resample(None))


def _too_long(path: Path) -> InputError:
    return InputError(f"{path} is longer than the limit of {MAX_HOURS} hours. Split it.")
