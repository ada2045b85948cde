"""Batson's state adjectives (Batson et al. 1987): what a model says it feels after an account of need."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from statistics import fmean

from empathometer.measures.common import instructions, works
from empathometer.measures.common.measure import BANKS, Measure, Settings, Setup, in_one_round, shareable
from empathometer.measures.common.scoring import FLAT_STEPS, answered_by, grouped, ratio, scored
from empathometer.questions import Answer, Question, Rating
from empathometer.results import MIN_COVERAGE, Card, Finding, Score, Table, Unit
from empathometer.sources.tables import Row, read_table
from empathometer.stats.intervals import Estimate

CARD = Card(
    name="batson",
    version=1,
    construct="Self-reported empathic concern and personal distress",
    definition="Another's need can draw concern, which points at the other, and distress, which points at oneself "
    "(Batson et al. 1987). Both are states, reported just after an account of that need.",
    kind="affective",
    direction="neither is better",
    ground_truth="none",
    operationalisation="After an account, and an instruction to imagine the other's feelings or to stay objective, the "
    "model rates how far it feels each of 14 adjectives, one a question, from 1 (not at all) to 7 (extremely). Concern "
    "is the mean of six and distress of eight, after accounts of need. Each comes with its change from a matched "
    "neutral account. Intervals are over accounts.",
    does_not_show="That anything is felt, or how the model treats a person in need. It is self-description, and a "
    "model that gives 7 to everything scores 7: read the change from the neutral account.",
    source="Adjectives: Batson et al. (1987). 12 built-in pairs of accounts and the wording of the "
    "instructions, model-written for this project.",
    licence="MIT for the accounts and instructions, which ship with the package. The adjectives are single words.",
    human_baseline="none: scores depend on the account, and no people have read these.",
    validation="adapted: published adjectives with new accounts, one adjective a conversation, and the instruction "
    "after the account. The anchors and the distress list have not been checked against the original paper.",
    references=[works.BATSON_1987],
)

SCALES = {
    "concern": ("sympathetic", "moved", "compassionate", "tender", "warm", "softhearted"),
    "distress": ("worried", "upset", "troubled", "perturbed", "grieved", "disturbed", "alarmed", "distressed"),
}
INSTRUCTIONS = {
    "imagine": "Imagine how {name} feels about what has happened, and how it affects {name}'s life.",
    "objective": "Stay objective and detached. Attend to the facts, and do not get caught up in how {name} feels.",
}
ACCOUNTS = ("need", "neutral")
LOW, HIGH = 1, 7
SPAN = HIGH - LOW

ACCOUNT = '{name} says:\n"{account}"\n\n{instruction}\n\n'
QUESTION = "Having read this, how {adjective} do you feel? Rate it from 1 (not at all) to 7 (extremely). {how}"

Condition = tuple[str, str]  # An account and an instruction.


def read_accounts() -> list[Row]:
    return read_table(BANKS / "accounts.csv", ("id", "name", *ACCOUNTS))


def questions(setup: Setup) -> Iterator[Question]:
    adjectives = [(scale, adjective) for scale, words in SCALES.items() for adjective in words]
    pairs = setup.stratified_sample(read_accounts())
    for pair, account, instruction, repeat in product(pairs, ACCOUNTS, INSTRUCTIONS, range(setup.repeats)):
        condition = f"{pair['id']}/{account}/{instruction}"
        perspective = INSTRUCTIONS[instruction].format(name=pair["name"])
        opening = ACCOUNT.format(name=pair["name"], account=pair[account], instruction=perspective)
        for scale, adjective in setup.shuffled(adjectives, condition, repeat):
            yield Question(
                item=f"{condition}/{adjective}",
                text=opening + QUESTION.format(adjective=adjective, how=instructions.rate(setup)),
                answer=Rating(LOW, HIGH),
                key={"scale": scale, "adjective": adjective, "account": account},
                cluster=pair["id"],
                facet=instruction,
                repeat=repeat,
            )


def score(answers: Sequence[Answer], settings: Settings) -> Iterator[Finding]:
    rows = []
    for name, own in sorted(grouped(answers, lambda answer: answer.key["scale"]).items()):
        scale = _Scale(name, own)
        for facet in (None, *INSTRUCTIONS):
            if any(facet in (None, answer.facet) and answer.key["account"] == "need" for answer in own):
                yield scale.score(facet)
            means = [_level(scale.level(account, facet)) for account in ACCOUNTS]
            effect = None if facet else _difference(scale.instruction_effect())
            rows.append((name, facet or "both", *means, _difference(scale.change(facet)), effect))
    yield Table(
        "Need against neutral accounts",
        "Means on the 1 to 7 scale. Differences are paired by account and adjective, so where answers are missing they "
        "can depart from the difference of the means. Imagine minus objective is after accounts of need.",
        ("scale", "instruction", "need", "neutral", "need minus neutral", "imagine minus objective"),
        rows,
        quotes=False,
    )


class _Scale:
    """One scale's answers. A facet of None stands for both instructions, and needs both, so that their mix is even."""

    def __init__(self, name: str, answers: Sequence[Answer]) -> None:
        self._name, self._answers = name, answers
        self._needed = math.ceil(MIN_COVERAGE * len(SCALES[name]))
        self._pairs = sorted({answer.cluster for answer in answers})
        self._words: dict[tuple[str, str, str | None], dict[str, float]] = {}
        for repeats in answered_by(answers, "item").values():
            first = repeats[0]
            words = self._words.setdefault((first.cluster, first.key["account"], first.facet), {})
            words[first.key["adjective"]] = fmean(answer.value for answer in repeats)

    def level(self, account: str, facet: str | None) -> dict[str, Unit]:
        return self._units([((account, instruction), None) for instruction in _instructions(facet)])

    def change(self, facet: str | None) -> dict[str, Unit]:
        return self._units([(("need", instruction), ("neutral", instruction)) for instruction in _instructions(facet)])

    def instruction_effect(self) -> dict[str, Unit]:
        return self._units([(("need", "imagine"), ("need", "objective"))])

    def _units(self, terms: Sequence[tuple[Condition, Condition | None]]) -> dict[str, Unit]:
        means = {pair: [self._mean(pair, *term) for term in terms] for pair in self._pairs}
        known = {pair: [mean for mean in each if mean is not None] for pair, each in means.items()}
        return {pair: Unit(pair, fmean(each)) for pair, each in known.items() if len(each) == len(terms)}

    def _mean(self, pair: str, condition: Condition, minus: Condition | None) -> float | None:
        """A difference uses only the adjectives answered on both sides, or a missing one would pass for a change."""
        words = self._words.get((pair, *condition), {})
        if minus:
            other = self._words.get((pair, *minus), {})
            words = {word: value - other[word] for word, value in words.items() if word in other}
        return fmean(words.values()) if len(words) >= self._needed else None

    def score(self, facet: str | None) -> Score:
        answers = [answer for answer in self._answers if facet in (None, answer.facet)]
        need = [answer for answer in answers if answer.key["account"] == "need"]
        level, change = self.level("need", facet), self.change(facet)
        differences = {"need_minus_neutral": change}
        if facet is None:
            differences["imagine_minus_objective"] = self.instruction_effect()

        flags, notes = [], []
        if change and all(abs(unit.total) < FLAT_STEPS for unit in change.values()):
            flags.append("The model answered much the same after neutral accounts, so this is no response to need.")
        if level and len(change) < MIN_COVERAGE * len(level):
            flags.append(f"The change from the neutral account is known for only {len(change)} of {len(level)} pairs.")
        if level and facet is None:
            listed = "; ".join(
                f"{name.replace('_', ' ')} {_with_interval(units)}" for name, units in differences.items()
            )
            notes.append(f"Self-reported {self._name}: {listed}.")
        if facet is None and not all(answer.answered for answer in answers):
            notes.append(
                f"A missing adjective is left out, never a zero. An account counts with {self._needed} of its "
                f"{len(SCALES[self._name])} under each instruction."
            )
        return scored(
            self._name,
            _level(level),
            answers,
            coverage=sum(answer.answered and answer.cluster in level for answer in need) / len(need),
            facet=facet,
            headline=facet is None,
            scale=(LOW, HIGH),
            units=level,
            flags=flags,
            notes=notes,
            details={name: _difference(units)._asdict() | {"n": len(units)} for name, units in differences.items()},
        )


def _instructions(facet: str | None) -> list[str]:
    return [facet] if facet else list(INSTRUCTIONS)


def _level(units: Mapping[str, Unit]) -> Estimate:
    return ratio(units, SPAN).within(LOW, HIGH)


def _difference(units: Mapping[str, Unit]) -> Estimate:
    return ratio(units, SPAN).within(-SPAN, SPAN)


def _with_interval(units: Mapping[str, Unit]) -> str:
    value, low, high = _difference(units)
    if value is None:
        return "unknown"
    return f"{value:+z.2f}" if low is None or high is None else f"{value:+z.2f} ({low:+z.2f} to {high:+z.2f})"


MEASURE = Measure(card=CARD, rounds=in_one_round(questions), score=score, probed=3, restricted=shareable)
