"""From saved replies to answers. They are read afresh each time, so that a better reader improves old runs too."""

import json
import math
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from empathometer.questions import Answer, Finish, Reading, Reply, format_from_json
from empathometer.store import SavedExchange, Store, unpacked

_key = lru_cache(maxsize=65536)(json.loads)  # A large study repeats few keys, which its answers can then share.


def answers_of(store: Store, plan: int, start: int = 0) -> list[Answer]:
    return [_answer(*row) for row in store.replies(plan, start)]


def answer_in(exchange: SavedExchange) -> Answer:
    return _answer(*exchange.reply)


def rows_of(store: Store, plan: int) -> Iterator[dict[str, Any]]:
    """Each question that has a reply, as `export` gives it."""
    for saved in store.exchanges(plan):
        answer, probabilities = answer_in(saved), unpacked(saved.reply.probabilities)
        options = getattr(answer.format, "options", None)
        yield {
            **{name: getattr(answer, name) for name in ("role", "item", "repeat", "cluster", "facet")},
            "messages": saved.messages,
            "pictures": saved.pictures,
            "options": options,
            "key": answer.key,
            "readout": saved.readout,
            "reply": saved.reply.text,
            "status": answer.status,
            "value": answer.value,
            "choice": options[answer.value] if options and isinstance(answer.value, int) else None,
            "probabilities": probabilities and [None if math.isnan(each) else each for each in probabilities],
            "finish": saved.reply.finish,
            "notes": saved.notes,
            "input_tokens": saved.input_tokens,
            "output_tokens": saved.output_tokens,
        }


def _answer(item: str, cluster: str, key: str, facet: str | None, repeat: int, role: str, *reply: Any) -> Answer:
    reading, mass = _read(*reply)
    about = (_key(key), facet and sys.intern(facet), repeat, mass, sys.intern(role), format_from_json(reply[0]))
    return Answer(item, sys.intern(cluster), reading.status, reading.value, *about)


@lru_cache(maxsize=4096)
def _read(format: str, text: str, finish: Finish | None, packed: bytes | None) -> tuple[Reading, float | None]:
    """The reading, and the probability that fell on the permitted answers."""
    if finish is None:
        return Reading("unasked"), None
    reply = Reply(text, finish, unpacked(packed))
    reading = reply.read(format_from_json(format))
    return reading, sum(reply.probabilities) if reply.probabilities and reading.status == "answered" else None
