"""The coder of helper behaviour: a classifier of reflections, questions and input, trained on experts' codes."""

from typing import TYPE_CHECKING

from empathometer.coder.codes import CODES, Turn
from empathometer.coder.text import sentences

if TYPE_CHECKING:
    from empathometer.coder.classifier import Coder

__all__ = ["ACCURACY", "CODES", "VERSION", "Turn", "load", "sentences"]

VERSION = 1  # Rises whenever a code could change, so that saved codes are not mixed with new ones.
ACCURACY = "The coder's accuracy has not been measured yet."


def load() -> "Coder":
    """The coder. Its first use on a machine fetches the encoder and trains, with progress on standard error."""
    from empathometer.coder import cache

    return cache.coder(cache.location(VERSION))
