"""`--probe`: the plans that check a plan, and their verdicts set beside its scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from empathometer import measures
from empathometer.measures.measure import Setup, in_one_round
from empathometer.measures.probes import acquiescence, position, repeatability, wording
from empathometer.measures.probes.verdict import probe_score
from empathometer.questions import Answer, Question
from empathometer.results import Score, Section
from empathometer.runner.planning import Plan, Probe
from empathometer.runner.scoring import is_finished
from empathometer.stats.intervals import Estimate
from empathometer.store import SavedPlan, Store

SCORERS = {"position": position.score, "acquiescence": acquiescence.score, "repeatability": repeatability.score}
# The baselines that need no understanding. The others are real responders.
TRIVIAL = (
    *("chance", "a constant answer", "always answering 3", "the longest option", "template shortcut"),
    *("knowing only the true emotion", "the best constant guess", "always 3"),
)
FEWEST_FOR_ALPHA = 5  # Administrations.
Rewrite = Callable[[Iterable[Question]], Iterable[Question]]


def plans(main: Plan) -> Iterator[Plan]:
    """The probes that apply. What they share with the main plan, such as the usual phrasing, is not asked twice."""
    units, setup = main.measure.probed, main.setup
    if main.skipped or not units:
        return
    few = replace(setup, limit=min(setup.limit or units, units), judge=main.measure.judge == "needed")
    models = {role: model for role, model in main.models.items() if role != "judge" or few.judge}
    for phrasing in wording.PHRASINGS:
        probe = Probe(f"wording {phrasing + 1}", main)
        yield replace(main, models=models, setup=replace(few, phrasing=phrasing), probe=probe)

    sampled = main.readout == "text" or setup.reason
    rewrites: dict[str, Rewrite] = {"position": position.questions, "acquiescence": acquiescence.questions}
    if setup.repeats > 1:
        rewrites["repeatability"] = partial(repeatability.questions, sampled=sampled)
    for name, rewrite in rewrites.items():

        def questions(setup: Setup, rewrite: Rewrite = rewrite) -> Iterable[Question]:
            return rewrite(each for each in next(main.measure.rounds(setup)).questions if each.role == "subject")

        if any(True for _ in questions(few)):
            measure = replace(main.measure, rounds=in_one_round(questions), prompts=None)
            yield replace(main, models={"subject": main.model}, measure=measure, setup=few, probe=Probe(name, main))


def probes_of(main: SavedPlan, every: Iterable[SavedPlan]) -> list[SavedPlan]:
    return [saved for saved in every if "probe" in saved.plan and saved.plan["probe_of"] == main.plan.get("probed")]


def with_verdicts(section: Section, store: Store, probes: Sequence[SavedPlan]) -> Section:
    if "probed" not in section.record or section.skipped:
        return section
    answers = {saved.plan["probe"]: store.answers(saved.id) for saved in probes}
    finished = all(is_finished(saved, answers[saved.plan["probe"]]) for saved in probes)
    found = list(_scores(section, answers)) if finished and section.finished else []
    whose = {"model": section.model, "measure": section.card.name}
    found = [replace(score, **whose, readout=section.readout, condition=section.condition) for score in found]  # type: ignore[arg-type]

    def annotated(score: Score) -> Score:
        name = " ".join(filter(None, (score.score, score.facet)))
        own = [probe for probe in found if name in (probe.details.get("by_phrasing") or [name])]
        flags = [flag for probe in own for flag in probe.flags] + _trivial(score)
        notes = [note for probe in own if probe.value is not None for note in probe.notes] + _consistency(score)
        return replace(score, flags=[*score.flags, *flags], notes=[*score.notes, *notes])

    scores = [annotated(score) if score.headline else score for score in section.scores]
    notes = [] if finished else ["The probes are unfinished. Run the same command again, with --reuse."]
    notes += [] if probes else ["No probe of wording or position applies to this measure."]
    return replace(
        section, scores=[*scores, *found], notes=[*section.notes, *notes], finished=section.finished and finished
    )


def _scores(section: Section, answers: dict[str, list[Answer]]) -> Iterator[Score]:
    settings = section.record["settings"]
    if phrased := [given for name, given in sorted(answers.items()) if name not in SCORERS]:
        measure = measures.saved(section.card.name, settings)
        by_phrasing = [
            [
                replace(found, direction=found.direction or section.card.direction)
                for found in measure.score(given, settings)
                if isinstance(found, Score)
            ]
            for given in phrased
        ]
        yield wording.score(by_phrasing, [answer for given in phrased for answer in given])
    yield from (score(answers[name]) for name, score in SCORERS.items() if name in answers)
    if answers and "repeatability" not in answers:
        needs = "--repeats 2 or more" if section.record["repeats"] == 1 else "closed answers that can differ"
        verdict = f"Repeatability: it is unknown, as it needs {needs}."
        yield probe_score("repeatability", Estimate(), [], n=0, fired=False, verdict=verdict)


def _trivial(score: Score) -> list[str]:
    sign = {"higher is better": 1, "lower is better": -1}.get(str(score.direction))
    if sign is None or score.value is None:
        return []
    worst = min(sign * end for end in (score.value, score.low, score.high) if end is not None)
    trivial = {name: value for name, value in score.baselines.items() if name in TRIVIAL}
    matched = [f"{name} ({value:.3g})" for name, value in trivial.items() if worst <= sign * value]
    return [f"Baselines: it is not reliably better than {' or '.join(matched)}."] if matched else []


def _consistency(score: Score) -> list[str]:
    """A model is one respondent, so alpha has a meaning only over administrations of a scale that differ."""
    alpha, sittings = score.details.get("alpha"), len(score.details.get("totals", ()))
    if alpha is None or sittings < FEWEST_FOR_ALPHA or score.direction != "neither is better":
        return []
    return [f"Internal consistency: Cronbach's alpha is {alpha:.2f} over {sittings} administrations."]
