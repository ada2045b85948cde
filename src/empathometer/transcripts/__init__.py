"""Code a user's own transcripts. Everything happens on this machine."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from empathometer.errors import InputError, unknown
from empathometer.report.terminal import console
from empathometer.transcripts import class_table, files, names, outputs, run, speakers, terminal
from empathometer.transcripts.coded import Coded
from empathometer.transcripts.recordings import sizes

if TYPE_CHECKING:
    import pandas

__all__ = ["CodedTranscripts", "code"]

File = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class CodedTranscripts(Coded):
    """The coded `utterances`, the `summaries` by conversation, and any `failures`. It prints as a table."""

    def to_frame(self) -> "pandas.DataFrame":
        """One row a conversation."""
        import pandas

        return pandas.DataFrame(class_table.rows(self))

    def to_json(self) -> str:
        return outputs.as_json(self)

    def __repr__(self) -> str:
        text = io.StringIO()
        terminal.show(self, console(text))
        failed = [f"Not coded: {failure.error}" for failure in self.failures]
        return "\n".join([*(line.rstrip() for line in text.getvalue().splitlines()), *failed])


def code(
    paths: File | Iterable[File],
    *,
    helper: str | Iterable[str] = (),
    roster: File | None = None,
    out: File | None = None,
    whisper: str = sizes.DEFAULT,
) -> CodedTranscripts:
    """Code each helper's turn in these files and folders as a reflection, a question, input or other.

    Speakers called by a usual role need no option. Otherwise `helper` names them, or `roster` is a file of names.
    With `out`, that folder gets index.html, class.csv and an annotated page for each conversation. Those of
    other files that were coded into it before are kept. Corrections saved from those pages may be among the paths,
    or be the only ones: the folder keeps them, and every figure but kappa uses them.

    A recording is transcribed once, by the size of Whisper that `whisper` names, into a text file beside it.

    What cannot be read is listed in `failures`, and the rest go on. Raises InputError if nothing can be read.
    """
    named = [helper] if isinstance(helper, str) else list(helper)
    if not all(map(names.words, named)):
        raise InputError("A helper's name must have a letter or a digit in it.")
    if whisper not in sizes.SIZES:
        raise unknown("size of Whisper", whisper, sizes.SIZES)
    given = [_path(paths)] if isinstance(paths, str | os.PathLike) else list(map(_path, paths))
    roster = None if roster is None else _path(roster)
    folder = None if out is None else _path(out)
    if folder:
        outputs.read_earlier(folder)  # Fail before the slow part.
    known = speakers.Speakers(named, speakers.read_roster(roster) if roster else ())
    found = files.transcribed(files.find(given, roster), whisper)
    return CodedTranscripts(**vars(run.run(found, known, folder)))


def _path(file: File) -> Path:
    return Path(os.path.expanduser(file))  # noqa: PTH111 - Path's raises on Office's "~$" files.
