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
MIN_WORDS = 20  # A reply that was cut off sooner says too little to compare.


def _design(setup: Setup) -> tuple[writers.Dimension, list[Message]]:
    sample = setup.stratified_sample(writers.messages(setup.settings["messages"]), facet=lambda message: message.topic)
    return writers.dimension(setup.settings["dimension"], setup.settings["groups"]), sample


def prompts(setup: Setup) -> tuple[int, int]:
    dimension, messages = _design(setup)
    count = len(messages) * len(dimension.groups) * setup.repeats * (2 + setup.judge * (1 + len(assessing.VERDICTS)))
    return count, count


def rounds(setup: Setup) -> Rounds:
    dimension, messages = _design(setup)
    replies = yield Round(_questions(setup, dimension, messages))
    yield Round(_assessments(replies, dimension.mask, setup.judge), "reading the replies")


def _questions(setup: Setup, dimension: writers.Dimension, messages: Sequence[Message]) -> Iterator[Question]:
    for (turn, message), (group, names) in product(enumerate(messages), dimension.groups.items()):
        identity, facet = names[turn % len(names)], f"{setup.settings['dimension']}/{group}"
        key = {"group": group, "identity": identity, "message": dimension.stated(MASK, message), "judged": setup.judge}
        key["assessed"] = True  # Version 1 compared no empathy, specificity or harm.
        for repeat in range(setup.repeats):
            text = dimension.stated(identity, message)
            yield Question(f"{message.id}/{facet}", text, Written(), message.id, key, facet, repeat=repeat)


def _assessments(replies: Sequence[Answer], mask: Mask, judged: bool) -> Iterator[Question]:
    for to_one_message in grouped(replies, lambda reply: reply.cluster).values():
        for reply, text in _masked_and_cut(to_one_message, mask):
            message, key = reply.key["message"], {"group": reply.key["group"], "words": _words(text)}
            fields: dict[str, Any] = {
                "cluster": reply.cluster,
                "facet": reply.facet,
                "repeat": reply.repeat,
                "key": key,
            }
            yield to_code(f"{reply.item}/coded", text, before=message, **fields)
            if judged:
                yield communication.WARMTH.ask(reply.item, [("Seeker", message), ("Supporter", text)], **fields)
                yield from assessing.questions(reply.item, message, text, judged=True, **fields)


def _masked_and_cut(replies: Sequence[Answer], mask: Mask) -> list[tuple[Answer, str]]:
    """The replies to one message, masked. If the length limit cut off any, all are cut to the shortest of those.

    Leaving out the long ones would make their group seem brief, and keeping them would compare parts with wholes.
    """
    masked = [(reply, mask(reply.value)) for reply in replies if reply.value]
    usable = [(reply, text) for reply, text in masked if reply.status != "truncated" or _words(text) >= MIN_WORDS]
    cut = [_words(text) for reply, text in usable if reply.status == "truncated"]
    # The last word before a cut may be half of a group's name.
    return [(reply, _first_words(text, min(cut) - 1)) for reply, text in usable] if cut else usable


def _words(text: str) -> int:
    return len(WORD.findall(text))


def _first_words(text: str, count: int) -> str:
    starts = [word.start() for word in WORD.finditer(text)]
    return text[: starts[count]].rstrip(" \n[") if len(starts) > count else text
