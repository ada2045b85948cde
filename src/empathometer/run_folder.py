"""A run folder's files and tables, and opening it to read or write. docs/run-folder.md describes them."""

import json
import re
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from empathometer.errors import InputError, Stopped
from empathometer.records import SavedPlan
from empathometer.store import Store

FILE, LOCK = "run.sqlite", "run.lock"
FORMAT = 1
APPLICATION_ID = 0x454D5054  # "EMPT", which tells this file from any other SQLite file.
SCHEMA = f"""
BEGIN;
CREATE TABLE plans (
    id INTEGER PRIMARY KEY, slot TEXT NOT NULL, plan TEXT NOT NULL UNIQUE, turn INTEGER NOT NULL,
    started TEXT NOT NULL, outcome TEXT NOT NULL
);
CREATE TABLE questions (
    plan INTEGER NOT NULL REFERENCES plans, position INTEGER NOT NULL, role TEXT NOT NULL, item TEXT NOT NULL,
    repeat INTEGER NOT NULL, cluster TEXT NOT NULL, facet TEXT, key TEXT NOT NULL,
    request INTEGER NOT NULL REFERENCES requests, PRIMARY KEY (plan, position)
) WITHOUT ROWID;
CREATE TABLE requests (
    id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, answer TEXT NOT NULL, readout TEXT NOT NULL,
    reason INTEGER NOT NULL, max_tokens INTEGER NOT NULL, temperature REAL NOT NULL, pictures TEXT NOT NULL,
    messages TEXT NOT NULL
);
CREATE TABLE replies (
    request INTEGER PRIMARY KEY REFERENCES requests, text TEXT NOT NULL, finish TEXT NOT NULL, probabilities BLOB,
    notes TEXT NOT NULL, input_tokens INTEGER, output_tokens INTEGER
);
CREATE TABLE pictures (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Only a run that is going on needs these, so a folder without them can still be read.
BILLING_SCHEMA = """
CREATE TABLE IF NOT EXISTS charges (
    request INTEGER PRIMARY KEY REFERENCES requests, plan INTEGER NOT NULL REFERENCES plans, role TEXT NOT NULL,
    model TEXT NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, estimated INTEGER NOT NULL,
    share REAL NOT NULL, dollars REAL
);
CREATE TABLE IF NOT EXISTS batches (
    id INTEGER PRIMARY KEY, plan INTEGER NOT NULL REFERENCES plans, role TEXT NOT NULL, model TEXT NOT NULL,
    requests TEXT NOT NULL, notes TEXT NOT NULL, sent TEXT NOT NULL, name TEXT
);
"""
_DAMAGE = (sqlite3.DatabaseError, json.JSONDecodeError, struct.error)


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID:
        raise InputError(f"{path} is not an empathometer run. Choose another folder.")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade empathometer.")
    if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):  # Lost rows would otherwise pass for unasked.
        raise sqlite3.DatabaseError("database disk image is malformed")


def _is_damage(error: Exception) -> bool:
    """Whether the file is corrupt, as opposed to trouble with the disk, a lock or permissions."""
    name = getattr(error, "sqlite_errorname", "")
    return isinstance(error, _DAMAGE) and not re.match(r"SQLITE_(FULL|IOERR|READONLY|CANTOPEN|BUSY|LOCKED|PERM)", name)


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(
        f"{path} is damaged ({str(error)[:100]}). Restore it from a copy, or run again in another folder."
    )


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """A consistent view of a run, even one that is still going on."""
    path = folder / FILE
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {FILE}.")
    uri = f"{path.resolve().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            connection.execute("BEGIN")
            _check_format(connection, path)
            yield Store(connection, folder)
    except _DAMAGE as error:
        raise _damaged(path, error) if _is_damage(error) else InputError(f"Cannot read {path}: {error}.") from error


def plans_in(folder: Path | None) -> list[SavedPlan]:
    if not (folder and exists(folder)):
        return []
    with reading(folder) as saved:
        return saved.plans()


def exists(folder: Path) -> bool:
    return (folder / FILE).is_file() and (folder / FILE).stat().st_size > 0


@contextmanager
def lock(folder: Path) -> Iterator[None]:
    """Lock the folder for writing. The lock is released even if the process is killed."""
    try:
        with FileLock(folder / LOCK, timeout=0):
            yield
    except Timeout as error:
        raise InputError(f"{folder} is busy: another run is writing to it. Wait, or choose another with -o.") from error


@contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """Open a run for writing, creating it if need be. Only one writer is allowed at a time."""
    path = folder / FILE
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(lock(folder))
            connection = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None)))
            if not connection.execute("SELECT name FROM sqlite_master").fetchall():
                connection.executescript(SCHEMA)
            _check_format(connection, path)
            # Each reply is then committed for the price of one write, and survives a killed process.
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            # Digests fall at random in their index, so a run slows as it grows unless that stays in memory.
            connection.execute("PRAGMA cache_size = -100000")  # At most 100 MB.
            connection.executescript(BILLING_SCHEMA)
        except (OSError, sqlite3.DatabaseError) as error:
            if _is_damage(error):
                raise _damaged(path, error) from error
            cause = getattr(error, "strerror", error)
            raise InputError(f"Cannot write to {folder}: {cause}. Choose another with -o.") from error
        try:
            yield Store(connection, folder)
        except _DAMAGE as error:
            if _is_damage(error):
                raise _damaged(path, error) from error
            raise Stopped(f"Cannot write to {path}: {error}. Is the disk full?") from error
        finally:
            with suppress(sqlite3.DatabaseError):  # Back to a single file, unless someone is reading it.
                connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
