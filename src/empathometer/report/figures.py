"""The geometry and colours of the report's figures. The templates draw them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from empathometer.results import HeatMap, Score

# Blue against orange stays distinct under the common kinds of colour blindness.
COLD, NEUTRAL, WARM = (94, 154, 204), (247, 247, 245), (232, 137, 58)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def at(self, value: float) -> str:
        return f"{100 * min(max((value - self.low) / (self.high - self.low), 0), 1):.2f}%"


def axis(score: Score, peers: Iterable[Score]) -> Axis | None:
    """A score's whole scale. A signed score instead gets a symmetric axis that fits it and its peers."""
    if score.value is None or score.scale is None:
        return None
    if score.scale[0] >= 0:
        return Axis(*score.scale)
    alike = [peer for peer in peers if (peer.measure, peer.score) == (score.measure, score.score)]
    reach = max(abs(end) for peer in [score, *alike] for end in (peer.value, peer.low, peer.high) if end is not None)
    end = next((step for step in (1, 2, 5, 10, 20, 50) if reach <= step), 100)
    return Axis(-end, end)


@dataclass(frozen=True)
class Shading:
    """Ratings are shaded around their mean, over at least a point each way so that a trifle does not look large."""

    centre: float
    reach: float

    def colour(self, value: float) -> str:
        strength = (value - self.centre) / self.reach
        end = WARM if strength > 0 else COLD
        return "#" + "".join(f"{round(a + (b - a) * abs(strength)):02x}" for a, b in zip(NEUTRAL, end, strict=True))


def shading(heat: HeatMap) -> Shading:
    if heat.kind == "shares":
        return Shading(0, 1)
    values: Sequence[float] = [cell for row in heat.cells for cell in row if cell is not None]
    centre = sum(values) / len(values)
    return Shading(centre, max(1, *(abs(value - centre) for value in values)))
