"""From a question to the request that a model is sent, and the digest under which its reply is saved."""

import hashlib
import json
from typing import NamedTuple

from empathometer.models.base import Model
from empathometer.questions import Question, Readout, Request


class Manner(NamedTuple):
    """Prompt and sampling settings. One that is None comes from the question, or else from the model."""

    system: str | None = None
    readout: Readout | None = None
    reason: bool = False
    temperature: float = 0
    max_tokens: int | None = None
    seed: int = 0
    edition: int = 0  # Raised to ask an unpinned model afresh, in place of reusing its saved replies.


def request_for(question: Question, model: Model, manner: Manner) -> Request:
    """Any change to what is hashed here makes users pay again for their saved replies."""
    messages, answer, reason = question.messages(manner.system), question.answer, manner.reason
    readout = (manner.readout or model.readouts[0]) if answer.permitted else "text"
    max_tokens, temperature = manner.max_tokens or question.max_tokens or model.max_tokens, float(manner.temperature)
    lead_in = answer.lead_in if readout == "probability" else None
    pictures = [hashlib.sha256(picture).hexdigest() for picture in question.pictures]

    def digest_under(limit: int) -> bytes:
        # Probabilities are not sampled, so they are the same for every repeat, seed and temperature.
        sampling = [limit, temperature, manner.seed, question.repeat] if readout == "text" or reason else None
        whole = [model.identity.json, messages, pictures, answer.json, readout, lead_in, reason, sampling]
        digest = hashlib.sha256(json.dumps(whole).encode()).digest()[:16]
        if model.pinned or not manner.edition:
            return digest
        # The first bytes are the request's seed, which stays the same in every edition.
        return digest[:4] + hashlib.sha256(digest + str(manner.edition).encode()).digest()[:12]

    fields = (digest_under(max_tokens), messages, answer, readout, reason, max_tokens, temperature, question.pictures)
    return Request(*fields, id_under=digest_under if readout == "text" else None)
