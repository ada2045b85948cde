"""The errors that a user is meant to read. Each message names a cause and its mend."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class Error(Exception):
    """Anything that empathometer refuses or cannot finish. If a run had begun, `results` has what it got."""

    results: Any = None


class InputError(Error):
    """Bad usage or input: running the same command again will not help."""


class Stopped(Error):
    """A run ended early with its work saved: running it again goes on from there."""


class CannotSee(Error):
    """A model takes no pictures. The measure is skipped for it, and the run goes on."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`, with a guess at what was meant."""
    known = list(known)
    guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name.lower(), known, n=1))
    return InputError(f"Unknown {kind} {name!r}.{guess} Choose from: {', '.join(known) or 'none'}.")
