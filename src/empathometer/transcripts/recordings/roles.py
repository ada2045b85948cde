"""Decide which of a recording's two unnamed speakers is the helper, where their words make it clear.

A helper asks, and speaks of "you"; a client speaks of "I". Of AnnoMI's 133 sessions, on which the limits were
chosen, this finds the counsellor in 124 and leaves 9 undecided.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from empathometer.errors import InputError
from empathometer.transcripts import names
from empathometer.transcripts.conversation import Conversation, Turn
from empathometer.transcripts.recordings import saved
from empathometer.transcripts.speakers import Speakers

MIN_WORDS = 4  # Shorter turns, such as "Mm-hmm", show nothing.
MIN_TURNS, MIN_LEAD = 3, 0.4  # The helper's attending turns, and the lead in their share.
_YOU = re.compile(r"\byou(?:rs?|rself)?\b(?! know\b)", re.IGNORECASE)
_ME = re.compile(r"\b(?:i|me|my|mine|myself)\b", re.IGNORECASE)


class Evidence(NamedTuple):
    speaker: str
    attending: int  # The turns that ask, or are about the other person.
    turns: int

    @property
    def share(self) -> float:
        return self.attending / max(self.turns, 1)


def with_helpers(path: Path, conversation: Conversation, speakers: Speakers) -> tuple[Conversation, list[str]]:
    """The helper's labels, as the user gave them or else by the evidence, which then joins the notes."""
    try:
        return conversation, speakers.helpers(path, conversation)
    except InputError:
        if not saved.is_recording(path) or {turn.label for turn in conversation.turns} != set(saved.SPEAKERS):
            raise
    if any(names.matching(name, saved.SPEAKERS) for name in speakers.named):  # The roster's name fitted neither.
        return conversation, Speakers(speakers.named).helpers(path, conversation)
    helper, client = _evidence(conversation.turns)
    if not is_clear(conversation.turns):
        raise InputError(
            f"cannot tell which speaker is the helper. Read {saved.transcript_of(path)}, "
            'and add --helper "Speaker 1" or --helper "Speaker 2"'
        )
    note = (
        f"{helper.speaker} was taken as the helper: {helper.attending} of their {helper.turns} longer turns ask or "
        f"speak about the other person, against {client.attending} of {client.turns}. "
        f'If that is wrong, add --helper "{client.speaker}".'
    )
    return replace(conversation, notes=[note, *conversation.notes]), [helper.speaker]


def is_clear(turns: Sequence[Turn]) -> bool:
    helper, client = _evidence(turns)
    return helper.attending >= MIN_TURNS and client.turns > 0 and helper.share - client.share >= MIN_LEAD


def _evidence(turns: Sequence[Turn]) -> list[Evidence]:
    """For each speaker, the likelier helper first."""
    found = []
    for speaker in saved.SPEAKERS:
        texts = [turn.text for turn in turns if turn.speaker == speaker and len(turn.text.split()) >= MIN_WORDS]
        found.append(Evidence(speaker, sum(map(_attends, texts)), len(texts)))
    return sorted(found, key=lambda each: -each.share)


def _attends(text: str) -> bool:
    return text.rstrip().endswith("?") or len(_YOU.findall(text)) > len(_ME.findall(text))
