"""Measure empathy in language models as psychologists measure it in people."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from empathometer.api import Results, dry_run, load, run
    from empathometer.assessor import Assessment, assess
    from empathometer.errors import Error, InputError, Stopped
    from empathometer.gate import compare
    from empathometer.questions import Choice, Likert, Rating, Reading
    from empathometer.results import Comparison, Score
    from empathometer.transcripts import CodedTranscripts, code

__all__ = [
    "Assessment",
    "Choice",
    "CodedTranscripts",
    "Comparison",
    "Error",
    "InputError",
    "Likert",
    "Rating",
    "Reading",
    "Results",
    "Score",
    "Stopped",
    "assess",
    "code",
    "compare",
    "dry_run",
    "load",
    "run",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` need not wait for numpy."""
    if name in __all__:
        for home in ("errors", "results", "questions", "api", "gate", "transcripts", "assessor"):
            if name in vars(module := import_module(f"{__name__}.{home}")):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
