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
    ends = []
    for terms in zip(difference, total, negated(difference), negated(total), strict=True):
        known = [term for term in terms if term is not None]
        ends.append(max(min(known[:2]), min(known[2:])) if len(known) == 4 else None)
    return Estimate(*ends)


def needed(n: int, estimate: Estimate, bound: float, *, alike: bool) -> int | None:
    """About how many units would bring the interval's top under `bound`, if the estimate stayed put. None if none.

    Where all units are `alike`, the interval is the rule of three's, and narrows with n and not with its root.
    """
    if estimate.value is None or estimate.high is None or estimate.value >= bound:
        return None
    excess = (estimate.high - estimate.value) / (bound - estimate.value)
    return max(n + 1, math.ceil(n * (excess if alike else excess**2)))
