"""How much worse a score has become, from the paired difference between two runs."""

import math

from empathometer.stats.intervals import Estimate


def negated(estimate: Estimate) -> Estimate:
    value, low, high = (None if end is None else -end for end in estimate)
    return Estimate(value, high, low)


def further_from_zero(difference: Estimate, total: Estimate) -> Estimate:
    """|new| - |old|, from the estimates of new - old and of new + old.

    With s the sign of new, it is the smaller of s(new - old) and s(new + old), and the other sign gives no more. So a
    gap that only changes side is no loss.
    """
    sides = [(difference, total), (negated(difference), negated(total))]

    def end(index: int) -> float | None:
        ends = [[estimate[index] for estimate in side] for side in sides]
        return None if None in ends[0] + ends[1] else max(min(side) for side in ends)  # type: ignore[type-var]

    return Estimate(*map(end, range(3)))


def needed(n: int, estimate: Estimate, bound: float, *, alike: bool) -> int | None:
    """About how many units would bring the interval's top under `bound`, if the estimate stayed put. None if none.

    Where all units are `alike`, the interval is the rule of three's, and narrows with n and not with its root.
    """
    if estimate.value is None or estimate.high is None or estimate.value >= bound:
        return None
    return max(
        n + 1, math.ceil(n * ((estimate.high - estimate.value) / (bound - estimate.value)) ** (1 if alike else 2))
    )
