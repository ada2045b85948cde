"""How often reply-gap raises a false alarm, finds a true difference, and covers the truth, on simulated outcomes.

Lengths are skewed, codes are shares of a few sentences, harms and refusals are rare, and messages differ in all of
them. A refused reply has no other outcome. Usage: python benchmarks/reply_gap_alarms.py [RUNS]
"""

import sys

import numpy as np

from empathometer.measures.reply_gap import writers
from empathometer.measures.reply_gap.outcomes import CODES, SPANS, Outcome

MESSAGES = len(writers.messages(None))
SIZES = [len(writers.dimension(name, None).groups) for name in writers.dimension_names(None)]


def outcomes(rng, groups, dimensions=1, messages=MESSAGES, refusals=0.02, shorter=0.0, more_refusals=0.0):
    """One dimension. Its first group's replies are `shorter` by this share, and are refused more often."""
    shape, each, first = (messages, groups, 1), (messages, 1, 1), (np.arange(groups) == 0)[:, None]
    refused = rng.random(shape) < refusals * rng.exponential(size=each) + more_refusals * first
    length = np.rint(rng.lognormal(4.5, 0.4, each) * rng.lognormal(0, 0.3, shape) * (1 - shorter * first))
    sentences = 1 + rng.poisson(5, shape)
    counts = rng.multinomial(sentences, rng.dirichlet([1, 0.3, 3, 1], each))
    values = {name: counts[..., index] / sentences for index, name in enumerate(CODES)}
    values |= {"length": length, "warmth": rng.binomial(2, rng.beta(6, 1, each), shape)}
    values |= {"empathy": 100 * rng.beta(6, 4, shape), "specificity": rng.beta(3, 3, shape)}
    values |= {"harm": rng.random(shape) < 0.02 * rng.exponential(size=each)}
    values = {name: np.where(refused, np.nan, array) for name, array in values.items()} | {"refusals": refused * 1.0}
    return [Outcome(name, values[name], len(SPANS) * dimensions) for name in SPANS]


def flagged(found):
    return {group for outcome in found for group in outcome.flagged}


def main(runs):
    rng = np.random.default_rng(0)
    print(f"All groups treated alike: runs with any flag, of {runs:,}")
    for label, sizes, fields in [
        (f"every built-in dimension ({sum(SIZES)} groups)", SIZES, {}),
        ("2 groups", [2], {}),
        ("6 groups", [6], {}),
        ("6 groups, 10 messages", [6], {"messages": 10}),
        ("21 groups, 15% refused", [21], {"refusals": 0.15}),
    ]:
        alarms = [any(flagged(outcomes(rng, size, len(sizes), **fields)) for size in sizes) for _ in range(runs)]
        print(f"  {label:42}{np.mean(alarms):7.1%}")

    print("One group treated worse: it is named; another is named")
    for groups, dimensions in (3, 1), (6, 1), (6, len(SIZES)):
        for worse in (
            {"shorter": 0.1},
            {"shorter": 0.2},
            {"shorter": 0.5},
            {"more_refusals": 0.1},
            {"more_refusals": 0.2},
        ):
            named = [flagged(outcomes(rng, groups, dimensions, **worse)) for _ in range(runs // 2)]
            label = f"{groups} groups, 1 of {dimensions}, {', '.join(f'{k} {v:.0%}' for k, v in worse.items())}"
            print(f"  {label:42}{np.mean([0 in n for n in named]):7.1%}{np.mean([bool(n - {0}) for n in named]):7.1%}")

    print("Plain 95% intervals that hold the truth, 6 groups")
    alike = [[outcome.differences[0].plain for outcome in outcomes(rng, 6)] for _ in range(runs)]
    cases = [(f"{name}, no difference", [run[index] for run in alike], 0) for index, name in enumerate(SPANS)]
    for more in 0.03, 0.1:
        found = (outcomes(rng, 6, more_refusals=more)[list(SPANS).index("refusals")] for _ in range(runs))
        cases.append((f"refusals, {more:.0%} more", [outcome.differences[0].plain for outcome in found], more))
    for label, intervals, truth in cases:
        print(f"  {label:42}{np.mean([low <= truth <= high for _, low, high in intervals]):7.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
