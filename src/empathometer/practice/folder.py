"""Where conversations are kept: one JSON file each, in a folder of the user's."""

import logging
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from empathometer.dialogue.seeker import Chat
from empathometer.errors import InputError

log = logging.getLogger(__name__)


class Guess(NamedTuple):
    """What the trainee took the seeker to feel at the start, and to feel and think at the end."""

    first: str
    last: str
    thought: str
    appraisals: Mapping[str, int]


@dataclass
class Conversation:
    """All that is saved. It holds its case whole, so it opens whatever cases the page is later given.

    Attributes:
        visitor: The cookie of the browser that began it.
        retry: Whether it goes back to a turn of another, whose debrief the trainee has seen.
        draft: What is typed and not yet sent.
        unanswered: A message that was sent and has had no reply.
        guess_draft: The fields of the guess, before it is given.
        seeker: The label of the model that worded the seeker's turns, if one did. `judge` is likewise.
    """

    chat: Chat
    visitor: str
    retry: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    began: datetime = field(default_factory=lambda: datetime.now().astimezone())
    draft: str = ""
    unanswered: str = ""
    guess_draft: Mapping[str, str] = field(default_factory=dict)
    guess: Guess | None = None
    student: str = ""
    seeker: str | None = None
    judge: str | None = None
    format: Literal[1] = 1


_AS_JSON = TypeAdapter(Conversation)


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise InputError(f"Cannot save in {self.path}: {error.strerror}. Choose another with --folder.") from error

    def load(self) -> list[Conversation]:
        """The oldest first. A file that cannot be read is left as it is."""
        found = []
        for file in self.path.glob("conversation-*.json"):
            try:
                found.append(_AS_JSON.validate_json(file.read_bytes()))
            except (OSError, ValidationError):
                log.warning("%s is damaged or from a later version, so it is not shown.", file)
        return sorted(found, key=lambda conversation: conversation.began)

    def save(self, conversation: Conversation) -> None:
        """The old file stands until the new one is whole."""
        file = self._file(conversation)
        partial = file.with_suffix(".partial")
        with open(partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as written:
            written.write(_AS_JSON.dump_json(conversation))
        partial.replace(file)

    def delete(self, conversation: Conversation) -> None:
        file = self._file(conversation)
        file.unlink(missing_ok=True)
        file.with_suffix(".partial").unlink(missing_ok=True)

    def _file(self, conversation: Conversation) -> Path:
        return self.path / f"conversation-{conversation.id}.json"
