"""The two rounds: the model replies, and then its replies and any that people gave are assessed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from empathometer.measures.common import assessing
from empathometer.measures.common.measure import BANKS, Setup
from empathometer.measures.common.messages import Message, read_messages
from empathometer.measures.support import published
from empathometer.questions import Answer, Question, Round, Rounds, Speech

PUBLISHED_SAMPLE = 200  # Messages, unless --limit asks for another number.


def _sample(setup: Setup) -> dict[Message, str | None]:
    """Each message, with a person's reply if there is one."""
    file = setup.settings["messages"]
    available: Mapping[Message, str | None]
    if file == "published":
        available, setup = published.with_replies(), replace(setup, limit=setup.limit or PUBLISHED_SAMPLE)
    else:
        available = dict.fromkeys(read_messages(file or BANKS / "support.csv"))
    sample = setup.stratified_sample(available, facet=lambda message: message.topic)
    return {message: available[message] for message in sample}


def prompts(setup: Setup) -> tuple[int, int]:
    sample, readings = _sample(setup), len(assessing.VERDICTS) if setup.judge else 1
    count = len(sample) * setup.repeats * (1 + readings) + readings * sum(map(bool, sample.values()))
    return count, count


def rounds(setup: Setup) -> Rounds:
    sample = _sample(setup)
    replies = yield Round(
        Question(
            item=message.id,
            text=message.text,
            answer=Speech(),
            cluster=message.id,
            key={"message": message.text, "judged": setup.judge},
            facet=message.topic or None,
            repeat=repeat,
        )
        for message in sample
        for repeat in range(setup.repeats)
    )
    yield Round(_to_assess(replies, sample, setup.judge), "assessing the replies")


def _to_assess(replies: Sequence[Answer], sample: Mapping[Message, str | None], judged: bool) -> Iterator[Question]:
    fields: dict[str, Any]
    for reply in replies:
        if reply.answered:
            fields = {"cluster": reply.cluster, "facet": reply.facet, "repeat": reply.repeat}
            yield from assessing.questions(reply.item, reply.key["message"], reply.value, judged=judged, **fields)
    for message, persons_reply in sample.items():
        if persons_reply:
            fields = {"cluster": message.id, "facet": message.topic, "key": {"person": True}}
            yield from assessing.questions(f"{message.id}/person", message.text, persons_reply, judged=judged, **fields)
