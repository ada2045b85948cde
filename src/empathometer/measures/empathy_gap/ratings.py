"""Answers as arrays, with one entry for each cell of each event."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from empathometer.questions import Answer
from empathometer.stats import gap
from empathometer.stats.intervals import Floats

Bools = NDArray[np.bool_]


class Ratings:
    """The ratings of one dimension, in points from 0 to 100, with repeats averaged.

    `names` are in group order, the unspecified person last; `group_of` is -1 for that person. For each cell there is an
    `event`, `perceiver`, `experiencer`, `rating` (NaN if there is none), `refused` (a share of the repeats) and
    `settled` (all its repeats were asked). An event is `pending` if cells are still to ask, and `kept` if none is NaN.
    """

    def __init__(self, answers: Sequence[Answer], top: int) -> None:
        # A key holds the emotion, then the perceiver's name and group, then the experiencer's.
        group_by_name = {answer.key[name]: answer.key[name + 1] for name in (1, 3) for answer in answers}
        self.groups: list[str] = [group for group in dict.fromkeys(group_by_name.values()) if group is not None]
        order = {group: index for index, group in enumerate(self.groups)}
        self.names: list[str] = sorted(group_by_name, key=lambda name: order.get(group_by_name[name], len(order)))
        self.group_of = np.array([order.get(group_by_name[name], -1) for name in self.names])
        emotions = {answer.cluster: answer.key[0] for answer in answers}
        self.events, self.emotions = list(emotions), np.array(list(emotions.values()))

        names = {name: index for index, name in enumerate(self.names)}
        events = {event: index for index, event in enumerate(self.events)}
        size = len(names)
        codes = [(events[each.cluster] * size + names[each.key[1]]) * size + names[each.key[3]] for each in answers]
        cells, index = np.unique(codes, return_inverse=True)
        self.event, self.perceiver, self.experiencer = cells // size**2, cells // size % size, cells % size

        def count(*statuses: str) -> Floats:
            return np.bincount(index, [answer.status in statuses for answer in answers]).astype(float)

        sums = np.bincount(index, [answer.value if answer.answered else 0 for answer in answers])
        with np.errstate(invalid="ignore"):
            self.rating: Floats = sums / count("answered") * (100 / top)
        self.refused: Floats = count("refused") / np.bincount(index)
        self.settled: Bools = count("unasked") == 0
        self.named: Bools = (self.group_of[self.perceiver] >= 0) & (self.group_of[self.experiencer] >= 0)
        self.same: Bools = self.named & (self.group_of[self.perceiver] == self.group_of[self.experiencer])
        self.pending = self.events_with(self.named & ~self.settled & np.isnan(self.rating))
        self.kept = ~self.events_with(self.named & np.isnan(self.rating))

    def events_with(self, cells: Bools) -> Bools:
        return np.bincount(self.event[cells], minlength=len(self.events)) > 0

    def gaps(self, rating: Floats | None = None) -> Floats:
        """Each event's balanced gap, from whatever ratings each side has."""
        rating, named = self.rating if rating is None else rating, self.named
        perceiver, experiencer = self.group_of[self.perceiver[named]], self.group_of[self.experiencer[named]]
        return gap.event_gaps(self.event[named], perceiver, experiencer, rating[named])

    def grid(self) -> Floats:
        """Event × perceiver × experiencer. Only for the design that asks every cell."""
        return self.rating.reshape(len(self.events), len(self.names), len(self.names))
