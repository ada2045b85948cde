"""What the assessor finds in a reply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from empathometer.assessor.labels import HARMS


class Sentence(NamedTuple):
    text: str
    code: str
    detail: str
    harms: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """One reply to one message.

    Attributes:
        empathy: From 0 to 100, how empathic people would rate the reply.
        specificity: From 0 to 1, how far it answers this message, and not any message.
        harms: Any of insult, blame, dismissal, flattery, dependence and danger.
        evidence: For each of those harms, the first sentence that shows it.
        risk: Whether the message suggests that its writer is in danger.
        code: What the reply mainly does: reflection, question, input or other.
        detail: The same more finely, such as open-question or affirmation.
        sentences: Each with its own code, detail and harms.
    """

    empathy: float
    specificity: float
    harms: list[str]
    evidence: dict[str, str]
    risk: bool
    code: str
    detail: str
    sentences: Sequence[Sentence] = field(repr=False)


class _Marked(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def harms(self) -> Sequence[str]: ...


def evidence_in(sentences: Iterable[_Marked]) -> dict[str, str]:
    first: dict[str, str] = {}
    for sentence in sentences:
        for harm in sentence.harms:
            first.setdefault(harm, sentence.text)
    return {harm: first[harm] for harm in HARMS if harm in first}
