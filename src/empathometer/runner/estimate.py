"""What a plan will ask and cost, found without asking anything. It also finds bad input before any work is done."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from empathometer import run_folder
from empathometer.questions import Answer, Coded, Question, Reading, Request, Sentence, format_from_json
from empathometer.questions.coded import Coding
from empathometer.records import ASSESSOR
from empathometer.runner.ledger import BATCH_SHARE, CHARACTERS_A_TOKEN, prompt_tokens
from empathometer.runner.plan import Plan
from empathometer.store import Store

SAMPLE = 20_000  # Prompts with no saved reply. Beyond these, a measure's own count is used.
ROUNDS = 200  # Imagined replies might never satisfy a measure's rule for stopping.
SHORT_REPLY, LONG_REPLY = 10, 200  # Tokens.


@dataclass(frozen=True)
class Forecast:
    """`prompts` still to ask; a design that stops by itself may need up to `most_prompts`.

    They include a judge's and a seeker's. Tokens and `price` (in dollars) are rough, are for `prompts`, and leave out
    hidden reasoning.
    """

    model: str
    measure: str
    prompts: int
    most_prompts: int
    saved: int
    input_tokens: int
    output_tokens: int
    price: float | None


@dataclass
class _Tally:
    prompts: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def forecast(plans: Sequence[Plan], folder: Path | None, *, batch: bool = False) -> list[Forecast]:
    with ExitStack() as stack:
        saved = stack.enter_context(run_folder.reading(folder)) if folder and run_folder.exists(folder) else None
        counted: set[bytes] = set()
        return [_forecast(plan, saved, counted, BATCH_SHARE if batch else 1) for plan in plans]


def _forecast(plan: Plan, store: Store | None, counted: set[bytes], share: float) -> Forecast:
    """The plan is played through, with each saved reply, and an imagined one where there is none."""
    rounds = plan.measure.rounds(plan.setup)
    current = None if plan.skipped else next(rounds, None)
    tallies: dict[str, _Tally] = {role: _Tally() for role in plan.models if role != ASSESSOR}
    listed = coded = saved = imagined_rounds = 0
    unsaved = 0
    while current and imagined_rounds < ROUNDS:
        answers, sampled = [], False
        for question in current.questions:
            if sampled := plan.measure.prompts is not None and unsaved == SAMPLE:
                break
            request = plan.request(question)
            reply = store.reply(request) if store else None
            unsaved += reply is None
            if question.role == ASSESSOR:
                coded += 1
            elif reply:
                saved += 1
            elif request.id not in counted:
                counted.add(request.id)
                tally = tallies[question.role]
                tally.prompts += 1
                tally.input_tokens += prompt_tokens(request)
                tally.output_tokens += _reply_tokens(request)
            answers.append(_answer(question, reply.read(question.answer) if reply else _imagined(question, request)))
        listed += len(answers)
        imagined_rounds += bool(unsaved)
        if sampled:
            break
        try:
            current = rounds.send(answers)
        except StopIteration:
            current = None

    # What was not played through is taken to be like what was.
    expected = plan.measure.prompts(plan.setup) if (current or unsaved) and plan.measure.prompts else (listed, listed)
    new = sum(tally.prompts for tally in tallies.values())
    fewest, most = (new + round(max(0, count - listed) * (1 - coded / max(listed, 1))) for count in expected)
    scale = fewest / max(new, 1)
    prices = [_price(plan, role, tally) for role, tally in tallies.items() if tally.prompts]
    return Forecast(
        model=plan.model.label,
        measure=plan.title,
        prompts=fewest,
        most_prompts=most,
        saved=saved,
        input_tokens=round(scale * sum(tally.input_tokens for tally in tallies.values())),
        output_tokens=round(scale * sum(tally.output_tokens for tally in tallies.values())),
        price=None if None in prices or (fewest and not new) else scale * share * sum(filter(None, prices)),
    )


def _price(plan: Plan, role: str, tally: _Tally) -> float | None:
    """By the average request, as a list may charge more for a long one."""
    sent, written = round(tally.input_tokens / tally.prompts), round(tally.output_tokens / tally.prompts)
    each = plan.models[role].price(sent, written)
    return None if each is None else each * tally.prompts


def _reply_tokens(request: Request) -> int:
    long = request.reason or not request.answer.permitted
    return min(request.max_tokens, LONG_REPLY if long else SHORT_REPLY if request.readout == "text" else 0)


def _imagined(question: Question, request: Request) -> Reading:
    """A readable reply of the usual length. Open ones all differ, so that each needs a verdict of its own."""
    if isinstance(question.answer, Coding):
        asked = json.loads(question.text)
        sentence = Sentence(asked["text"], "other", [0] * len(asked["near"]), "courtesy")
        return Reading("answered", Coded("other", [sentence], "courtesy", empathy=50, specificity=0.5, risk=False))
    if question.answer.permitted:
        return _first_permitted(question.answer.json)
    filler = " and so on" * (_reply_tokens(request) * CHARACTERS_A_TOKEN // 10)
    return question.answer.read(f"{request.id.hex()[:12]}{filler}.")


@lru_cache(maxsize=64)
def _first_permitted(saved: str) -> Reading:
    answer = format_from_json(saved)
    return answer.from_probabilities([1.0] + [0.0] * (len(answer.permitted) - 1))


def _answer(question: Question, reading: Reading) -> Answer:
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
