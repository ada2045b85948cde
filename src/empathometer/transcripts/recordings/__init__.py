"""Audio and video files. Each is transcribed once, into a text file beside it, which is then read in its place.

Only `transcribing` and the modules that it imports need the `audio` extra.
"""

from importlib.util import find_spec
from pathlib import Path

from empathometer.errors import InputError
from empathometer.transcripts.recordings import saved

PACKAGES = ("av", "torch", "transformers")


def ensure_transcript(recording: Path, size: str) -> None:
    """Transcribe the recording with this size of Whisper, unless it has a transcript already."""
    if saved.exists(recording):
        return
    saved.check_can_write(recording)
    if not all(map(find_spec, PACKAGES)):
        raise InputError(
            f"{recording} is a recording, which needs the audio extra. In your clone of empathometer, run: "
            'pip install ".[audio]"'
        )
    from empathometer.transcripts.recordings import transcribing

    saved.write(recording, transcribing.transcribe(recording, size))
