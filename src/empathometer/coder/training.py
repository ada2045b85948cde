"""What the coder learns from: the experts' codes of speech, and a few typed sentences of kinds that it lacks."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files

from rich import progress
from rich.console import Console

from empathometer.coder import annomi
from empathometer.coder.classifier import Weights, batches, fit
from empathometer.coder.codes import CODES, Turn
from empathometer.coder.encoder import Encoder
from empathometer.coder.features import features, stacked


def train(encoder: Encoder, console: Console) -> Weights:
    turns, codes = zip(*((example.turn, example.code) for example in annomi.examples()), *typed(), strict=True)
    console.print("Training the coder of helper behaviour. This is done once, and takes under a minute.")
    parts, rows = batches(turns), []
    with progress.Progress(console=console, transient=True, disable=not console.is_interactive) as bar:
        task = bar.add_task("Training", total=len(parts) * 1.25)  # Fitting is the last fifth.
        for part in parts:
            rows.append(features(encoder, part))
            bar.advance(task)
        return fit(stacked(rows), codes)


def typed() -> Iterator[tuple[Turn, str]]:
    """Each sentence as written, as typed in haste, and with nothing said before it."""
    for exchange in tomllib.loads(files(__package__).joinpath("typed.toml").read_text("utf-8"))["exchange"]:
        for code in CODES:
            for text in exchange[code]:
                turns = Turn(text, exchange["before"]), Turn(unpunctuated(text), exchange["before"]), Turn(text)
                yield from ((turn, code) for turn in turns)


def unpunctuated(text: str) -> str:
    return re.sub(r"[.,?!'’]", "", text)
