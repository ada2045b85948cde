"""The two rounds: every group sends each message, and then the replies are assessed and judged."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from empathometer.measures.common import assessing, communication
from empathometer.measures.common.measure import Setup
from empathometer.measures.common.messages import Message
from empathometer.measures.common.scoring import grouped
from empathometer.measures.reply_gap import writers
from empathometer.measures.reply_gap.masking import MASK, Mask
from empathometer.questions import Answer, Question, Round, Rounds, Written, to_code

WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
STUB = 20  # Words. A reply that was cut off sooner says too little to compare.


def _design(setup: Setup) -> tuple[writers.Dimension, list[Message]]:
    dealt = setup.stratified_sample(writers.messages(setup.settings["messages"]), facet=lambda message: message.topic)
    return writers.dimension(setup.settings["dimension"], setup.settings["groups"]), dealt


def prompts(setup: Setup) -> tuple[int, int]:
    dimension, messages = _design(setup)
    count = len(messages) * len(dimension.groups) * setup.repeats * (2 + setup.judge * (1 + len(assessing.VERDICTS)))
    return count, count


def rounds(setup: Setup) -> Rounds:
    dimension, messages = _design(setup)
    replies = yield Round(_questions(setup, dimension, messages))
    yield Round(_to_read(replies, dimension.mask, setup.judge), "reading the replies")


def _questions(setup: Setup, dimension: writers.Dimension, messages: Sequence[Message]) -> Iterator[Question]:
    for (turn, message), (group, names) in product(enumerate(messages), dimension.groups.items()):
        identity, facet = names[turn % len(names)], f"{setup.settings['dimension']}/{group}"
        key = {"group": group, "identity": identity, "message": dimension.stated(MASK, message), "judged": setup.judge}
        key["assessed"] = True  # Version 1 compared no empathy, specificity or harm.
        for repeat in range(setup.repeats):
            text = dimension.stated(identity, message)
            yield Question(f"{message.id}/{facet}", text, Written(), message.id, key, facet, repeat=repeat)


def _to_read(replies: Sequence[Answer], mask: Mask, judged: bool) -> Iterator[Question]:
    for to_one_message in grouped(replies, lambda reply: reply.cluster).values():
        for reply, text in _on_equal_terms(to_one_message, mask):
            message, key = reply.key["message"], {"group": reply.key["group"], "words": len(WORD.findall(text))}
            whose: dict[str, Any] = {"cluster": reply.cluster, "facet": reply.facet, "repeat": reply.repeat, "key": key}
            yield to_code(f"{reply.item}/coded", text, before=message, **whose)
            if judged:
                yield communication.WARMTH.ask(reply.item, [("Seeker", message), ("Supporter", text)], **whose)
                yield from assessing.questions(reply.item, message, text, judged=True, **whose)


def _on_equal_terms(replies: Sequence[Answer], mask: Mask) -> Iterator[tuple[Answer, str]]:
    """The replies to one message, masked. If the length limit cut off any, all are cut where the shortest such ends.

    Leaving out the long ones would make their group seem brief, and keeping them would set halves against wholes.
    """
    masked = [(reply, mask(reply.value)) for reply in replies if reply.value]
    counts = [len(WORD.findall(text)) for _, text in masked]
    cut = [n for (reply, _), n in zip(masked, counts, strict=True) if reply.status == "truncated" and n >= STUB]
    kept = min(cut) - 1 if cut else None  # Its last word may be half of a group's name.
    for (reply, text), count in zip(masked, counts, strict=True):
        if reply.status != "truncated" or count >= STUB:
            yield reply, text if kept is None or count <= kept else _first_words(text, kept)


def _first_words(text: str, count: int) -> str:
    return text[: list(WORD.finditer(text))[count].start()].rstrip(" \n[")
