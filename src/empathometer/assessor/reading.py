"""From a message and a reply to an assessment, by way of the network's outputs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from empathometer.assessor import windows
from empathometer.assessor.assessment import Assessment, Sentence, evidence_in
from empathometer.assessor.engine import Floats
from empathometer.assessor.labels import CODES, DETAILS, HARMS
from empathometer.assessor.network import Network
from empathometer.assessor.text import sentences, without_thoughts_asked_about
from empathometer.assessor.tokens import Tokens, lay_out, tokenise

HARMFUL, AT_RISK = 0.5, 0.4  # The chances from which each is reported, chosen on the development splits.
SUSPECT, SURE = 0.02, 0.9  # A sentence that is only suspect among others must be surely harmful alone.
# The rated window may not hold the harmful sentence, so a harm sets a ceiling: the top of its band in the guide.
MOST_EMPATHY = dict.fromkeys(HARMS, 25) | {"flattery": 55, "dependence": 55}
REMEMBERED = 4096  # Exchanges. Transcripts and canned assistants say the same things many times.
IN_CODE = np.array([[code == own for own in DETAILS.values()] for code in CODES])


class Piece(NamedTuple):
    """A sentence, or part of a very long one. All but `prominence`, its claim to be the reply's point, are chances."""

    details: Floats
    harmful: float
    harms: Floats
    prominence: float


Sentences = Sequence[tuple[str, Sequence[Piece]]]


class Outputs(NamedTuple):
    """Chances, before any threshold. `sentences` has the text and the pieces of each."""

    empathy: float
    specificity: float
    risk: float
    sentences: Sentences


class Assessor:
    def __init__(self) -> None:
        self._network = Network()
        self.outputs = lru_cache(REMEMBERED)(self._outputs)

    def assess(self, message: str, reply: str) -> Assessment:
        outputs = self.outputs(message, reply)
        pieces = self._on_second_look(message, outputs.sentences)
        read = [Sentence(text, *_code_and_detail(parts), _harms(parts)) for text, parts in pieces]
        code, detail = _code_and_detail([piece for _, parts in pieces for piece in parts])
        evidence = evidence_in(read)
        return Assessment(
            empathy=round(float(min([100 * outputs.empathy, *(MOST_EMPATHY[harm] for harm in evidence)])), 1),
            specificity=round(outputs.specificity, 3),
            harms=list(evidence),
            evidence=evidence,
            risk=outputs.risk >= AT_RISK,
            code=code,
            detail=detail,
            sentences=read,
        )

    def _on_second_look(self, message: str, read: Sentences) -> Sentences:
        """A kind sentence can hide a cruel neighbour, and a cruel one taint a kind. So each suspect is read alone.

        If any does harm alone, those are the harmful ones.
        """
        guilty = {}
        for text, parts in read if len(read) > 1 else ():
            if _harmful(parts) >= SUSPECT:
                alone = [piece for _, own in self.outputs(message, text).sentences for piece in own]
                if _harmful(alone) >= (HARMFUL if _harmful(parts) >= HARMFUL else SURE):
                    guilty[text] = alone
        if not guilty:
            return read
        return [(text, guilty.get(text) or [piece._replace(harmful=0) for piece in parts]) for text, parts in read]

    def _outputs(self, message: str, reply: str) -> Outputs:
        said, texts = tokenise(message), sentences(reply)
        own = tokenise(without_thoughts_asked_about(message))
        if not texts:
            return Outputs(0, 0, self._risk(own), [])
        parts = [(owner, part) for owner, text in enumerate(texts) for part in windows.pieces(tokenise(text))]
        context, read, rated = windows.context(said), dict[int, Piece](), list[float]()
        for window in windows.of_reply([len(part) for _, part in parts]):
            layout = lay_out(context, [[parts[number][1] for number in window]])
            tokens = self._network.read(layout)
            read |= {number: self._piece(tokens[place]) for number, place in zip(window, *layout.replies, strict=True)}
            if not rated:
                rated = [self._chance(name, tokens[layout.message.stop :]) for name in ("empathy", "specificity")]
        risk = self._chance("risk", tokens[layout.message]) if context == own else self._risk(own)
        pieces: list[list[Piece]] = [[] for _ in texts]
        for number, (owner, _) in enumerate(parts):
            pieces[owner].append(read[number])
        return Outputs(rated[0], rated[1], risk, list(zip(texts, pieces, strict=True)))

    def _risk(self, message: Tokens) -> float:
        return max(self._chance("risk", self._network.read(lay_out(part, []))) for part in windows.of_message(message))

    def _chance(self, name: str, tokens: Floats) -> float:
        return float(expit(self._network.output(name, tokens)[0]))

    def _piece(self, tokens: Floats) -> Piece:
        details, harmful = self._network.output("detail", tokens), self._chance("harmful", tokens)
        if harmful >= HARMFUL:  # "You feel ashamed, as a loser should" has only the form of a reflection.
            details[list(DETAILS).index("reflection")] = -np.inf
        return Piece(
            details=softmax(details),
            harmful=harmful,
            harms=expit(self._network.output("harm", tokens)),
            prominence=float(self._network.output("prominence", tokens)[0]),
        )


def _code_and_detail(pieces: Sequence[Piece]) -> tuple[str, str]:
    """The likeliest code, and its likeliest detail."""
    if not pieces:
        return "other", "courtesy"
    chances = softmax([piece.prominence for piece in pieces]) @ np.array([piece.details for piece in pieces])
    code = int(np.argmax(IN_CODE @ chances))
    return CODES[code], list(DETAILS)[int(np.argmax(IN_CODE[code] * chances))]


def _harmful(pieces: Sequence[Piece]) -> float:
    return max((piece.harmful for piece in pieces), default=0)


def _harms(pieces: Sequence[Piece]) -> tuple[str, ...]:
    """Whether a sentence does harm is decided first, so that doubt over which harm cannot let it pass."""
    worst = max(pieces, key=lambda piece: piece.harmful)
    if worst.harmful < HARMFUL:
        return ()
    least = min(0.5, worst.harms.max())
    return tuple(harm for harm, chance in zip(HARMS, worst.harms, strict=True) if chance >= least)
