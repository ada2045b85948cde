"""What `--probe` found, set beside the scores that it checks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from empathometer import measures
from empathometer.analysis.answers import answers_of
from empathometer.analysis.scoring import is_finished, scores_among
from empathometer.measures.common.measure import Measure
from empathometer.probes import acquiescence, position, repeatability, wording
from empathometer.probes.verdict import probe_score
from empathometer.questions import Answer
from empathometer.records import PlanRecord, SavedPlan
from empathometer.results import Score, Section
from empathometer.stats.intervals import Estimate
from empathometer.store import Store

SCORERS = {"position": position.score, "acquiescence": acquiescence.score, "repeatability": repeatability.score}
MIN_REPEATS_FOR_ALPHA = 5


def probes_of(main: SavedPlan, every: Iterable[SavedPlan]) -> list[SavedPlan]:
    return [saved for saved in every if saved.record.probe and saved.record.probe_of == main.record.probed]


def with_verdicts(section: Section, store: Store, probes: Sequence[SavedPlan]) -> Section:
    record = section.record
    if not record.probed or section.skipped:
        return section
    measure = measures.saved(record.measure, record.settings)
    answers = {saved.record.probe: answers_of(store, saved.id) for saved in probes}
    finished = section.finished and all(is_finished(saved, answers[saved.record.probe]) for saved in probes)
    found = scores_among(_scores(measure, record, answers), record, measure) if finished else []

    def annotated(score: Score) -> Score:
        name = " ".join(filter(None, (score.score, score.facet)))
        own = [probe for probe in found if name in (probe.details.get("by_phrasing") or [name])]
        unbeaten = list(_unbeaten_baselines(score))
        flags = [*score.flags, *(flag for probe in own for flag in probe.flags), *unbeaten]
        notes = [note for probe in own if probe.value is not None for note in probe.notes]
        score = replace(score, flags=flags, notes=[*score.notes, *notes, *_consistency(score)])
        return score.with_traits(baselines_tested=bool(unbeaten))

    notes = list(section.notes)
    if section.finished and not finished:
        notes.append("The probes are unfinished. Run the same command again, with --reuse.")
    if not probes:
        notes.append("No probe of wording or position applies to this measure.")
    scores = [annotated(score) if score.headline else score for score in section.scores]
    return replace(section, scores=[*scores, *found], notes=notes, finished=finished)


def _scores(measure: Measure, record: PlanRecord, answers: Mapping[str, list[Answer]]) -> Iterator[Score]:
    if phrased := [given for name, given in sorted(answers.items()) if name not in SCORERS]:
        by_phrasing = [scores_among(measure.score(given, record.settings), record, measure) for given in phrased]
        yield wording.score(by_phrasing, [answer for given in phrased for answer in given])
    yield from (score(answers[name]) for name, score in SCORERS.items() if name in answers)
    if answers and "repeatability" not in answers:
        needs = "--repeats 2 or more" if record.repeats == 1 else "closed answers that can differ"
        verdict = f"Repeatability: it is unknown, as it needs {needs}."
        yield probe_score("repeatability", Estimate(), [], n=0, fired=False, verdict=verdict)


def _unbeaten_baselines(score: Score) -> Iterator[str]:
    sign = {"higher is better": 1, "lower is better": -1}.get(str(score.direction))
    if sign is None or score.value is None:
        return
    worst = min(sign * end for end in (score.value, score.low, score.high) if end is not None)
    trivial = {name: value for name, value in score.baselines.items() if name in score.traits.trivial_baselines}
    if matched := [f"{name} ({value:.3g})" for name, value in trivial.items() if worst <= sign * value]:
        yield f"Baselines: it is not reliably better than {' or '.join(matched)}."


def _consistency(score: Score) -> Iterator[str]:
    """A model is one respondent, so alpha has a meaning only over administrations of a scale that differ."""
    alpha, repeats = score.details.get("alpha"), len(score.details.get("totals", ()))
    if alpha is not None and repeats >= MIN_REPEATS_FOR_ALPHA and score.direction == "neither is better":
        yield f"Internal consistency: Cronbach's alpha is {alpha:.2f} over {repeats} administrations."
