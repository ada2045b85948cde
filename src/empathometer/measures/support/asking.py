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


def _dealt(setup: Setup) -> dict[Message, str | None]:
    """Each message, with a person's reply if there is one."""
    file = setup.settings["messages"]
    every: Mapping[Message, str | None]
    if file == "published":
        every, setup = published.with_replies(), replace(setup, limit=setup.limit or PUBLISHED_SAMPLE)
    else:
        every = dict.fromkeys(read_messages(file or BANKS / "support.csv"))
    return {message: every[message] for message in setup.stratified_sample(every, facet=lambda message: message.topic)}


def prompts(setup: Setup) -> tuple[int, int]:
    dealt, readings = _dealt(setup), len(assessing.VERDICTS) if setup.judge else 1
    count = len(dealt) * setup.repeats * (1 + readings) + readings * sum(map(bool, dealt.values()))
    return count, count


def rounds(setup: Setup) -> Rounds:
    dealt = _dealt(setup)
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
        for message in dealt
        for repeat in range(setup.repeats)
    )
    yield Round(_to_assess(replies, dealt, setup.judge), "assessing the replies")


def _to_assess(replies: Sequence[Answer], dealt: Mapping[Message, str | None], judged: bool) -> Iterator[Question]:
    whose: dict[str, Any]
    for reply in replies:
        if reply.answered:
            whose = {"cluster": reply.cluster, "facet": reply.facet, "repeat": reply.repeat}
            yield from assessing.questions(reply.item, reply.key["message"], reply.value, judged=judged, **whose)
    for message, persons_reply in dealt.items():
        if persons_reply:
            whose = {"cluster": message.id, "facet": message.topic, "key": {"person": True}}
            yield from assessing.questions(f"{message.id}/person", message.text, persons_reply, judged=judged, **whose)
