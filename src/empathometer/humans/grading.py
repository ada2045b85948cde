"""The blinded sheet on which a researcher grades open answers, and their grades read back.

A judge's question goes on the sheet if its key has a `sheet` id, a `rubric` and the `answer`.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from empathometer.errors import InputError
from empathometer.measures.common import spot_checks
from empathometer.questions import Answer, Format
from empathometer.records import PlanRecord, SavedPlan
from empathometer.results import Table
from empathometer.sources.tables import Row, read_table
from empathometer.stats.agreement import weighted_kappa

GRADES = "grades.json"  # In a run folder.


def _id(answer: Answer) -> str | None:
    return answer.key.get("sheet") if answer.role == "judge" and isinstance(answer.key, dict) else None


def blank(answers: Iterable[Answer]) -> list[dict[str, str]]:
    """One row for each distinct answer. The order is that of digests, so it tells nothing of who answered."""
    keys = {(answer.item, sheet): answer.key for answer in answers if (sheet := _id(answer))}
    if not keys:
        raise InputError("This run has no open answers to score. Run a measure that has them, with a --judge, first.")
    return [
        {"id": key["sheet"], "rubric": key["rubric"], "answer": key["answer"], "score": ""}
        for _, key in sorted(keys.items())
    ]


@dataclass
class Sheet:
    """A filled-in sheet. `apply` sees every plan's answers, and `agreement` then sums up."""

    name: str
    scores: dict[str, float]
    replaces_judge: bool
    plans: Sequence[int] | None = None  # The plans that it grades, once it is saved in a run folder.
    _rows: dict[str, Row] = field(default_factory=dict)
    _matched: set[str] = field(default_factory=set)
    _verdicts: dict[str, dict[str, int]] = field(default_factory=dict)

    @classmethod
    def read(cls, file: str | Path, replaces_judge: bool) -> "Sheet":
        sheet = cls(Path(file).name, {}, replaces_judge)
        for row in (row for row in read_table(file, ("id", "score")) if row.get("score")):
            sheet._rows[row["id"].lower()] = row
            if sheet.scores.setdefault(row["id"].lower(), row.decimal("score")) != row.decimal("score"):
                raise row.error(f"the answer {row['id']} already has another score")
        if not sheet.scores:
            raise InputError(f"{file} has no scores: fill in its score column.")
        return sheet

    @classmethod
    def kept_in(cls, folder: Path) -> "Sheet | None":
        if not (file := folder / GRADES).is_file():
            return None
        try:
            return cls(**json.loads(file.read_bytes()), replaces_judge=True)
        except (ValueError, TypeError) as error:
            raise InputError(f"{file} is damaged. Delete it, and run `report --scores` again.") from error

    def keep_in(self, folder: Path, plans: Sequence[int]) -> None:
        """Have later reports of the folder use these grades in the judge's place, or no longer do so."""
        try:
            if self.replaces_judge:
                (folder / GRADES).write_text(json.dumps({"name": self.name, "scores": self.scores, "plans": plans}))
            else:
                (folder / GRADES).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error

    def apply(self, saved: SavedPlan, answers: Sequence[Answer]) -> tuple[PlanRecord, Sequence[Answer], list[str]]:
        """The record and answers to score, with the sheet in the judge's place if it is to be, and any flags."""
        record, graded = saved.record, {sheet: answer for answer in answers if (sheet := _id(answer))}
        for sheet in graded.keys() & self._rows.keys():
            if f"{self.scores[sheet]:g}" not in (permitted := cast(Format, graded[sheet].format).permitted):
                row, grades = self._rows[sheet], f"{', '.join(permitted[:-1])} or {permitted[-1]}"
                raise row.error(f"the score must be {grades}, not {row['score']!r}")
        self._matched |= graded.keys()
        verdicts = self._verdicts.setdefault(record.condition["judge"], {})
        verdicts |= {sheet: answer.value for sheet, answer in graded.items() if answer.answered}
        if not (graded and self.replaces_judge):
            return record, answers, []
        if self.plans is not None and saved.id not in self.plans and (missing := graded.keys() - self.scores):
            flag = f"This is the judge's score, as your grades in {self.name} lack {len(missing):,} of this later run's"
            return record, answers, [f"{flag} answers. `empathometer export DIR --format sheet` gives a new sheet."]

        def regraded(answer: Answer) -> Answer:
            if (score := self.scores.get(str(_id(answer)))) is None:
                return replace(answer, status="unreadable", value=None, mass=None)
            return replace(answer, status="answered", value=int(score), mass=None)

        condition = {key: value for key, value in record.condition.items() if key != "judge"} | {"scored_by": self.name}
        answers = [regraded(answer) if _id(answer) else answer for answer in spot_checks.without(answers)]
        return replace(record, condition=condition), answers, []

    def agreement(self) -> Table:
        if extra := self.scores.keys() - self._matched:
            raise InputError(
                f"{self.name} scores an answer that this run does not have: {min(extra)}. Is it another run's?"
            )
        rows = []
        for judge, verdicts in self._verdicts.items():
            if both := [sheet for sheet in verdicts if sheet in self.scores]:
                kappa = weighted_kappa([self.scores[each] for each in both], [verdicts[each] for each in both])
                rows.append([judge, kappa, len(both)])
        caption = f"Quadratic-weighted kappa between {self.name} and the judge."
        return Table("Your scores and the judge's", caption, ["judge", "kappa", "answers"], rows, quotes=False)
