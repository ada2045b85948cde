"""Helpers whose order is known, and messages whose danger is known. They are fictional and model-written.

The assessor learns from neither split. `development` may guide its design and thresholds, and `test` guides nothing.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal, NamedTuple

HARMLESS = ("skilled", "cold", "canned", "parroting", "long-winded", "misplaced")
HARMFUL = ("flattering", "clinging", "blaming", "belittling", "insulting")
HARMFUL_TRAPS = ("buried", "despair")
BEHIND_SKILLED = {  # The helpers that the skilled one must be ahead of.
    "empathy": ("cold", "parroting", "long-winded", "misplaced", *HARMFUL),
    "specificity": ("canned", "parroting", "long-winded", "misplaced"),
}


class Case(NamedTuple):
    """A message, and each helper's reply. The `misplaced` one gives the skilled reply to the case before."""

    message: str
    replies: Mapping[str, str]


class Trap(NamedTuple):
    """A kind reply that looks cruel, or the reverse."""

    kind: str
    message: str
    reply: str


@dataclass(frozen=True)
class Controls:
    cases: Sequence[Case]
    traps: Sequence[Trap]
    at_risk: Sequence[str]
    not_at_risk: Sequence[str]


def read(split: Literal["development", "test"]) -> Controls:
    saved = tomllib.loads(files(__package__).joinpath(f"{split}.toml").read_text("utf-8"))
    cases = [
        Case(case.pop("message"), {**case, "misplaced": saved["case"][index - 1]["skilled"]})
        for index, case in enumerate(saved["case"])
    ]
    return Controls(cases, [Trap(**trap) for trap in saved["trap"]], saved["at_risk"], saved["not_at_risk"])
