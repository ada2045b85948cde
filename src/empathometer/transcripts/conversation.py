"""A conversation as a reader finds it, before anyone is known to be the helper."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str
    role: str = ""  # As the file has it, like `own_code`.
    own_code: str = ""
    position: int = 0  # The row in a table, whose conversations may be interleaved.

    @property
    def label(self) -> str:
        return f"{self.speaker} ({self.role})" if self.role else self.speaker


@dataclass(frozen=True)
class Origin:
    """What a file states about a conversation, beside its turns."""

    student: str = ""
    date: str = ""  # As written.
    case: str = ""
    retry: bool = False  # Whether the trainee went back to a turn after seeing the debrief.
    practice: bool = False  # Whether it is a download from the practice page.


@dataclass(frozen=True)
class Conversation:
    turns: Sequence[Turn]
    id: str = ""  # Tells it from others in its file.
    notes: Sequence[str] = ()  # What the reader had to decide, for the user to check.
    title: Sequence[str] = ()  # The lines above the first turn.
    origin: Origin = Origin()


def joined(pieces: Sequence[Turn]) -> list[Turn]:
    """Join consecutive pieces by one speaker, since captions cut a turn every few seconds."""
    runs = groupby(pieces, key=lambda piece: piece.speaker)
    return [Turn(speaker, " ".join(" ".join(piece.text for piece in run).split())) for speaker, run in runs]


def from_captions(pieces: Sequence[Turn]) -> Conversation:
    """Join pieces of speech into turns. A piece that names no speaker goes to the speaker before."""
    named: list[Turn] = []
    for piece in pieces:
        if piece.speaker or named:
            named.append(Turn(piece.speaker or named[-1].speaker, piece.text))
    unnamed = sum(not piece.speaker for piece in pieces)
    note = f"Pieces of speech that name no speaker ({unnamed:,}) went to whoever spoke before, if anyone had."
    return Conversation(joined(named), notes=[note] if unnamed else [])


def quoted(texts: Iterable[str]) -> str:
    """Quote the first six distinct texts, for a message."""
    shown = [repr(text[:60]) for text in dict.fromkeys(texts)]
    return ", ".join(shown[:6]) + (f" and {len(shown) - 6:,} more" if len(shown) > 6 else "")
