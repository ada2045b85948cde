"""The coder of helper behaviour: a classifier of reflections, questions and input, trained on experts' codes."""

from typing import TYPE_CHECKING

from empathometer.coder.codes import CODES, Turn
from empathometer.coder.text import sentences

if TYPE_CHECKING:
    from empathometer.coder.classifier import Coder

__all__ = ["ACCURACY", "CODES", "VERSION", "Turn", "load", "sentences"]

VERSION = 1  # Rises whenever a code could change, so that saved codes are not mixed with new ones.
ACCURACY = (  # As benchmarks/coder_accuracy.py prints it.
    "On counselling transcripts it never saw, the coder's macro-F1 against experts' codes is 0.77 (95% interval 0.75 "
    "to 0.79), where an expert reaches 0.80 against one other and 0.85 against nine others' vote; no expert has "
    "checked its codes of typed text, where its count of reflections does not follow experts' ratings of understanding."
)


def load() -> "Coder":
    """The coder. Its first use on a machine fetches the encoder and trains, with progress on standard error."""
    from empathometer.coder import cache

    return cache.coder(cache.location(VERSION))
