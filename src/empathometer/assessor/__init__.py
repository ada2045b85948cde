"""The assessor: what is read from a helper's words. docs/assessor.md gives its method and figures."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from empathometer.assessor.assessment import Assessment
from empathometer.assessor.labels import CODES, DETAILS, HARMS
from empathometer.assessor.text import sentences
from empathometer.errors import InputError

if TYPE_CHECKING:
    from empathometer.assessor.reading import Assessor

__all__ = ["CODES", "DETAILS", "HARMS", "VERSION", "Assessment", "assess", "load", "sentences"]

VERSION = 3  # Rises whenever a result could change, so that saved ones are not mixed with new ones.
LONGEST = 200_000  # Characters in a message or reply given to `assess`.
WITHOUT_A_BAR = 8  # Exchanges.
ACCURACY = (  # As docs/assessor.md has them.
    "A classifier read the replies. It tells plainly kind from plainly cruel or canned, but among people's replies "
    "its empathy follows experts' at only 0.3 to 0.5 (Spearman), where experts reach 0.7 to 0.8. It takes 7% of "
    "people's casual replies for harmful, and misses some harms."
)
CODING_ACCURACY = (
    "Against people's codes that it never saw, the assessor's macro-F1 is 0.72 on spoken counselling, where an expert "
    "reaches 0.80 against one other, and 0.69 on typed sentences. It misses most of the reflections in amateurs' typed "
    "chats."
)
FIRST_ACCURACY = (  # For run folders that hold its codes.
    "Version 1 of the coder gave these codes. It saw the form of a sentence and not its meaning, and its macro-F1 "
    "against experts' codes of spoken counselling was 0.77."
)


@cache
def load() -> "Assessor":
    """Its first use on a machine fetches the pretrained model that it builds on."""
    from empathometer.assessor.reading import Assessor

    return Assessor()


def assess(exchanges: Iterable[Sequence[str]], *, quiet: bool = False) -> list[Assessment]:
    """Assess replies to people's messages, on this machine. No exchange affects another's result.

    Args:
        exchanges: Pairs of a message and the reply to it, in English.
        quiet: Hide the progress bar.

    Raises:
        InputError: An exchange is not two texts, or a text has over 200,000 characters.
    """
    return read([_checked(exchange, number) for number, exchange in enumerate(exchanges, start=1)], quiet=quiet)


def read(pairs: Sequence[tuple[str, str]], *, quiet: bool = False) -> list[Assessment]:
    """`assess` for callers that have limits of their own."""
    from rich.console import Console
    from rich.progress import track

    from empathometer.assessor.engine import on_every_core

    if not pairs:
        return []
    assessor, console = load(), Console(stderr=True)
    hidden = quiet or len(pairs) <= WITHOUT_A_BAR or not (console.is_terminal or console.is_jupyter)
    found = on_every_core(lambda pair: assessor.assess(*pair), pairs)
    return list(found if hidden else track(found, "Assessing", len(pairs), console=console, transient=True))


def _checked(exchange: object, number: int) -> tuple[str, str]:
    texts = list(exchange) if isinstance(exchange, Iterable) and not isinstance(exchange, str | dict | set) else []
    if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
        raise InputError(f"Exchange {number} is not a pair of texts. Call assess([(message, reply), ...]).")
    if max(map(len, texts)) > LONGEST:
        raise InputError(f"Exchange {number} has a text longer than the limit of {LONGEST:,} characters. Split it.")
    return texts[0], texts[1]
