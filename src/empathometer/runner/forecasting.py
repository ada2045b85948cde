"""What a plan will ask and cost, found without asking anything. It also finds bad input before any work is done."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from empathometer import store
from empathometer.questions import Answer, Question, Reply
from empathometer.runner.planning import Plan
from empathometer.store import Store

SAMPLE = 20_000  # Prompts. Beyond these, a measure's own count is used.
CHARACTERS_A_TOKEN = 4
PICTURE_TOKENS = 800
SHORT_REPLY, LONG_REPLY = 10, 200  # Tokens.


@dataclass(frozen=True)
class Forecast:
    """`prompts` still to ask; a design that stops by itself may need up to `most_prompts`.

    Tokens and `price` (in dollars) are rough, are for `prompts`, and leave out a model's hidden reasoning.
    """

    model: str
    measure: str
    prompts: int
    most_prompts: int
    saved: int
    input_tokens: int
    output_tokens: int
    price: float | None


def forecast(plans: Sequence[Plan], folder: Path | None) -> list[Forecast]:
    with ExitStack() as stack:
        exists = folder and (folder / store.FILE).is_file() and (folder / store.FILE).stat().st_size
        saved = stack.enter_context(store.reading(folder)) if folder and exists else None
        counted: set[bytes] = set()
        return [_forecast(plan, saved, counted) for plan in plans]


def _forecast(plan: Plan, store: Store | None, counted: set[bytes]) -> Forecast:
    cap = SAMPLE if plan.measure.prompts else None
    rounds = plan.measure.rounds(plan.setup)
    current = None if plan.skipped else next(rounds, None)
    listed = saved = new = tokens_in = tokens_out = 0
    while current:
        answers, start = [], listed
        for question in islice(current.questions, cap):
            request = plan.request(question)
            listed += 1
            if reply := store and store.reply(request):
                answers.append(_answer(question, reply))
            elif request.id not in counted:
                counted.add(request.id)
                new += 1
                characters = sum(len(message["content"]) for message in request.messages)
                tokens_in += characters // CHARACTERS_A_TOKEN + PICTURE_TOKENS * len(request.pictures)
                long = request.reason or not request.answer.permitted
                tokens_out += min(request.max_tokens, LONG_REPLY if long else SHORT_REPLY * (request.readout == "text"))
        saved += len(answers)
        if len(answers) < listed - start or len(answers) == cap:
            break
        try:  # A round that is all saved decides the next one, just as it will in the run.
            current = rounds.send(answers)
        except StopIteration:
            current = None

    expected = plan.measure.prompts(plan.setup) if current and plan.measure.prompts else (listed, listed)
    fewest, most = (new + max(0, count - listed) for count in expected)
    each_in, each_out = tokens_in / max(new, 1), tokens_out / max(new, 1)
    each = plan.model.price(round(each_in), round(each_out))
    price = None if each is None else each * fewest
    return Forecast(
        plan.model.label, plan.title, fewest, most, saved, round(each_in * fewest), round(each_out * fewest), price
    )


def _answer(question: Question, reply: Reply) -> Answer:
    reading = reply.read(question.answer)
    return Answer(
        question.item,
        question.cluster,
        reading.status,
        reading.value,
        question.key,
        question.facet,
        question.repeat,
        role=question.role,
    )
