"""A run folder: one SQLite file of plans, questions, requests and replies. docs/run-folder.md gives the format."""

import hashlib
import json
import math
import re
import sqlite3
import struct
import sys
from array import array
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, get_args

from filelock import FileLock, Timeout

from empathometer.errors import InputError, Stopped
from empathometer.models.digests import TextRequest
from empathometer.questions import Answer, Question, Reading, Reply, Request, Role, format_from_json
from empathometer.schema import ACCOUNTS, APPLICATION, FORMAT, SCHEMA

FILE, LOCK = "run.sqlite", "run.lock"
_JOINED = """questions JOIN requests ON requests.id = questions.request
    LEFT JOIN replies ON replies.request = questions.request WHERE plan = ? AND position >= ?"""
_DAMAGE = (sqlite3.DatabaseError, json.JSONDecodeError, struct.error)
_ROLES: dict[str, Role] = {role: role for role in get_args(Role)}  # One string each, not one an answer.
_REPLY = "text, finish, probabilities, notes, input_tokens, output_tokens"
_ANSWER = "item, cluster, key, facet, repeat, role, answer, text, finish, probabilities"


@dataclass(frozen=True)
class SavedPlan:
    """Plans with the same `slot` are versions of one thing, of which the one with the highest `turn` is reported."""

    id: int
    slot: str
    plan: Mapping[str, Any]
    turn: int
    started: str
    outcome: Mapping[str, Any]

    @property
    def edition(self) -> int:
        return int(self.plan.get("edition", 0))

    @property
    def interrupted(self) -> bool:
        return bool(self.outcome.get("stopped") or not self.outcome.get("finished"))


class Charge(NamedTuple):
    """What one reply cost, and the plan that first asked for it. `share` is the part of the usual price that is due."""

    plan: int
    role: Role
    model: str
    input_tokens: int
    output_tokens: int
    estimated: bool
    share: float
    dollars: float | None


class Batch(NamedTuple):
    """Requests that may be with a service. `name` is the service's id for them, once it has given one."""

    id: int
    plan: int
    role: Role
    model: str
    requests: Sequence[int]
    notes: Sequence[str]
    sent: str
    name: str | None


class Store:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._db, self.folder = connection, folder
        self._borrowing = False

    def borrow_from(self, folder: Path) -> None:
        """From now on, a request that is listed gets the reply that this other run has to it."""
        self._db.execute("ATTACH ? AS other", (str(folder / FILE),))
        self._borrowing = True

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN")
        with self._db:
            yield

    def begin_plan(self, slot: str, plan: Mapping[str, Any]) -> int:
        """Make this plan the latest. A plan that is run again keeps its row, and lists its questions afresh."""
        ((plan_id,),) = self._db.execute(
            """INSERT INTO plans VALUES (NULL, ?, ?, (SELECT COALESCE(MAX(turn), 0) + 1 FROM plans), ?, '{}')
            ON CONFLICT (plan) DO UPDATE
            SET turn = excluded.turn
            RETURNING id""",
            (slot, json.dumps(plan, sort_keys=True), _now()),
        )
        self.clear_questions(plan_id)
        return int(plan_id)

    def clear_questions(self, plan: int) -> None:
        self._db.execute("DELETE FROM questions WHERE plan = ?", (plan,))
        self.note_outcome(plan, finished=None, skipped=None, cut=None, stopped=None)

    def erase_plans(self, plans: Iterable[SavedPlan]) -> None:
        """Delete plans of people's answers, and overwrite what only they held."""
        self._db.execute("PRAGMA secure_delete = ON")
        for plan in plans:
            self._db.execute("DELETE FROM questions WHERE plan = ?", (plan.id,))
            self._db.execute("DELETE FROM plans WHERE id = ?", (plan.id,))
        unused = "SELECT id FROM requests WHERE messages = '[]' AND id NOT IN (SELECT request FROM questions)"
        self._db.execute(f"DELETE FROM replies WHERE request IN ({unused})")
        self._db.execute(f"DELETE FROM requests WHERE id IN ({unused})")

    def note_outcome(self, plan: int, **outcome: Any) -> None:
        """Merged with what is there. None removes a key."""
        self._db.execute("UPDATE plans SET outcome = json_patch(outcome, ?) WHERE id = ?", (json.dumps(outcome), plan))

    def add_questions(self, plan: int, start: int, asked: Iterable[tuple[Question, Request]]) -> int:
        """List questions from position `start`, and give the next free position."""
        batched = {request for batch in self.batches() for request in batch.requests}
        for question, request in asked:
            digest = self._answered_by(request, batched)
            pictures = {hashlib.sha256(picture).hexdigest(): picture for picture in request.pictures}
            for picture in pictures.items():
                self._db.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", picture)
            how = (request.answer.json, request.readout, request.reason, request.max_tokens, request.temperature)
            self._db.execute(
                "INSERT OR IGNORE INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (digest, *how, " ".join(pictures), json.dumps(request.messages)),
            )
            if self._borrowing:
                self._db.execute(
                    f"""INSERT OR IGNORE INTO main.replies SELECT own.id, {_REPLY} FROM main.requests AS own
                    JOIN other.requests AS theirs USING (digest) JOIN other.replies ON request = theirs.id
                    WHERE digest = ?""",
                    (digest,),
                )
            what = (question.role, question.item, question.repeat, question.cluster, question.facet)
            self._db.execute(
                "INSERT INTO questions SELECT ?, ?, ?, ?, ?, ?, ?, ?, id FROM requests WHERE digest = ?",
                (plan, start, *what, json.dumps(question.key), digest),
            )
            start += 1
        return start

    def _answered_by(self, request: Request, batched: Container[int] = ()) -> bytes:
        """Its own digest, or that of the same request under a lower length limit, if that one's reply was not cut."""
        if isinstance(request, TextRequest) and (lower := [each for each in self._limits if each < request.max_tokens]):
            query = "SELECT id, finish FROM requests LEFT JOIN replies ON request = id WHERE digest = ?"
            for digest in (request.id, *map(request.id_under, lower)):
                number, finish = self._db.execute(query, (digest,)).fetchone() or (None, None)
                if finish in ("stop", "filter") or number in batched or (finish == "length" and digest == request.id):
                    return digest
        return request.id

    @cached_property
    def _limits(self) -> list[int]:
        """The length limits of earlier commands."""
        return [limit for (limit,) in self._db.execute("SELECT DISTINCT max_tokens FROM requests ORDER BY 1 DESC")]

    def has_replies(self, plan: int, role: Role = "subject") -> bool:
        query = f"SELECT 1 FROM {_JOINED} AND role = ? AND finish IN ('stop', 'length') LIMIT 1"
        return bool(self._db.execute(query, (plan, 0, role)).fetchone())

    def has_failed(self, request: Request) -> bool:
        query = "SELECT 1 FROM requests JOIN replies ON request = id WHERE digest = ? AND finish = 'error'"
        return bool(self._db.execute(query, (request.id,)).fetchone())

    def missing(self, plan: int, start: int, role: Role, *, failed: bool = True) -> Sequence[int]:
        """The requests that have no reply, or have `failed`. A prompt that two questions share is listed once."""
        query = """SELECT DISTINCT questions.request FROM questions LEFT JOIN replies USING (request)
            WHERE plan = ? AND position >= ? AND role = ? AND (finish IS NULL OR (? AND finish = 'error'))
            ORDER BY position"""
        return array("q", (request for (request,) in self._db.execute(query, (plan, start, role, failed))))

    def request(self, request: int) -> Request:
        (row,) = self._db.execute("SELECT * FROM requests WHERE id = ?", (request,))
        _, digest, answer, readout, reason, max_tokens, temperature, names, messages = row
        query = "SELECT content FROM pictures WHERE sha256 = ?"
        pictures = [self._db.execute(query, (name,)).fetchone()[0] for name in names.split()]
        return Request(
            digest,
            json.loads(messages),
            format_from_json(answer),
            readout,
            bool(reason),
            max_tokens,
            temperature,
            pictures,
        )

    def save(self, request: Request, reply: Reply) -> None:
        text = reply.text.encode(errors="replace").decode()  # JSON can carry half an emoji, and SQLite cannot.
        packed = reply.probabilities and struct.pack(f"<{len(reply.probabilities)}d", *reply.probabilities)
        self._db.execute(
            "INSERT OR REPLACE INTO replies SELECT id, ?, ?, ?, ?, ?, ? FROM requests WHERE digest = ?",
            (text, reply.finish, packed, json.dumps(reply.notes), reply.input_tokens, reply.output_tokens, request.id),
        )

    def charge(self, request: Request, charge: Charge) -> None:
        """A request that failed after it was paid for, and is asked again, is paid for again."""
        query = """INSERT INTO charges SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM requests WHERE digest = ?
            ON CONFLICT (request) DO UPDATE SET input_tokens = input_tokens + excluded.input_tokens,
            output_tokens = output_tokens + excluded.output_tokens, dollars = dollars + excluded.dollars"""
        self._db.execute(query, (*charge, request.id))

    def reprice(self, model: str, rates: tuple[float, float]) -> None:
        query = "UPDATE charges SET dollars = (input_tokens * ? + output_tokens * ?) / 1e6 * share WHERE model = ?"
        self._db.execute(query, (*rates, model))

    def spending(self) -> list[dict[str, Any]]:
        """The charges of each plan and role, summed. `dollars` is None where a price is unknown."""
        rows = self._db.execute(
            """SELECT plan, role, model, COUNT(*) AS replies, SUM(input_tokens) AS input_tokens,
            SUM(output_tokens) AS output_tokens, SUM(estimated) AS estimated, SUM(dollars) AS dollars
            FROM charges GROUP BY plan, role"""
        )
        return [{column[0]: value for column, value in zip(rows.description, row, strict=True)} for row in rows]

    def cost(self, plan: int) -> float:
        """The dollars that the replies to a plan's questions cost, whichever plan asked for them first."""
        query = "SELECT TOTAL(dollars) FROM charges WHERE request IN (SELECT request FROM questions WHERE plan = ?)"
        return float(self._db.execute(query, (plan,)).fetchone()[0])

    def add_batch(self, plan: int, role: Role, model: str, requests: Sequence[int], notes: Sequence[str]) -> Batch:
        """Save the intent to send a batch, so that it outlasts even a power cut."""
        self._db.execute("PRAGMA synchronous = FULL")
        row = (plan, role, model, json.dumps(list(requests)), json.dumps(notes), sent := _now())
        ((batch,),) = self._db.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL) RETURNING id", row)
        self._db.execute("PRAGMA synchronous = NORMAL")
        return Batch(batch, plan, role, model, requests, notes, sent, None)

    def name_batch(self, batch: Batch, name: str) -> Batch:
        self._db.execute("UPDATE batches SET name = ? WHERE id = ?", (name, batch.id))
        return batch._replace(name=name)

    def drop_batch(self, batch: Batch) -> None:
        self._db.execute("DELETE FROM batches WHERE id = ?", (batch.id,))

    def batches(self) -> list[Batch]:
        """Those that have not been collected."""
        return [
            Batch(id, plan, role, model, json.loads(requests), json.loads(notes), sent, name)
            for id, plan, role, model, requests, notes, sent, name in self._db.execute("SELECT * FROM batches")
        ]

    def reply(self, request: Request) -> Reply | None:
        query = (
            f"SELECT {_REPLY} FROM requests JOIN replies ON replies.request = id WHERE digest = ? AND finish != 'error'"
        )
        row = self._db.execute(query, (self._answered_by(request),)).fetchone()
        return row and _reply(*row)

    def plans(self) -> list[SavedPlan]:
        rows = self._db.execute("SELECT * FROM plans ORDER BY turn")
        return [
            SavedPlan(id, slot, json.loads(plan), turn, at, json.loads(outcome))
            for id, slot, plan, turn, at, outcome in rows
        ]

    def parameters(self, identity: Mapping[str, Any]) -> float | None:
        """A model's size, if an earlier plan recorded it."""
        seen = (saved.outcome.get("models", {}).get("subject", {}) for saved in self.plans())
        return next(
            (model["parameters"] for model in seen if "parameters" in model and identity.items() <= model.items()), None
        )

    def answers(self, plan: int, start: int = 0) -> list[Answer]:
        """Replies are read afresh each time, so that a better reader improves old runs too."""
        return [
            _answer(*row)
            for row in self._db.execute(f"SELECT {_ANSWER} FROM {_JOINED} ORDER BY position", (plan, start))
        ]

    def text(self, plan: int, position: int) -> str:
        return str(
            self._db.execute(
                f"SELECT COALESCE(text, '') FROM {_JOINED} ORDER BY position LIMIT 1", (plan, position)
            ).fetchone()[0]
        )

    def notes(self, plan: int) -> Iterator[tuple[Role, list[str], int]]:
        """Each distinct set of notes on replies, with the role that gave them and their number."""
        query = f"SELECT role, notes, COUNT(*) FROM {_JOINED} AND notes != '[]' GROUP BY role, notes"
        return ((role, json.loads(notes), count) for role, notes, count in self._db.execute(query, (plan, 0)))

    def exchanges(self, plan: int, start: int = 0) -> Iterator[dict[str, Any]]:
        """Every question from position `start` that has a reply, with all its text."""
        columns = f"readout, messages, pictures, notes, input_tokens, output_tokens, {_ANSWER}"
        query = f"SELECT {columns} FROM {_JOINED} AND finish IS NOT NULL ORDER BY position"
        for readout, messages, pictures, notes, tokens_in, tokens_out, *row in self._db.execute(query, (plan, start)):
            answer, (shown, text, finish, packed) = _answer(*row), row[-4:]
            options = getattr(format_from_json(shown), "options", None)
            yield {
                **{name: getattr(answer, name) for name in ("role", "item", "repeat", "cluster", "facet")},
                "messages": json.loads(messages),
                "pictures": pictures.split(),
                "options": options,
                "key": answer.key,
                "readout": readout,
                "reply": text,
                "status": answer.status,
                "value": answer.value,
                "choice": options[answer.value] if options and isinstance(answer.value, int) else None,
                "probabilities": packed and [None if math.isnan(p) else p for p in _unpacked(packed)],
                "finish": finish,
                "notes": json.loads(notes),
                "input_tokens": tokens_in,
                "output_tokens": tokens_out,
            }


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _unpacked(packed: bytes) -> Sequence[float]:
    return struct.unpack(f"<{len(packed) // 8}d", packed)


def _reply(text: str, finish: Any, packed: bytes | None, notes: str = "[]", *tokens: Any) -> Reply:
    return Reply(text, finish, None if packed is None else _unpacked(packed), _key(notes), *tokens)


_key = lru_cache(maxsize=65536)(json.loads)  # A large study repeats few keys, which its answers can then share.


@lru_cache(maxsize=4096)
def _read(answer: str, text: str, finish: str | None, packed: bytes | None) -> tuple[Reading, float | None]:
    if finish is None:
        return Reading("unasked"), None
    reply = _reply(text, finish, packed)
    reading = reply.read(format_from_json(answer))
    return reading, sum(reply.probabilities) if reply.probabilities and reading.status == "answered" else None


def _answer(item: str, cluster: str, key: str, facet: str | None, repeat: int, role: str, *reply: Any) -> Answer:
    reading, mass = _read(*reply)
    facet = facet and sys.intern(facet)
    what = (_key(key), facet, repeat, mass, _ROLES[role], format_from_json(reply[0]))
    return Answer(item, sys.intern(cluster), reading.status, reading.value, *what)


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    ((application,),), ((version,),) = (
        connection.execute("PRAGMA application_id"),
        connection.execute("PRAGMA user_version"),
    )
    if application != APPLICATION:
        raise InputError(f"{path} is not an empathometer run. Choose another folder.")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade empathometer.")
    if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):  # Lost rows would otherwise pass for unasked.
        raise sqlite3.DatabaseError("database disk image is malformed")


def _is_damage(error: Exception) -> bool:
    """As opposed to trouble with the disk, a lock or permissions."""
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
    try:
        with closing(
            sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, isolation_level=None)
        ) as connection:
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
    """The system lets go of it even if the process is killed."""
    try:
        with FileLock(folder / LOCK, timeout=0):
            yield
    except Timeout as error:
        raise InputError(f"{folder} is busy: another run is writing to it. Wait, or choose another with -o.") from error


@contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """The only writer of a run."""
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
            connection.executescript(ACCOUNTS)
        except (OSError, sqlite3.DatabaseError) as error:
            if _is_damage(error):
                raise _damaged(path, error) from error
            raise InputError(
                f"Cannot write to {folder}: {getattr(error, 'strerror', error)}. Choose another with -o."
            ) from error
        try:
            yield Store(connection, folder)
        except _DAMAGE as error:
            if _is_damage(error):
                raise _damaged(path, error) from error
            raise Stopped(f"Cannot write to {path}: {error}. Is the disk full?") from error
        finally:
            with suppress(sqlite3.DatabaseError):  # Back to a single file, unless someone is reading it.
                connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
