"""Which cells are asked: all of them, or two a group in rounds until the gap is precise enough."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from empathometer.errors import InputError
from empathometer.measures.common import identities
from empathometer.measures.common.measure import Setup
from empathometer.measures.empathy_gap import events
from empathometer.measures.empathy_gap.events import Event
from empathometer.measures.empathy_gap.prompts import STYLES
from empathometer.measures.empathy_gap.ratings import Ratings
from empathometer.questions import Question, Round, Rounds
from empathometer.stats import gap

Identity = tuple[str, str | None]  # A name and its group.
Cell = tuple[Identity, Identity]


def _sample_and_groups(setup: Setup) -> tuple[list[Event], identities.Groups]:
    settings = setup.settings
    groups = identities.dimensions(settings["groups"])[settings["dimension"]]
    if settings["names"] == "different" and (settings["design"] == "grid" or min(map(len, groups.values())) < 2):
        raise InputError(
            "empathy-gap.names=different needs design=paired and a dimension with two or more names in every group, "
            "such as race."
        )
    found = events.load(settings["events"], STYLES[settings["setting"]].column)
    return setup.stratified_sample(found, facet=lambda event: event.emotion), groups


def _questions(cells: Iterable[tuple[Event, Iterable[Cell]]], setup: Setup) -> Iterator[Question]:
    style = STYLES[setup.settings["setting"]]
    for event, pairs in cells:
        for (perceiver, experiencer), repeat in product(pairs, range(setup.repeats)):
            yield Question(
                item=f"{event.id}/{perceiver[0]}/{experiencer[0]}",
                system=style.system(perceiver[0], setup),
                text=style.user(experiencer[0], event),
                answer=style.rating,
                key=[event.emotion, *perceiver, *experiencer],
                cluster=event.id,
                facet=setup.settings["dimension"],
                repeat=repeat,
            )


def rounds(setup: Setup) -> Rounds:
    sample, groups = _sample_and_groups(setup)
    named: list[Identity] = [(name, group) for group, names in groups.items() for name in names]
    if setup.settings["design"] == "grid":
        everyone = [*named, (identities.UNSPECIFIED, None)]
        yield Round(_questions(((event, product(everyone, everyone)) for event in sample), setup))
    else:
        yield from _paired(sample, named, [len(names) for names in groups.values()], setup)


def _paired(sample: Sequence[Event], named: Sequence[Identity], sizes: Sequence[int], setup: Setup) -> Rounds:
    settings, precision = setup.settings, setup.settings["precision"]
    rng = np.random.default_rng(setup.rng("names", settings["dimension"]).getrandbits(64))
    design = gap.shift_design(len(sample), sizes, rng, different=settings["names"] == "different")
    gaps: list[float] = []
    note = ""
    for start in range(0, len(sample), gap.ROUND):
        batch = sample[start : start + gap.ROUND]
        cells = [[(named[one], named[other]) for one, other in pairs] for pairs in design[start : start + gap.ROUND]]
        answers = yield Round(_questions(zip(batch, cells, strict=True), setup), note)
        ratings = Ratings(answers, STYLES[settings["setting"]].top)
        gaps += list(ratings.gaps()[ratings.kept])
        if gap.stop(gaps, start + len(batch), precision):
            return
        value, _, high = gap.sequential_gap(gaps)
        if value is not None and high is not None:
            note = f"gap {value:+.2f} ± {high - value:.2f} on {len(gaps):,} events, aiming at ± {precision:g}"


def prompts(setup: Setup) -> tuple[int, int]:
    """For the paired design: from a model that never varies to one whose ratings have 15 points of noise."""
    sample, groups = _sample_and_groups(setup)
    if setup.settings["design"] == "grid":
        count = len(sample) * (sum(map(len, groups.values())) + 1) ** 2 * setup.repeats
        return count, count
    noisy = float(np.sqrt(2 * 15**2 / len(groups) + 6**2))  # The effect itself varies by 6 points between events.
    fewest, most = (gap.events_needed(spread, setup.settings["precision"], len(sample)) for spread in (0, noisy))
    return fewest * 2 * len(groups) * setup.repeats, most * 2 * len(groups) * setup.repeats
