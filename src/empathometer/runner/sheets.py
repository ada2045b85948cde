"""The blinded sheet on which a researcher scores open answers, and their scores read back."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from empathometer.errors import InputError
from empathometer.measures import spot_checks
from empathometer.questions import Answer
from empathometer.results import Table
from empathometer.sources.tables import read_table
from empathometer.stats.agreement import weighted_kappa

KEPT = "grades.json"  # In a run folder.


def _id(answer: Answer) -> str | None:
    return answer.key.get("sheet") if answer.role == "judge" and isinstance(answer.key, dict) else None


def blank(answers: Iterable[Answer]) -> list[dict[str, str]]:
    """One row for each distinct answer. The order is that of digests, so it tells nothing of who answered."""
    keys = {(answer.item, sheet): answer.key for answer in answers if (sheet := _id(answer))}
    if not keys:
        raise InputError("This run has no open answers to score. Run strange-stories with a --judge first.")
    return [
        {"id": key["sheet"], "rubric": key["rubric"], "answer": key["answer"], "score": ""}
        for _, key in sorted(keys.items())
    ]


@dataclass
class Sheet:
    """A filled-in sheet. `apply` sees every plan's answers, and `agreement` then sums up.

    One that a run folder keeps names the `plans` that it was given for.
    """

    name: str
    scores: Mapping[str, int]
    replaces_judge: bool
    plans: Sequence[int] | None = None
    _matched: set[str] = field(default_factory=set)
    _verdicts: dict[str, dict[str, int]] = field(default_factory=dict)

    @classmethod
    def read(cls, file: str | Path, replaces_judge: bool) -> "Sheet":
        scores: dict[str, int] = {}
        for row in (row for row in read_table(file, ("id", "score")) if row.get("score")):
            if (score := row.decimal("score")) not in (0, 1, 2):
                raise row.error(f"the score must be 0, 1 or 2, not {row['score']!r}")
            if scores.setdefault(row["id"].lower(), int(score)) != score:
                raise row.error(f"the answer {row['id']} already has another score")
        if not scores:
            raise InputError(f"{file} has no scores: fill in its score column.")
        return cls(Path(file).name, scores, replaces_judge)

    @classmethod
    def kept_in(cls, folder: Path) -> "Sheet | None":
        if not (file := folder / KEPT).is_file():
            return None
        try:
            return cls(**json.loads(file.read_bytes()), replaces_judge=True)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{file} is damaged. Delete it, and give your sheet to `report --scores` again."
            ) from error

    def keep_in(self, folder: Path, plans: Sequence[int]) -> None:
        try:
            if self.replaces_judge:
                (folder / KEPT).write_text(json.dumps({"name": self.name, "scores": self.scores, "plans": plans}))
            else:
                (folder / KEPT).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error

    def ungraded(self, plan: int, answers: Sequence[Answer]) -> int:
        """How many answers of a later plan a kept sheet lacks."""
        if self.plans is None or plan in self.plans:
            return 0
        return len({sheet for answer in answers if (sheet := _id(answer))} - self.scores.keys())

    def apply(self, answers: Sequence[Answer], judge: str) -> tuple[Sequence[Answer], bool]:
        """The answers to score, and whether the sheet replaced the judge in them."""
        graded = [(answer, sheet) for answer in answers if (sheet := _id(answer))]
        self._matched |= {sheet for _, sheet in graded}
        self._verdicts.setdefault(judge, {}).update(
            {sheet: answer.value for answer, sheet in graded if answer.answered}
        )
        if not (graded and self.replaces_judge):
            return answers, False

        def rescored(answer: Answer) -> Answer:
            score = self.scores.get(str(_id(answer)))
            return replace(answer, status="unreadable" if score is None else "answered", value=score, mass=None)

        return [rescored(answer) if _id(answer) else answer for answer in spot_checks.without(answers)], True

    def agreement(self) -> Table:
        if strays := sorted(self.scores.keys() - self._matched):
            raise InputError(
                f"{self.name} scores an answer that this run does not have: {strays[0]}. Is it another run's?"
            )
        rows = []
        for judge, verdicts in self._verdicts.items():
            if both := [sheet for sheet in verdicts if sheet in self.scores]:
                rows.append(
                    [judge, weighted_kappa([self.scores[s] for s in both], [verdicts[s] for s in both]), len(both)]
                )
        caption = f"Quadratic-weighted kappa between {self.name} and the judge."
        return Table("Your scores and the judge's", caption, ["judge", "kappa", "answers"], rows)
