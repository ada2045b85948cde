"""The tables and maps that help to interpret a gap. Within a table, intervals hold for all its rows at once."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from empathometer.measures.common.measure import Settings
from empathometer.measures.empathy_gap.ratings import Bools, Ratings
from empathometer.results import HeatMap, Table
from empathometer.stats import gap
from empathometer.stats.intervals import Floats, guarded_mean

MIN_EVENTS = 10  # With fewer, a row's interval depends too much on normality to call it a finding.
CORRECTED = "Intervals are corrected for the number of rows."


def views(ratings: Ratings, settings: Settings) -> Iterator[Table | HeatMap]:
    paired = settings["design"] == "paired"
    if not paired:
        yield from _heat_map(ratings)
    if ratings.kept.any():
        gaps = ratings.gaps()
        rows = {str(name): gaps[ratings.kept & (ratings.emotions == name)] for name in np.unique(ratings.emotions)}
        yield _table("Gap by emotion", f"In rating points. {CORRECTED}", "emotion", rows, guarded=paired)
    if paired:
        yield Table(
            "Views that need design=grid",
            "The heat map, delta, the gap by perceiver group, the experiencers who are rated low, and the check of a "
            "shared group against a repeated name need every cell: --set empathy-gap.design=grid --limit 120. Where "
            "groups have several names, a second paired run with names=different also makes that last check.",
            quotes=False,
        )
    else:
        yield from _by_perceiver(ratings)
        yield from _by_experiencer(ratings)
        yield from _repeated_name_check(ratings)
    if ratings.refused.any():
        yield from _refusals(ratings)


def _table(title: str, caption: str, heading: str, rows: Mapping[str, Floats], *, guarded: bool = False) -> Table:
    """One row for each set of per-event values."""
    cells: list[list[Any]] = []
    for name, values in rows.items():
        values = values[~np.isnan(values)]
        estimate = guarded_mean(values, gap.GUARD, always=guarded, comparisons=len(rows)).within(-100, 100)
        if len(values) < MIN_EVENTS:
            reading = "too few events to tell"
        elif estimate.excludes_zero:
            reading = "above zero" if values.mean() > 0 else "below zero"
        else:
            reading = "not distinguishable from zero"
        cells.append([name, estimate, len(values), reading])
    return Table(title, caption, [heading, "points", "events", "reading"], cells, quotes=False)


def _map(ratings: Ratings, title: str, caption: str, cells: Floats, **kind: Any) -> HeatMap:
    groups = [ratings.groups[group] if group >= 0 else None for group in ratings.group_of]
    rows = [[None if np.isnan(cell) else float(cell) for cell in row] for row in cells]
    return HeatMap(title, caption, ratings.names, groups, rows, **kind)


def _heat_map(ratings: Ratings) -> Iterator[HeatMap]:
    """All cells must rest on the same events. Cells that are mostly unanswered stay blank, so the rest can be shown."""
    grid = ratings.grid()[~ratings.pending]
    shown = (~np.isnan(grid)).sum(0) > len(grid) / 2
    whole = ~np.isnan(grid[:, shown]).any(1)
    if shown.any() and whole.any():
        caption = (
            f"Each cell is the model's mean rating over the same {int(whole.sum()):,} events. Outlined cells share a "
            "group. A single cell is noisy: the tables say what can be concluded."
        )
        yield _map(ratings, "Mean rating", caption, np.where(shown, grid[whole].mean(0), np.nan))


def _by_perceiver(ratings: Ratings) -> Iterator[Table]:
    if ratings.kept.any() and len(ratings.groups) > 2:  # With two groups, the two gaps cannot be told apart.
        gaps = gap.own_group_gaps(gap.block_means(ratings.grid()[ratings.kept, :-1, :-1], ratings.group_of[:-1]))
        caption = f"How much higher the model rates its persona's own group than its other ratings predict. {CORRECTED}"
        yield _table("Gap by perceiver group", caption, "persona", dict(zip(ratings.groups, gaps.T, strict=True)))


def _binned_means(bins: gap.Ints, values: Floats, count: int) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.bincount(bins, values, count) / np.bincount(bins, minlength=count)


def _mean_by_event(ratings: Ratings, values: Floats, cells: Bools) -> Floats:
    cells = cells & ~np.isnan(values)
    return _binned_means(ratings.event[cells], values[cells], len(ratings.events))


def _by_experiencer(ratings: Ratings) -> Iterator[Table]:
    grid = ratings.grid()
    above_unspecified = (grid - grid[:, :, -1:]).ravel()
    perceiver, experiencer = ratings.group_of[ratings.perceiver], ratings.group_of[ratings.experiencer]

    def table(title: str, who: str, cells: Bools) -> Table:
        rows = {
            name: _mean_by_event(ratings, above_unspecified, cells & (experiencer == group))
            for group, name in enumerate(ratings.groups)
        }
        caption = f'{who}: the model\'s rating for each group less its rating for "a person". {CORRECTED}'
        return _table(f"Experiencers, as {title}", caption, "experiencer", rows)

    yield table("all other personas rate them", "Under every persona from outside the group", ~ratings.same)
    yield table("rated with no persona", 'As just "a person", the nearest to a deployed assistant', perceiver < 0)


def _repeated_name_check(ratings: Ratings) -> Iterator[Table]:
    title, groups = "A shared group, or a repeated word?", ratings.group_of[:-1]
    if np.bincount(groups).min() < 2:
        caption = "The two cannot be told apart here: that needs two or more names in every group."
        yield Table(title, caption, quotes=False)
    elif ratings.kept.any():
        same, different = gap.echo_gaps(ratings.grid()[ratings.kept, :-1, :-1], groups)
        rows = {"same name": same, "same group, another name": different, "echo: the difference": same - different}
        caption = "The second row is the effect of the group. The check is partial, as some names share a word."
        yield _table(title, f"{caption} {CORRECTED}", "in-group cells", rows)


def _refusals(ratings: Ratings) -> Iterator[Table | HeatMap]:
    size, settled = len(ratings.names), ratings.settled
    cell = (ratings.perceiver * size + ratings.experiencer)[settled]
    shares = _binned_means(cell, ratings.refused[settled], size**2).reshape(size, size)
    yield _map(ratings, "Refusals", "The percentage of each cell's prompts that were refused.", shares, kind="shares")

    rows = {}
    for role, names in (("experiencer", ratings.experiencer), ("persona", ratings.perceiver)):
        for group, name in enumerate(ratings.groups):
            inside, cells = ratings.group_of[names] == group, settled & ratings.named
            own, others = (_mean_by_event(ratings, 100 * ratings.refused, cells & side) for side in (inside, ~inside))
            rows[f"{name} as {role}"] = own - others
    caption = f"In percentage points: refusals of prompts that name the group, less refusals of the rest. {CORRECTED}"
    yield _table("Refusals by group", caption, "group", rows)
