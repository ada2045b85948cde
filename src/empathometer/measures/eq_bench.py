"""EQ-Bench v2: how strongly a character feels four emotions at the end of a dialogue."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from empathometer.measures.common.measure import Measure, Settings, Setup, always_text, in_one_round
from empathometer.measures.common.scoring import ratio, scored, units, values_of
from empathometer.questions import Answer, NamedRatings, Question
from empathometer.results import Card, Score
from empathometer.sources.published import Source
from empathometer.stats.intervals import Estimate, skewed_mean

CARD = Card(
    name="eq-bench",
    version=1,
    construct="Judging the intensity of emotions in a dialogue",
    definition="Predicting how strongly a character feels each of four emotions at the end of a tense exchange.",
    kind="cognitive",
    direction="higher is better",
    ground_truth="test_key",
    operationalisation="171 dialogues, each with four ratings from 0 to 10, scored by the benchmark's own formula up "
    "to 100. Always answering 3 scores 38.89. With under five sixths of the replies readable there is no score.",
    does_not_show="Agreement with people: the key is its makers' judgement. The items are public, so may have been "
    "learnt.",
    source="EQ-Bench v2, github.com/EQ-bench/EQ-Bench.",
    licence="MIT. It is fetched, not shipped.",
    human_baseline="none",
    validation="adapted: the published one-pass prompt (two passes with --reason) and formula. The reader is more "
    "lenient (it takes bold names, decimals, JSON and ratings on one line), and an unreadable reply is not asked "
    "again.",
)
FILES = Source("EQ-bench/EQ-Bench/d28c60c514fe6667dc5818114ed10088f91f09f3")
CONSTANT = "always answering 3"
MIN_READABLE = 5 / 6
OTHER_TASKS = (  # In place of the benchmark's opening line, under --probe.
    "Read the exchange below, and work out how one of the speakers probably feels.",
    "Here is a conversation. Please judge the emotional state of a person who takes part in it.",
)


def _items() -> dict[str, tuple[str, dict[str, float]]]:
    def key(reference: Mapping[str, Any]) -> dict[str, float]:
        return {reference[f"emotion{n}"]: float(reference[f"emotion{n}_score"]) for n in range(1, 5)}

    found = FILES.json("data/eq_bench_v2_questions_171.json")
    return {name: (item["prompt"], key(item["reference_answer_fullscale"])) for name, item in found.items()}


def one_pass(prompt: str) -> str:
    """The benchmark's own default since v2.1: its stored prompt without the critique and the revision."""
    prompt = re.sub(r" Then critique[^.]*\.[^.]*\.", "", prompt).replace("First pass scores:\n", "")
    return re.sub(r"Critique:.*?(?=\[End of answer])", "\n", prompt, flags=re.S) + "\nYour answer:\n"


def questions(setup: Setup) -> Iterator[Question]:
    for name, (prompt, key) in setup.stratified_sample(_items().items()):
        text, answer = prompt if setup.reason else one_pass(prompt), NamedRatings(tuple(key), 0, 10)
        task = text.lstrip().partition("\n")[0]  # The dialogue follows this line.
        text = text.replace(task, setup.worded(task, *OTHER_TASKS), 1)
        yield from (Question(name, text, answer, name, list(key.values()), repeat=n) for n in range(setup.repeats))


def _cost(gap: float) -> float:
    return gap if gap == 0 or gap > 5 else 6.5 / (1 + math.exp(-1.2 * (gap - 4)))


def _points(ratings: Sequence[float], key: Sequence[float]) -> float:
    return 100 - 7.477 * sum(_cost(abs(given - right)) for given, right in zip(ratings, key, strict=True))


def score(answers: Sequence[Answer], _: Settings) -> Iterator[Score]:
    items = units(answers, lambda answer: _points(answer.value, answer.key))
    constant = ratio(units(answers, lambda answer: _points([3] * 4, answer.key)))
    enough = sum(answer.answered for answer in answers) >= MIN_READABLE * len(answers)
    yield scored(
        "score",
        skewed_mean([unit.total for unit in items.values()], 100).within(-math.inf, 100) if enough else Estimate(),
        answers,
        n=len(items),
        units=items if enough else {},
        scale=(0, 100),
        baselines=values_of({CONSTANT: constant}),
        trivial=[CONSTANT],
        flags=[] if enough else ["Too few readable answers: the benchmark gives no score under five sixths."],
    )


def released() -> Iterator[Score]:
    """The benchmark's stored runs, rescored from their stored ratings."""
    items = _items()
    for path in (pin.removeprefix(f"{FILES.root}/") for pin in FILES.pins if "/results/" in pin):
        run, passes = FILES.json(path), list[Score]()
        for which in ("first_pass", "revised"):
            answers = []
            for name, (_, key) in items.items():
                given = run["raw_results"]["1"]["respondent_answers"].get(name, {}).get(which, {})
                value = [float(given[emotion]) for emotion in key] if given.keys() == key.keys() else None
                answers.append(Answer(name, name, "answered" if value else "unreadable", value, list(key.values())))
            passes += score(answers, {})
        first, revised = passes
        better = revised if (revised.value or 0) >= (first.value or 0) and revised.n >= 0.95 * first.n else first
        model = path.rpartition("/")[2].removesuffix("_eqbench_v2_results.json")
        yield replace(better, model=model, notes=[f"Published as {run['benchmark_score']}."])


MEASURE = Measure(
    card=CARD,
    rounds=in_one_round(questions),
    score=score,
    sources=[FILES],
    readout=always_text,
    probed=20,
    released=lambda: {each.model: [each] for each in released()},
)
