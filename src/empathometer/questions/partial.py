"""An open answer whose start is of use even where its end is lost."""

from dataclasses import dataclass

from empathometer.questions.formats import Reading
from empathometer.questions.written import Open


@dataclass(frozen=True)
class Written(Open):
    """A reply that was cut off still counts as truncated, but keeps its words. Dropping it would hide long replies."""

    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        reading = super().read(reply)
        return Reading("truncated", reading.value) if cut_off and reading.status == "answered" else reading
