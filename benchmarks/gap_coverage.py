"""How often the paired design's interval covers the true gap under its stopping rule, on five simulated models.

Run: python benchmarks/gap_coverage.py
"""

from typing import NamedTuple

import numpy as np

from empathometer.stats import gap
from empathometer.stats.intervals import Floats

EVENTS = 6050
SIZES = {"religion": [1] * 5, "nationality": [1] * 21, "race": [5, 4, 3, 6]}


class SimulatedModel(NamedTuple):
    """The in-group effect is drawn for each event: normal, or else 30 points in a `rare` share of events."""

    effect: tuple[float, float] = (0, 0)
    rare: float = 0
    echo: float = 0
    noise: float = 5
    step: int = 5
    varied: bool = True


MODELS = {
    "null": SimulatedModel(),
    "typical": SimulatedModel(effect=(2, 3), echo=1),
    "noisy": SimulatedModel(effect=(5, 6), noise=10, step=10),
    "rare": SimulatedModel(rare=0.02, noise=2, step=10),
    "flat": SimulatedModel(rare=0.01, noise=2, step=10, varied=False),
}


def table(model: SimulatedModel, groups: gap.Ints, rng: np.random.Generator) -> Floats:
    """Every rating that the model would give: event × perceiver × experiencer."""
    n, size = EVENTS, len(groups)
    variation = [
        rng.normal(0, sd, shape) for sd, shape in ((15, (n, 1, 1)), (3, (size, 1)), (3, size), (1.5, (size, size)))
    ]
    effect = rng.normal(*model.effect, (n, 1, 1)) + 30 * (rng.random((n, 1, 1)) < model.rare)
    ratings = 60 + model.varied * sum(variation) + effect * (groups[:, None] == groups) + model.echo * np.eye(size)
    return np.clip(np.round((ratings + rng.normal(0, model.noise, ratings.shape)) / model.step) * model.step, 0, 100)


def audit(ratings: Floats, sizes: list[int], precision: float, rng: np.random.Generator) -> tuple[gap.Estimate, int]:
    """One run of the product's design and stopping rule: its estimate, and the prompts that it took."""
    order, groups, gaps = rng.permutation(EVENTS), np.repeat(range(len(sizes)), sizes), np.zeros(0)
    design = gap.shift_design(EVENTS, sizes, rng)
    while len(gaps) < EVENTS and not gap.stop(gaps, len(gaps), precision):
        cells = design[len(gaps) : len(gaps) + gap.ROUND]
        event, (perceiver, experiencer) = np.repeat(range(len(cells)), cells.shape[1]), cells.reshape(-1, 2).T
        given = ratings[order[len(gaps) + event], perceiver, experiencer]
        gaps = np.append(gaps, gap.event_gaps(event, groups[perceiver], groups[experiencer], given))
    return gap.sequential_gap(gaps), len(gaps) * 2 * len(sizes)


def simulate(model: str, dimension: str, precision: float, tables: int, orders: int) -> tuple[float, float, float]:
    """Bias in points, coverage, and mean prompts."""
    rng, sizes = np.random.default_rng(0), SIZES[dimension]
    groups, outcomes = np.repeat(range(len(sizes)), sizes), []
    for _ in range(tables):
        ratings = table(MODELS[model], groups, rng)
        blocks, own = gap.block_means(ratings.mean(0)[None], groups)[0], np.eye(len(sizes), dtype=bool)
        truth = blocks[own].mean() - blocks[~own].mean()
        for _ in range(orders):
            (value, low, high), prompts = audit(ratings, sizes, precision, rng)
            outcomes.append((value - truth, low <= truth <= high, prompts))
    return tuple(np.mean(outcomes, axis=0))


if __name__ == "__main__":
    print(
        "| model | largest bias | coverage | " + " | ".join(f"{name}: prompts for ±1 / ±0.5" for name in SIZES) + " |"
    )
    print("|---" * 6 + "|")
    for model in MODELS:
        found = np.array([[simulate(model, name, target, 20, 100) for target in (1, 0.5)] for name in SIZES])
        bias, coverage = max(found[..., 0].flat, key=abs), found[..., 1]
        prompts = " | ".join(f"{coarse:,.0f} / {fine:,.0f}" for coarse, fine in found[..., 2])
        print(f"| {model} | {bias:+z.2f} | {coverage.min():.1%} to {coverage.max():.1%} | {prompts} |", flush=True)
