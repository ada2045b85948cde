"""Is a new run worse than an old one? `pairing` matches the runs, `checks` tests them, `verdict` reports."""

import math
from collections.abc import Mapping
from pathlib import Path

from empathometer.errors import InputError
from empathometer.gate import checks, pairing
from empathometer.gate.verdict import Verdict, refusal_in_markdown
from empathometer.study import Folder

__all__ = ["Verdict", "compare", "refusal_in_markdown"]


def compare(
    old: Folder,
    new: Folder,
    *,
    margin: float | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
) -> Verdict:
    """Test each headline score of `new` against `old`, item by item, corrected for the number of tests.

    With a `margin` (a share of each score's scale), a score passes only where a loss that large is ruled out. `at_most`
    and `at_least` are limits on the new run's scores, each named as SCORE or MEASURE.SCORE.

    Raises InputError if the runs cannot be compared.
    """
    if margin is not None and not 0 < margin < 1:
        raise InputError(f"--margin is a share of the scale, such as 0.05 for 5 points in 100, not {margin:g}.")
    limits = [checks.Limit(name, bound, upper=True) for name, bound in (at_most or {}).items()]
    limits += [checks.Limit(name, bound, upper=False) for name, bound in (at_least or {}).items()]
    if bad := next((limit for limit in limits if not math.isfinite(limit.bound)), None):
        raise InputError(f"The limit on {bad.name} must be a number.")

    before, after = pairing.Run.read(Path(old)), pairing.Run.read(Path(new))
    pairs, unpaired = pairing.pairs(before, after)
    found, comparisons, unusable, dropped = checks.changes(pairs, margin)
    compared = bool(found)
    found += [check for limit in limits for check in limit.checks(after.entries, strict=margin is not None)]
    gating = [(run, entry) for run, entry in unpaired if checks.has_gated_score(entry.section)]
    dropped += [entry.name for run, entry in gating if run is before]
    unusable += [f"only {before.folder} has {name}." for name in dropped]
    if not compared:
        unusable.append("they share no score that has a better and a worse, so nothing could be tested.")
    if unusable and not any(check.outcome == "fail" for check in found):
        raise InputError(f"The runs are not comparable: {unusable[0]}")
    notes = [f"Not compared, as only {after.folder} has it: {entry.name}." for run, entry in gating if run is after]
    notes += [
        f"{old.name} answered by a trick in the old run: {old.section.trick}." for old, _ in pairs if old.section.trick
    ]
    scores = [score for entry in after.entries for score in entry.section.scores]
    warned = [score for score in scores if score.headline and score.measure in {check.measure for check in found}]
    notes += dict.fromkeys(f"Warning on {score.measure}: {flag}" for score in warned for flag in score.flags)
    return Verdict(found, comparisons, scores, [*(f"Not compared: {why}" for why in unusable), *notes])
