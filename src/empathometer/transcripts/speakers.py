"""Decide which speaker is the helper. It is an error if there are several candidates, or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts import names
from empathometer.transcripts.conversation import Conversation, quoted

_NAME = ("helper", "counsellor", "counselor", "therapist", "name", "full_name", "student_name", "student", "trainee")
_FIRST, _LAST = ("first_name", "firstname", "given_name"), ("last_name", "lastname", "surname", "family_name")
_FILE, _CONVERSATION = ("file", "file_name", "filename", "transcript"), ("conversation", "conversation_id")


class Entry(NamedTuple):
    """A helper on a roster. With a `file` or a `conversation`, they are the helper there and nowhere else."""

    name: str
    file: str = ""
    conversation: str = ""

    def is_for(self, path: Path, conversation: Conversation) -> bool:
        wanted = PurePosixPath(self.file.replace("\\", "/").casefold()).parts
        forms = ([part.casefold() for part in form.absolute().parts] for form in (path, path.with_suffix("")))
        in_file = not wanted or any(tuple(parts[-len(wanted) :]) == wanted for parts in forms)
        return in_file and self.conversation.casefold() in ("", (conversation.id or path.stem).casefold())


def read_roster(path: Path) -> list[Entry]:
    """A table with a column of names, or just names, one a line."""

    def cell(row: tables.Row, columns: Sequence[str]) -> str:
        return next(filter(None, map(row.get, columns)), "")

    found = tables.find_tables(path, lambda header: [] if set(header) & {*_NAME, *_FIRST} else ["name"])
    if found.missing:
        lines = tables.read_text(path).splitlines() if path.suffix.lower() in (".txt", ".csv") else []
        if not lines or any(line.count(",") > 1 or {";", "\t", "@"} & set(line) for line in lines):
            raise InputError(f"{path} has no column 'name'. A roster needs one, or else just names, one a line.")
        return [Entry(line.strip()) for line in lines if names.words(line)]
    entries = []
    for row in found.rows():
        if not names.words(name := cell(row, _NAME) or f"{cell(row, _FIRST)} {cell(row, _LAST)}".strip()):
            raise row.error("the name is empty. Fill it in, or delete the row")
        if names.role(row.get("role")) != "client":
            entries.append(Entry(name, cell(row, _FILE), cell(row, _CONVERSATION)))
    return entries


@dataclass(frozen=True)
class Speakers:
    """The helpers that the user named, with `--helper` and `--roster`."""

    named: Sequence[str] = ()
    roster: Sequence[Entry] = ()

    def is_speaker(self, label: str) -> bool:
        everyone = [*self.named, *(entry.name for entry in self.roster)]
        return bool(names.role(label)) or any(names.matching(name, [label]) for name in everyone)

    def helpers(self, path: Path, conversation: Conversation) -> list[str]:
        """The labels of the helper's turns. There are several only if the user named each."""
        first: dict[tuple[str, ...], str] = {}
        for turn in conversation.turns:
            first.setdefault(names.words(turn.label), turn.label)
        labels = list(first.values())
        listed = [entry for entry in self.roster if entry.is_for(path, conversation)]
        if assigned := [entry.name for entry in listed if entry.file or entry.conversation]:
            if found := _labels_of(assigned, labels):
                return found
            by_role = [label for label in labels if names.role(label) == "helper"]
            if len(assigned) == len(by_role) == 1 and names.is_only_role(by_role[0]):
                return by_role
            raise InputError(f"the roster's helper is {quoted(assigned)}, but the speakers are {quoted(labels)}")
        if found := _labels_of(self.named, labels):
            return found
        possible = [label for label in labels if names.role(label) != "client"]
        on_roster = {label for entry in listed for label in names.matching(entry.name, labels)}
        found = [label for label in possible if label in on_roster or names.role(label) == "helper"]
        if not found and len(labels) > 1 and len(possible) == 1:  # Everyone else is called a client.
            return possible
        if len(found) > 1:
            raise _ambiguous(found)
        if not found:
            raise InputError(
                f"cannot tell who the helper is among {quoted(labels)}. Name them with --helper NAME or --roster FILE"
            )
        return found

    def student(self, path: Path, conversation: Conversation, helpers: Sequence[str]) -> str:
        """The helper's name on the roster, if it has exactly one for them."""
        listed = [entry for entry in self.roster if entry.is_for(path, conversation)]
        found = {entry.name for entry in listed if entry.file or entry.conversation}
        found = found or {entry.name for entry in listed if names.matching(entry.name, helpers)}
        return found.pop() if len(found) == 1 else ""


def _labels_of(wanted: Sequence[str], labels: Sequence[str]) -> list[str]:
    found: set[str] = set()
    for name in wanted:
        # Someone who helps in one file may be marked as the client in the next. Only a role's name overrides that.
        matches = [label for label in names.matching(name, labels) if names.role(name) or names.role(label) != "client"]
        if len({names.unnumbered(label) for label in matches}) > 1:  # T1, T2, ... are one speaker's numbered turns.
            raise InputError(f"{name!r} could be any of {quoted(matches)}. Give the name in full")
        found.update(matches)
    if 1 < len(found) == len(labels):
        raise _ambiguous(labels)
    return [label for label in labels if label in found]


def _ambiguous(labels: Sequence[str]) -> InputError:
    return InputError(
        f"any of {quoted(labels)} could be the helper. Name one with --helper NAME, or give the roster a 'file' column"
    )
