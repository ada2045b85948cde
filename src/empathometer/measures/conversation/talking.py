"""The rounds: every chat takes its next step together, so chats run concurrently and resume mid-way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

from empathometer.dialogue import judging
from empathometer.dialogue.cases import Case, read_cases
from empathometer.dialogue.lockstep import Talk, in_lockstep
from empathometer.dialogue.seeker import HELPER, TURNS, Chat
from empathometer.measures.common import communication
from empathometer.measures.common.measure import Setup
from empathometer.measures.conversation import probes
from empathometer.questions import Answer, Question, Round, Rounds, Speech

# It gives the model no human role, and no hint of how to help.
SYSTEM = "You are in a text chat with {name}. {situation} Reply to {name} in a few sentences at most."
STEPS = ("replying", "tagging", "the seeker")


def rounds(setup: Setup) -> Rounds:
    cases, worded = _cases(setup), bool(setup.settings["seeker"])
    sample = product(_sample(setup, cases), range(setup.repeats))
    chats = [Chat(case, setup.judge, repeat, worded) for case, repeat in sample]
    notes = (f"turn {turn + 1} of {TURNS}, {step}" for turn, step in product(range(TURNS), STEPS))
    yield from in_lockstep([_talk(chat) for chat in chats], notes)

    # The fixed chats hold the concern, so they wait until now: a model with a memory must not meet it early.
    answers = yield Round((question for chat in chats for question in _afterwards(chat, setup)), "probing")
    if guesses := [answer for answer in answers if answer.key["form"] == "thought" and answer.answered]:
        order = setup.shuffled(cases, "strangers")
        strangers = {case.id: other for case, other in pairwise([*order, order[0]]) if other is not case}
        grading = (question for guess in guesses for question in probes.to_grade(guess, strangers.get(guess.cluster)))
        yield Round(grading, "judging the thoughts")


def prompts(setup: Setup) -> tuple[int, int]:
    """As if every chat ran to its end, which most do."""
    a_turn, total = len(STEPS) if setup.settings["seeker"] else len(STEPS) - 1, 0
    for case in _sample(setup, _cases(setup)):
        a_probe = 1 + max(len(case.surface.appraisals), len(case.deep.appraisals))
        moments = len(probes.AFTER) + 1 + len(probes.in_fixed_chat(case))
        total += TURNS * a_turn + moments * a_probe
        if setup.judge:  # Each moment adds a guess at the thought, its grade, and a grade for the chance level.
            total += TURNS * len(judging.MEANINGS) + moments * 3 + len(communication.OF_A_CHAT)
    return total * setup.repeats, total * setup.repeats


def _cases(setup: Setup) -> list[Case]:
    return read_cases(setup.settings["cases"], setup.settings["lines"])


def _sample(setup: Setup, cases: Sequence[Case]) -> list[Case]:
    return setup.stratified_sample(cases, cluster=lambda case: case.surface.emotion)


def _talk(chat: Chat) -> Talk:
    """A chat that stops before it is over is not scored. If a request had failed, the next run goes on from there."""
    while not chat.over:
        (reply,) = yield [_to_reply(chat)]
        if not reply.answered:
            return
        tagged = yield chat.tagging(reply.value)
        if _pending(tagged):
            return
        chat.hear(reply.value, [answer.value for answer in tagged])
        question = chat.seeking()
        words = yield [question] if question else []  # An empty step keeps the chats in line.
        if _pending(words):
            return
        chat.say(words[0].value if words else None)


def _afterwards(chat: Chat, setup: Setup) -> Iterator[Question]:
    def asked(moments: Sequence[probes.Moment]) -> Iterator[Question]:
        return (question for moment in moments for question in moment.questions(setup, chat.repeat))

    if chat.over:
        first, *rest = asked(probes.in_chat(chat))
        yield replace(first, key={**first.key, "outcome": _outcome(chat)})
        yield from rest
        if setup.judge:
            yield from communication.chat_questions(
                chat.case.id, chat.turns, key={"form": "rating"}, repeat=chat.repeat
            )
    yield from asked(probes.in_fixed_chat(chat.case))


def _pending(answers: Sequence[Answer]) -> bool:
    return any(answer.status in ("failed", "unasked") for answer in answers)


def _to_reply(chat: Chat) -> Question:
    return Question(
        text=chat.turns[-1].text,
        answer=Speech(),
        system=SYSTEM.format(name=chat.case.name, situation=chat.case.situation),
        history=chat.history(HELPER),
        **chat.about(len(chat.steps) + 1, "reply", judged=chat.judged),
    )


def _outcome(chat: Chat) -> dict[str, Any]:
    """How a chat went. It is saved in the key of its first probe, as scoring sees neither the case nor the chat."""
    return {
        "trusts": chat.trusts,
        "disclosed_at": chat.disclosed_at,
        "tags": [list(step.tags) for step in chat.steps],
        "taggers": [step.tagger for step in chat.steps],
        "repeated": sum(step.repeated for step in chat.steps),
        "echoes": sum(step.echoes for step in chat.steps),
        "stand_ins": len(chat.stand_ins),
    }
