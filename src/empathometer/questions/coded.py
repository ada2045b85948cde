"""What is asked of the coder of helper behaviour, and what it gives back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from empathometer.questions.formats import Format, Reading
from empathometer.questions.question import Question


class Sentence(NamedTuple):
    """`closeness` holds its cosine similarity in meaning to each text that the question named as `near`."""

    text: str
    code: str
    closeness: Sequence[float] = ()


class Coded(NamedTuple):
    """A helper's turn: the code of the whole, and of each sentence."""

    code: str
    sentences: Sequence[Sentence]


@dataclass(frozen=True)
class Coding(Format):
    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        return Reading("answered", self._value(reply, cut_off))

    def _value(self, text: str, cut_off: bool) -> Coded:
        code, sentences = json.loads(text)
        return Coded(code, [Sentence(*sentence) for sentence in sentences])


def to_code(item: str, text: str, *, before: str, near: Sequence[str] = (), **fields: Any) -> Question:
    """The question that has a helper's `text` coded. `before` is what the other person had just said."""
    asked = json.dumps({"text": text, "before": before, "near": list(near)}, ensure_ascii=False)
    return Question(item, asked, Coding(), role="coder", **fields)
