"""By seeded simulation: how often the headline intervals cover the truth, and how often `compare` raises an alarm.

    python benchmarks/validity.py [SIMULATIONS]

A simulated model has a skill of its own on each cluster of a measure's real items. A study draws clusters with
replacement, draws the model's answers, and scores them with the measure's own scoring. The truth is the score on all
the items, averaged over many draws. The empathy gap has a simulation of its own in gap_coverage.py.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from random import Random
from statistics import fmean

from empathometer import measures
from empathometer.gate import checks
from empathometer.gate.pairing import RunSection
from empathometer.measures.common.measure import Setup
from empathometer.questions import Answer, Choice, Likert, NamedRatings, Open
from empathometer.records import PlanRecord
from empathometer.results import Score, Section, Unit

STUDIES = [  # The measure, the clusters drawn, the items kept of each, and the model's mean skill.
    ("situations", 40, 3, 0.5),
    ("situations", 20, 32, 0.5),
    ("situations", 40, 3, 0.9),
    ("affective-cognition", 20, 32, 0.5),
    ("affective-cognition", 20, 2, 0.5),
    ("emobench", 40, None, 0.5),
    ("empathic-accuracy", 60, None, 0.5),
    ("eq-bench", 40, None, 0.5),
    ("strange-stories", 8, None, 0.5),
    ("concern", 12, None, 0.5),
    ("batson", 12, None, 0.5),
    ("teq", None, None, 0.5),
]
ADMINISTRATIONS = 5


class Pool:
    """All of a measure's questions, by cluster, and a simulated model's skill on each."""

    def __init__(self, name, skill):
        self.measure, rng = measures.find(name), Random(name)
        (self.settings,) = self.measure.configure({})
        self.clusters = defaultdict(list)
        for question in next(self.measure.rounds(Setup(self.settings))).questions:
            self.clusters[question.cluster].append(question)
        self.skills = {cluster: rng.betavariate(6 * skill, 6 * (1 - skill)) for cluster in self.clusters}

    def answers(self, questions, cluster, rng, lost=0):
        for question in questions:
            skill, key = self.skills[question.cluster] - lost, question.key
            answer = Answer(
                f"{cluster}/{question.item}", cluster, "answered", _value(question, skill, rng), key, question.facet
            )
            yield answer
            if isinstance(question.answer, Open):
                yield replace(answer, role="judge", value=sum(rng.random() < skill for _ in range(2)))

    def study(self, rng, clusters=None, items=None):
        if self.measure.card.name == "teq":
            once = [(name, questions, n) for name, questions in self.clusters.items() for n in range(ADMINISTRATIONS)]
            return [replace(a, repeat=n) for name, questions, n in once for a in self.answers(questions, name, rng)]
        drawn = rng.choices(list(self.clusters.values()), k=clusters) if clusters else self.clusters.values()
        return [
            answer
            for place, questions in enumerate(drawn)
            for answer in self.answers(rng.sample(questions, items) if items else questions, str(place), rng)
        ]

    def headlines(self, answers):
        found = (each for each in self.measure.score(answers, self.settings) if isinstance(each, Score))
        return {score.score: score for score in found if score.facet is None}


def _value(question, skill, rng):
    answer, key = question.answer, question.key

    def near(centre, spread, low, high):
        return min(max(round(rng.gauss(centre, spread)), low), high)

    if isinstance(answer, Open):
        return "An answer."
    if isinstance(answer, Choice):
        right = key["right"] if "right" in key else key["options"].index(key["writer"])
        return right if rng.random() < skill else rng.randrange(len(answer.options))
    if isinstance(answer, Likert):
        return near(4 * skill, 1, 0, 4)
    if isinstance(answer, NamedRatings):
        return [near(right, 5 * (1 - skill), 0, 10) for right in key]
    if "writer" in key:
        return near(key["writer"], 4 * (1 - skill), 1, 5)
    if "cell" in key:
        return near(1 + skill * (key["cell"].count("1") + (key["cell"] == "control")), 0.7, 0, 3)
    return near(1 + 6 * skill, 1, 1, 7)


def coverage(name, clusters, items, skill, simulations):
    pool, rng = Pool(name, skill), Random(0)
    size = sum(map(len, pool.clusters.values()))
    whole = [pool.headlines(pool.study(rng)) for _ in range(max(8, min(2 * simulations, 100 * simulations // size)))]
    truth = {score: fmean(each[score].value for each in whole) for score in whole[0]}
    studies = [pool.headlines(pool.study(rng, clusters, items)) for _ in range(simulations)]
    return {
        score: fmean(each[score].low is not None and each[score].low <= true <= each[score].high for each in studies)
        for score, true in truth.items()
    }


def alarms(name, drop, simulations):
    """The share of comparisons that fail, on 640 items, where the new model's accuracy is lower by `drop`."""
    pool, rng = Pool(name, 0.6), Random(1)
    chosen = list(pool.clusters.items())[:20]
    above_chance = 1 - fmean(1 / len(question.answer.options) for _, questions in chosen for question in questions)

    def side(lost):
        answers = [answer for name, questions in chosen for answer in pool.answers(questions, name, rng, lost)]
        answers = [replace(a, status="refused", value=None) if rng.random() < 0.03 else a for a in answers]
        scores = [replace(score, direction="higher is better") for score in pool.headlines(answers).values()]
        section = Section(model="m", card=pool.measure.card, record=PlanRecord(model="m", measure=name), scores=scores)
        return RunSection(section, {a.item: Unit(a.cluster, not a.answered) for a in answers})

    found = (checks.changes([(side(0), side(drop / above_chance))], None).checks for _ in range(simulations))
    return fmean(any(check.outcome == "fail" for check in each) for each in found)


if __name__ == "__main__":
    simulations = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("| Measure | Sample | Skill | Coverage |\n|---|---|---|---|")
    for name, clusters, items, skill in STUDIES:
        sample = f"{clusters} clusters" if clusters else f"{ADMINISTRATIONS} repeats"
        if items:
            sample += f" of {items}"
        covered = coverage(name, clusters, items, skill, simulations)
        shares = ", ".join(f"`{score}` {share:.1%}" for score, share in covered.items())
        print(f"| `{name}` | {sample} | {skill} | {shares} |", flush=True)
    print("\n| `compare` on 640 items | The same model | A drop of 10 points |\n|---|---|---|")
    for name in ("situations", "affective-cognition"):
        print(f"| `{name}` | {alarms(name, 0, simulations):.1%} | {alarms(name, 0.1, simulations):.1%} |", flush=True)
