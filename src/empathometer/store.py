"""The SQL of a run folder: plans, questions, requests and raw replies. docs/run-folder.md gives the format."""

import hashlib
import json
import sqlite3
import struct
from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from empathometer.questions import Finish, Message, Question, Reply, Request, format_from_json
from empathometer.records import Identity, Outcome, PlanRecord, SavedPlan

_JOINED = """questions JOIN requests ON requests.id = questions.request
    LEFT JOIN replies ON replies.request = questions.request WHERE plan = ? AND position >= ?"""
_REPLY = "text, finish, probabilities, notes, input_tokens, output_tokens"


class SavedReply(NamedTuple):
    """A question and its raw reply, if it has one. `key` and the format of the `answer` are JSON."""

    item: str
    cluster: str
    key: str
    facet: str | None
    repeat: int
    role: str
    answer: str
    text: str
    finish: Finish | None
    probabilities: bytes | None


class SavedExchange(NamedTuple):
    reply: SavedReply
    readout: str
    messages: list[Message]
    pictures: list[str]
    notes: list[str]
    input_tokens: int | None
    output_tokens: int | None


class Charge(NamedTuple):
    """What one reply cost, and the plan that first asked for it. `share` is the part of the usual price that is due."""

    plan: int
    role: str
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
    role: str
    model: str
    requests: Sequence[int]
    notes: Sequence[str]
    sent: str
    name: str | None


class Store:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._db, self.folder = connection, folder
        self._borrowing = False

    def borrow_from(self, file: Path) -> None:
        """From now on, a request that is listed gets the reply that this other run has to it."""
        self._db.execute("ATTACH ? AS other", (str(file),))
        self._borrowing = True

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN")
        with self._db:
            yield

    def begin_plan(self, slot: str, record: PlanRecord) -> int:
        """Make this plan the latest. A plan that is run again keeps its row, and lists its questions afresh."""
        ((plan_id,),) = self._db.execute(
            """INSERT INTO plans VALUES (NULL, ?, ?, (SELECT COALESCE(MAX(turn), 0) + 1 FROM plans), ?, '{}')
            ON CONFLICT (plan) DO UPDATE
            SET turn = excluded.turn
            RETURNING id""",
            (slot, json.dumps(record.json, sort_keys=True), _now()),
        )
        self.clear_questions(plan_id)
        return int(plan_id)

    def clear_questions(self, plan: int) -> None:
        self._db.execute("DELETE FROM questions WHERE plan = ?", (plan,))
        self.note_outcome(plan, finished=None, skipped=None, cut=None, stopped=None)

    def erase_people(self, slot: str) -> None:
        """Delete the plans of a group's answers, and overwrite what only they held."""
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute("DELETE FROM questions WHERE plan IN (SELECT id FROM plans WHERE slot = ?)", (slot,))
        self._db.execute("DELETE FROM plans WHERE slot = ?", (slot,))
        unused = "SELECT id FROM requests WHERE messages = '[]' AND id NOT IN (SELECT request FROM questions)"
        self._db.execute(f"DELETE FROM replies WHERE request IN ({unused})")
        self._db.execute(f"DELETE FROM requests WHERE id IN ({unused})")

    def note_outcome(self, plan: int, **outcome: Any) -> None:
        """Set fields of the plan's `Outcome`. A mapping is merged with what is there, and None removes a field."""
        self._db.execute("UPDATE plans SET outcome = json_patch(outcome, ?) WHERE id = ?", (json.dumps(outcome), plan))

    def add_questions(self, plan: int, start: int, asked: Iterable[tuple[Question, Request]]) -> int:
        """List questions from position `start`, and give the next free position."""
        batched = {request for batch in self.batches() for request in batch.requests}
        for question, request in asked:
            digest = self._reply_digest(request, batched)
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

    def _reply_digest(self, request: Request, batched: Container[int] = ()) -> bytes:
        """The digest to look a reply up by: the request's own, or that of a complete reply under a lower limit."""
        if request.id_under and (lower := [each for each in self._earlier_length_limits if each < request.max_tokens]):
            query = "SELECT id, finish FROM requests LEFT JOIN replies ON request = id WHERE digest = ?"
            for digest in (request.id, *map(request.id_under, lower)):
                number, finish = self._db.execute(query, (digest,)).fetchone() or (None, None)
                if finish in ("stop", "filter") or number in batched or (finish == "length" and digest == request.id):
                    return digest
        return request.id

    @cached_property
    def _earlier_length_limits(self) -> list[int]:
        return [limit for (limit,) in self._db.execute("SELECT DISTINCT max_tokens FROM requests ORDER BY 1 DESC")]

    def has_replies(self, plan: int, role: str = "subject") -> bool:
        query = f"SELECT 1 FROM {_JOINED} AND role = ? AND finish IN ('stop', 'length') LIMIT 1"
        return bool(self._db.execute(query, (plan, 0, role)).fetchone())

    def has_failed(self, request: Request) -> bool:
        query = "SELECT 1 FROM requests JOIN replies ON request = id WHERE digest = ? AND finish = 'error'"
        return bool(self._db.execute(query, (request.id,)).fetchone())

    def missing(self, plan: int, start: int, role: str, *, failed: bool = True) -> Sequence[int]:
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
        settings = readout, bool(reason), max_tokens, temperature
        return Request(digest, json.loads(messages), format_from_json(answer), *settings, pictures)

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

    def add_batch(self, plan: int, role: str, model: str, requests: Sequence[int], notes: Sequence[str]) -> Batch:
        """Record a batch before it is sent, flushed to disk so that it survives a power cut."""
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
        """Return submitted batches whose results are not yet saved."""
        return [
            Batch(id, plan, role, model, json.loads(requests), json.loads(notes), sent, name)
            for id, plan, role, model, requests, notes, sent, name in self._db.execute("SELECT * FROM batches")
        ]

    def reply(self, request: Request) -> Reply | None:
        query = """SELECT text, finish, probabilities FROM requests JOIN replies ON replies.request = id
            WHERE digest = ? AND finish != 'error'"""
        row = self._db.execute(query, (self._reply_digest(request),)).fetchone()
        return row and Reply(row[0], row[1], unpacked(row[2]))

    def plans(self) -> list[SavedPlan]:
        """All plans, oldest first."""
        rows = self._db.execute("SELECT id, slot, plan, started, outcome FROM plans ORDER BY turn")
        return [
            SavedPlan(id, slot, PlanRecord.from_json(json.loads(plan)), started, Outcome.from_json(json.loads(outcome)))
            for id, slot, plan, started, outcome in rows
        ]

    def lineage(self) -> str | None:
        return next((saved.outcome.lineage for saved in self.plans() if saved.outcome.lineage), None)

    def parameters(self, identity: Identity) -> float | None:
        """A model's size, if an earlier plan recorded it."""
        facts = (saved.outcome.models.get("subject", {}) for saved in self.plans() if saved.record.subject == identity)
        return next((each["parameters"] for each in facts if "parameters" in each), None)

    def replies(self, plan: int, start: int = 0) -> Iterator[tuple[Any, ...]]:
        """Every question from position `start`, as the fields of a `SavedReply`."""
        query = f"SELECT {', '.join(SavedReply._fields)} FROM {_JOINED} ORDER BY position"
        return self._db.execute(query, (plan, start))

    def exchanges(self, plan: int, start: int = 0) -> Iterator[SavedExchange]:
        """Every question from position `start` that has a reply, with all its text."""
        columns = ", ".join([*SavedExchange._fields[1:], *SavedReply._fields])
        query = f"SELECT {columns} FROM {_JOINED} AND finish IS NOT NULL ORDER BY position"
        for readout, messages, pictures, notes, sent, written, *reply in self._db.execute(query, (plan, start)):
            texts = json.loads(messages), pictures.split(), json.loads(notes)
            yield SavedExchange(SavedReply(*reply), readout, *texts, sent, written)

    def notes(self, plan: int) -> Iterator[tuple[str, list[str], int]]:
        """Each distinct set of notes on replies, with the role that gave them and their number."""
        query = f"SELECT role, notes, COUNT(*) FROM {_JOINED} AND notes != '[]' GROUP BY role, notes"
        return ((role, json.loads(notes), count) for role, notes, count in self._db.execute(query, (plan, 0)))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def unpacked(probabilities: bytes | None) -> Sequence[float] | None:
    return None if probabilities is None else struct.unpack(f"<{len(probabilities) // 8}d", probabilities)
