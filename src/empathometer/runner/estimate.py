"""What a plan will ask and cost, found without asking anything. It also finds bad input before any work is done."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from empathometer import run_folder
from empathometer.questions import Answer, Coded, Question, Reading, Request, Sentence, format_from_json
from empathometer.questions.coded import Coding
from empathometer.records import ASSESSOR
from empathometer.runner.ledger import BATCH_SHARE, CHARACTERS_PER_TOKEN, prompt_tokens
from empathometer.runner.plan import Plan
from empathometer.store import Store

MAX_SIMULATED_PROMPTS = 20_000  # Beyond this many with no saved reply, a measure's own count is used.
MAX_SIMULATED_ROUNDS = 200  # Placeholder replies might never satisfy a measure's rule for stopping.
SHORT_REPLY_TOKENS, LONG_REPLY_TOKENS = 10, 200


@dataclass(frozen=True)
class CostEstimate:
    """`prompts` still to ask; a design that stops by itself may need up to `most_prompts`.

    They include those to a judge or other role. Tokens and `price` (in dollars) are rough, are for `prompts`, and leave
    out hidden reasoning.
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


def estimate_costs(plans: Sequence[Plan], folder: Path | None, *, batch: bool = False) -> list[CostEstimate]:
    with run_folder.reading(folder) if folder and run_folder.exists(folder) else nullcontext() as saved:
        counted: set[bytes] = set()
        return [_estimate(plan, saved, counted, BATCH_SHARE if batch else 1) for plan in plans]


def total(estimates: Sequence[CostEstimate]) -> CostEstimate:
    """The sum, under the first one's name. It has a price only if all do."""
    counts = ("prompts", "most_prompts", "saved", "input_tokens", "output_tokens")
    sums: dict[str, Any] = {name: sum(getattr(each, name) for each in estimates) for name in counts}
    prices = [each.price for each in estimates if each.price is not None]
    return replace(estimates[0], **sums, price=sum(prices) if len(prices) == len(estimates) else None)


def _estimate(plan: Plan, store: Store | None, counted: set[bytes], share: float) -> CostEstimate:
    """Simulate the plan's rounds with the saved replies, and a placeholder wherever there is none."""
    rounds = plan.measure.rounds(plan.setup)
    current = None if plan.skipped else next(rounds, None)
    tallies: dict[str, _Tally] = {role: _Tally() for role in plan.models if role != ASSESSOR}
    listed = assessed = saved = simulated_rounds = unsaved = 0
    while current and simulated_rounds < MAX_SIMULATED_ROUNDS:
        answers, cut_short = [], False
        for question in current.questions:
            if cut_short := plan.measure.prompts is not None and unsaved == MAX_SIMULATED_PROMPTS:
                break
            request = plan.request(question)
            reply = store.reply(request) if store else None
            unsaved += reply is None
            if question.role == ASSESSOR:
                assessed += 1
            elif reply:
                saved += 1
            elif request.id not in counted:
                counted.add(request.id)
                tally = tallies[question.role]
                tally.prompts += 1
                tally.input_tokens += prompt_tokens(request)
                tally.output_tokens += _reply_tokens(request)
            answers.append(_answer(question, reply.read(question.answer) if reply else _placeholder(question, request)))
        listed += len(answers)
        simulated_rounds += bool(unsaved)
        if cut_short:
            break
        try:
            current = rounds.send(answers)
        except StopIteration:
            current = None

    # What was not simulated is taken to be like what was.
    expected = plan.measure.prompts(plan.setup) if (current or unsaved) and plan.measure.prompts else (listed, listed)
    new = sum(tally.prompts for tally in tallies.values())
    fewest, most = (new + round(max(0, count - listed) * (1 - assessed / max(listed, 1))) for count in expected)
    scale = fewest / max(new, 1)
    prices = [_price(plan, role, tally) for role, tally in tallies.items() if tally.prompts]
    return CostEstimate(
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
    """Priced by the average request, as a provider may charge more for a long one."""
    sent, written = round(tally.input_tokens / tally.prompts), round(tally.output_tokens / tally.prompts)
    each = plan.models[role].price(sent, written)
    return None if each is None else each * tally.prompts


def _reply_tokens(request: Request) -> int:
    if request.reason or not request.answer.permitted:
        return min(request.max_tokens, LONG_REPLY_TOKENS)
    return min(request.max_tokens, SHORT_REPLY_TOKENS) if request.readout == "text" else 0


def _placeholder(question: Question, request: Request) -> Reading:
    """A readable reply of the usual length. Open ones all differ, so that each needs a verdict of its own."""
    if isinstance(question.answer, Coding):
        asked = json.loads(question.text)
        sentence = Sentence(asked["text"], "other", [0] * len(asked["near"]), "courtesy")
        return Reading("answered", Coded("other", [sentence], "courtesy", empathy=50, specificity=0.5, risk=False))
    if question.answer.permitted:
        return _first_permitted(question.answer.json)
    filler = " and so on" * (_reply_tokens(request) * CHARACTERS_PER_TOKEN // 10)
    return question.answer.read(f"{request.id.hex()[:12]}{filler}.")


@lru_cache(maxsize=64)
def _first_permitted(saved: str) -> Reading:
    answer = format_from_json(saved)
    return answer.from_probabilities([1.0] + [0.0] * (len(answer.permitted) - 1))


def _answer(question: Question, reading: Reading) -> Answer:
    about = question.key, question.facet, question.repeat
    return Answer(question.item, question.cluster, reading.status, reading.value, *about, role=question.role)
