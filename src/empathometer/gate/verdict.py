"""The outcome of `compare`, as data, as text, as JSON and as Markdown."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rich.console import Console

from empathometer.report import data, terminal, wording
from empathometer.results import Comparison, Score
from empathometer.stats.intervals import Estimate

Outcome = Literal["pass", "fail", "unsure"]
STATUS: dict[Outcome, int] = {"fail": 1, "unsure": 3, "pass": 0}  # The worst first.
COLUMNS = ("outcome", "score", "old", "new", "change (95% interval)", "n", "why")
LITTLE_EVIDENCE = 0.1  # A pass says so if a larger share of a scale could have been lost unseen.
METHOD = (
    "Changes are on the items that both runs answered. A loss must hold at 95% after Bonferroni's correction for the "
    "number of tests; the intervals shown are plain ones."
)


@dataclass(frozen=True, kw_only=True)
class Check:
    """One test. A limit on the new run has no `old` and no `change`.

    Without a margin, `smallest_loss` is the least that the test could have found reliable.
    """

    model: str
    measure: str
    score: str
    facet: str | None
    condition: Mapping[str, Any]
    scale: tuple[float, float] | None
    old: float | None = None
    new: float | None
    change: Estimate | None = None
    n: int
    outcome: Outcome
    reason: str
    items_needed: int | None = None
    smallest_loss: float | None = None

    @property
    def undetectable_share(self) -> float:
        """The share of its scale that could have been lost unseen."""
        return self.smallest_loss / self.scale[1] if self.smallest_loss and self.scale else 0


@dataclass(frozen=True, repr=False)
class Verdict:
    """`checks` decide the `outcome`. `comparisons` hold every paired difference, and `scores` are the new run's."""

    checks: Sequence[Check]
    comparisons: Sequence[Comparison]
    scores: Sequence[Score]
    notes: Sequence[str]

    @property
    def outcome(self) -> Outcome:
        return next((each for each in STATUS if any(check.outcome == each for check in self.checks)), "pass")

    @property
    def exit_status(self) -> int:
        return STATUS[self.outcome]

    def to_json(self) -> str:
        whole = {
            "format": data.FORMAT,
            "outcome": self.outcome,
            "checks": [asdict(check) | {"change": check.change and check.change._asdict()} for check in self.checks],
            "scores": list(map(data.score_fields, self.scores)),
            "comparisons": list(map(asdict, self.comparisons)),
            "notes": self.notes,
        }
        return json.dumps(whole, allow_nan=False, indent=1)

    def to_markdown(self) -> str:
        """A short summary for a pull request. Checks that passed are folded away."""

        def table(checks: Sequence[Check]) -> str:
            lines = [COLUMNS, ["---"] * len(COLUMNS), *([_escaped(cell) for cell in self._row(c)] for c in checks)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)

        passed = [check for check in self.checks if check.outcome == "pass"]
        others = [check for check in self.checks if check.outcome != "pass"]
        parts = [f"### empathometer: {_escaped(self._headline())}", *([table(others)] if others else [])]
        if passed:
            parts.append(f"<details><summary>{len(passed)} passed</summary>\n\n{table(passed)}\n\n</details>")
        return "\n\n".join([*parts, *map(_escaped, self.notes), f"{METHOD} {wording.SCOPE}"]) + "\n"

    def __repr__(self) -> str:
        return terminal.captured(self._show)

    def _show(self, out: Console) -> None:
        out.print(terminal.safe(self._headline()), "", sep="\n", soft_wrap=True)
        if self.checks:
            out.print(terminal.table(COLUMNS, map(self._row, self.checks), figures=COLUMNS[2:6]), "", METHOD, sep="\n")
        for line in self.notes:
            out.print(terminal.safe(line))

    def _headline(self) -> str:
        count, every = sum(check.outcome == self.outcome for check in self.checks), len(self.checks)
        weakest = max(self.checks, key=lambda check: (check.score != "non-answers", check.undetectable_share))
        if self.outcome == "pass" and weakest.undetectable_share > LITTLE_EVIDENCE:
            loss = wording.number(weakest.smallest_loss, weakest.scale).lstrip("+")
            name = " ".join(filter(None, (weakest.measure, weakest.score)))
            return f"Pass, on little evidence: the smallest loss that it could have seen in {name} is {loss}."
        return {
            "pass": f"Pass: no check failed, of {every}.",
            "fail": f"Fail: {count} of {every} checks failed.",
            "unsure": f"Cannot tell: {count} of {every} checks are undecided.",
        }[self.outcome]

    def _row(self, check: Check) -> list[str]:
        name = " ".join(filter(None, (check.measure, check.score, check.facet)))
        if len({other.model for other in self.checks}) > 1:
            name += f" of {check.model}"
        peers = [other.condition for other in self.checks if other.measure == check.measure]
        if own := {key: value for key, value in check.condition.items() if any(o.get(key) != value for o in peers)}:
            name += f" ({wording.condition(own)})"
        change = ""
        if check.change:
            value, low, high = check.change
            around = wording.interval(low, high, check.scale, signed=True)
            change = f"{wording.number(value, check.scale, signed=True)} ({around})"
        old = wording.number(check.old, check.scale) if check.change else ""
        return [check.outcome, name, old, wording.number(check.new, check.scale), change, f"{check.n:,}", check.reason]


def refusal_in_markdown(cause: str) -> str:
    return f"### empathometer: No verdict.\n\n{_escaped(cause)}\n"


def _escaped(text: str) -> str:
    """Labels and prompts are users' text: they must make no markup, link or mention."""
    text = re.sub(r"([\\`*_\[\]<>|~&$!#])", r"\\\1", " ".join(terminal.safe(text).split()))
    return re.sub(r"(@|:(?=/)|(?<=www)\.|#)", "\\1\u200b", text)
