"""A conversation as a reader finds it, before anyone is known to be the helper."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True)
class Said:
    """One turn. `role` and `own_code` are the file's own words, where it has them.

    `position` is the row of a table, whose conversations may be interleaved.
    """

    speaker: str
    text: str
    role: str = ""
    own_code: str = ""
    position: int = 0

    @property
    def label(self) -> str:
        return f"{self.speaker} ({self.role})" if self.role else self.speaker


@dataclass(frozen=True)
class Conversation:
    """`id` tells it from others in its file. `notes` tell the user of whatever a reader had to decide.

    `title` is the lines above the first turn.
    """

    turns: Sequence[Said]
    id: str = ""
    notes: Sequence[str] = ()
    title: Sequence[str] = ()


def joined(pieces: Sequence[Said]) -> list[Said]:
    """Captioning cuts a turn every few seconds. This puts it together again."""
    runs = groupby(pieces, key=lambda piece: piece.speaker)
    return [Said(speaker, " ".join(" ".join(piece.text for piece in run).split())) for speaker, run in runs]


def from_captions(pieces: Iterable[Said]) -> Conversation:
    """Pieces of speech, of which some may name no speaker."""
    named: list[Said] = []
    unnamed = 0
    for piece in pieces:
        if not piece.speaker:
            unnamed += 1
        if piece.speaker or named:
            named.append(Said(piece.speaker or named[-1].speaker, piece.text))
    note = f"Pieces of speech that name no speaker ({unnamed:,}) went to whoever spoke before, if anyone had."
    return Conversation(joined(named), notes=[note] if unnamed else [])


def quoted(texts: Iterable[str]) -> str:
    """The first few of a file's own words, for a message."""
    shown = [repr(text[:60]) for text in dict.fromkeys(texts)]
    return ", ".join(shown[:6]) + (f" and {len(shown) - 6:,} more" if len(shown) > 6 else "")
