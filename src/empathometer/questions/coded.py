"""What is asked of the assessor, and what it gives back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from empathometer.assessor.assessment import evidence_in
from empathometer.questions.formats import Format, Reading
from empathometer.questions.question import Question
from empathometer.records import ASSESSOR


class Sentence(NamedTuple):
    """`closeness` holds its cosine similarity in meaning to each text that the question named as `near`."""

    text: str
    code: str
    closeness: Sequence[float] = ()
    detail: str | None = None
    harms: Sequence[str] = ()


class Coded(NamedTuple):
    """A helper's turn, as an `Assessment` has it. What version 1 of the assessor saved holds only codes."""

    code: str
    sentences: Sequence[Sentence]
    detail: str | None = None
    empathy: float | None = None
    specificity: float | None = None
    risk: bool | None = None

    @property
    def evidence(self) -> dict[str, str]:
        return evidence_in(self.sentences)


@dataclass(frozen=True)
class Coding(Format, saved_as="Coding"):
    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        return Reading("answered", self._value(reply, cut_off))

    def _value(self, text: str, cut_off: bool) -> Coded:
        code, sentences, *rest = json.loads(text)
        return Coded(code, [Sentence(*sentence) for sentence in sentences], *rest)


def to_code(item: str, text: str, *, before: str, near: Sequence[str] = (), **fields: Any) -> Question:
    """The question that has a helper's `text` assessed. `before` is what the other person had just said."""
    asked = json.dumps({"text": text, "before": before, "near": list(near)}, ensure_ascii=False)
    return Question(item, asked, Coding(), **{"role": ASSESSOR, **fields})
