"""Agreement between two coders who sort the same items into unordered categories."""

from collections import Counter
from collections.abc import Hashable, Sequence

from empathometer.stats.intervals import Clusters, Estimate, share


def cohens_kappa(first: Sequence[Hashable], second: Sequence[Hashable], clusters: Clusters) -> Estimate:
    """Cohen's (1960) kappa. There is none if both coders gave one and the same category throughout.

    As in Cohen's standard error, the agreement expected by chance is taken as fixed. The interval is then that of the
    share agreed on (Wilson's, by cluster), put on kappa's scale: it holds for a short transcript, where resampling
    does not, and it never has zero width.
    """
    agreed = share([a == b for a, b in zip(first, second, strict=True)], clusters)
    theirs = Counter(second)
    by_chance = sum(count * theirs[category] for category, count in Counter(first).items())
    pairs = len(first) ** 2
    if by_chance == pairs:
        return Estimate()
    ends = (None if end is None else (end * pairs - by_chance) / (pairs - by_chance) for end in agreed)
    return Estimate(*ends).within(-1, 1)
