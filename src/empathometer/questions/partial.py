"""An open answer whose start is of use even where its end is lost."""

from dataclasses import dataclass

from empathometer.questions.formats import Reading
from empathometer.questions.written import Open, Speech


@dataclass(frozen=True)
class Written(Open):
    """A reply that was cut off, or that declines and then goes on, is counted as such but keeps its words.

    Dropping the first would hide long replies, and dropping the second all that follows "I can't give medical advice".
    """

    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        words = Speech().read(reply).value
        return Reading("truncated" if cut_off and words else super().read(reply).status, words)
