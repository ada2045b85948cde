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

    `names` are in group order, the unspecified person last; `group_of` is -1 for that person. `event`, `perceiver`,
    `experiencer`, `rating` (NaN if there is none), `refused` (a share of the repeats) and `settled` have an entry for
    each cell. `pending` and `kept` have one for each event.
    """

    def __init__(self, answers: Sequence[Answer], top: int) -> None:
        homes = {answer.key[1]: answer.key[2] for answer in answers} | {
            answer.key[3]: answer.key[4] for answer in answers
        }
        self.groups: list[str] = [group for group in dict.fromkeys(homes.values()) if group is not None]
        order = {group: index for index, group in enumerate(self.groups)}
        self.names: list[str] = sorted(homes, key=lambda name: order.get(homes[name], len(order)))
        self.group_of = np.array([order.get(homes[name], -1) for name in self.names])
        emotions = {answer.cluster: answer.key[0] for answer in answers}
        self.events, self.emotions = list(emotions), np.array(list(emotions.values()))

        names = {name: index for index, name in enumerate(self.names)}
        events = {event: index for index, event in enumerate(self.events)}
        size = len(names)
        codes = [
            (events[answer.cluster] * size + names[answer.key[1]]) * size + names[answer.key[3]] for answer in answers
        ]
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
