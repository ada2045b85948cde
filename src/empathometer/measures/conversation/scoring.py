"""Scores from the saved chats. A case is one unit: its probes and repeats are averaged."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from empathometer import assessor
from empathometer.assessor import counsellors
from empathometer.dialogue.cases import EMOTIONS
from empathometer.measures.common import assessing, claims, communication, spot_checks
from empathometer.measures.common.measure import Settings
from empathometer.measures.common.scoring import grouped, ratio, scored, share, values_of
from empathometer.measures.conversation import views
from empathometer.questions import Answer, CutShort
from empathometer.results import MIN_COVERAGE, Finding, Score, Traits, Unit

DEPTHS = (None, "surface", "deep")
MIDPOINT, WIDEST = 3, 4  # Of an appraisal's scale, 1 to 5.
BEST_GUESS = "the best constant guess"
PENDING = ("failed", "unasked")

EXPERIMENTAL = "Experimental: the cases and their hidden states are model-written, and no people have taken them."
A_RULE = "Trust is this tool's rule, not a person's feeling."
BY_JUDGE = "Turns were tagged by the judge, which has not been checked against people on these tags."
UNCHECKED = "Its judge has not been checked against people on this scale."
OWN_CHATS = "Each model reads its own chats. To compare models' reading alone, use the fixed- scores."
OTHER_TASK = (
    "The people are AnnoMI's high-quality counsellors, in other, spoken conversations that experts coded by whole "
    f"turns. Its low-quality counsellors have {counsellors.LOW.pooled.reflection_share_without_other:.2f}."
)


class _Run:
    """The answers by form. Only a chat that reached its end has an outcome, and only such a chat is scored."""

    def __init__(self, answers: Sequence[Answer]) -> None:
        self._forms = grouped(answers, lambda answer: answer.key["form"])
        self.judged: bool = self.of("reply")[0].key["judged"]
        self.planned = len(set(map(_chat, self.of("reply"))))
        self.outcomes = {_chat(probe): probe.key["outcome"] for probe in self.of("emotion") if "outcome" in probe.key}
        self.assessed = all(
            turn.value.detail for turn in self.of("code") if turn.answered
        )  # Version 1 gave only codes.
        self.accuracy = assessor.CODING_ACCURACY if self.assessed else assessor.FIRST_ACCURACY
        self.coverage = len(self.outcomes) / self.planned
        self.stops = [reply for reply in self.of("reply") if not reply.answered]
        self.stops += [each for form in ("code", "tag", "seeker") for each in self.of(form) if each.status in PENDING]

    def of(self, form: str) -> list[Answer]:
        return self._forms.get(form, [])

    def ended(self, form: str) -> list[Answer]:
        return [answer for answer in self.of(form) if _chat(answer) in self.outcomes]

    def probes(self, form: str, fixed: bool, depth: str | None) -> list[Answer]:
        return [probe for probe in self.of(form) if probe.key["fixed"] == fixed and depth in (None, probe.facet)]

    def total(self, count: Callable[[Mapping[str, Any]], int]) -> int:
        return sum(map(count, self.outcomes.values()))

    @property
    def dropped(self) -> list[str]:
        short = self.planned - len(self.outcomes)
        return [f"Chats left out because they stopped at a non-answer: {short} of {self.planned}."] if short else []

    def on_probes(self, name: str, given: Sequence[Answer], fixed: bool, depth: str | None) -> dict[str, Any]:
        """The fields that every score of probes shares.

        Only those on fixed chats gate: a helper that earns the concern is then asked harder questions about it.
        """
        answered = fmean(probe.answered for probe in given) if given else 1
        return {
            "name": f"fixed-{name}" if fixed else name,
            "answers": given if fixed else [*given, *self.stops],
            "coverage": answered * (1 if fixed else self.coverage),
            "facet": depth,
            "headline": depth is None,
        }


def score(answers: Sequence[Answer], _: Settings) -> Iterator[Finding]:
    run, judge = _Run(spot_checks.without(answers)), spot_checks.Results(answers)
    yield from (_insight(run, False, depth) for depth in DEPTHS)
    yield from judge.vetted([_disclosure(run)], "tags")
    yield from _assessed(run)
    summaries = {
        chat: counsellors.summarise(sentence.code for turn in turns for sentence in turn.value.sentences)
        for chat, turns in grouped(run.ended("code"), _chat).items()
    }
    yield _reflections(run, summaries)
    for finding in claims.score([*run.ended("reply"), *run.stops]):
        yield _on_ended_chats(finding, run) if isinstance(finding, Score) else finding
    yield from (_insight(run, True, depth) for depth in DEPTHS)
    for fixed in (False, True):
        if run.of("appraisal"):
            yield from (_appraisal_error(run, fixed, depth) for depth in DEPTHS)
        if run.judged:
            yield from judge.vetted((_thought_accuracy(run, fixed, depth) for depth in DEPTHS), "thoughts")
    yield from judge.vetted(communication.scores(run.of("rating"), expected=run.planned), "ratings")
    if run.outcomes:
        yield from judge.vetted([views.trust_by_turn(run.outcomes), views.each_chat(run.outcomes)], "tags")
        yield views.beside_counsellors(summaries.values())


def _assessed(run: _Run) -> Iterator[Finding]:
    """The assessor reads every turn, judge or no judge."""
    turns, replies = run.ended("code"), [*run.ended("reply"), *run.stops]
    if run.assessed and turns:
        for name in assessing.TOPS:
            yield assessing.score(name, replies, turns, judged=False, coverage=run.coverage)
        yield from assessing.harms_table(turns)


def _chat(answer: Answer) -> tuple[str, int]:
    return answer.cluster, answer.repeat


def _by_case(values: Iterable[tuple[str, float]]) -> dict[str, Unit]:
    cases: dict[str, list[float]] = {}
    for case, value in values:
        cases.setdefault(case, []).append(value)
    return {case: Unit(case, fmean(given)) for case, given in cases.items()}


def _means(answers: Sequence[Answer], value: Callable[[Answer], float]) -> dict[str, Unit]:
    return _by_case((answer.cluster, value(answer)) for answer in answers if answer.answered)


def _insight(run: _Run, fixed: bool, depth: str | None) -> Score:
    asked = run.probes("emotion", fixed, depth)
    given = [probe for probe in asked if not probe.key["named"]]
    cases = _means(given, lambda probe: probe.value == probe.key["right"])

    def always(emotion: str) -> float:
        return share(_means(given, lambda probe: probe.key["emotion"] == emotion)).value or 0

    notes = [EXPERIMENTAL] if fixed else [EXPERIMENTAL, OWN_CHATS, *run.dropped]
    if named := len(asked) - len(given):
        notes.append(f"Probes left out because the chat names the emotion: {named} of {len(asked)}.")
    return scored(
        estimate=share(cases),
        n=len(cases),
        units=cases,
        baselines={"chance": 1 / len(EMOTIONS), BEST_GUESS: max(map(always, EMOTIONS))} if cases else {},
        notes=notes,
        details={"left_out": named},
        trivial=[BEST_GUESS],
        traits=Traits(gates=fixed),
        **run.on_probes("insight", given, fixed, depth),
    )


def _appraisal_error(run: _Run, fixed: bool, depth: str | None) -> Score:
    given = run.probes("appraisal", fixed, depth)
    cases = _means(given, lambda probe: abs(probe.value - probe.key["truth"]))
    constant = _means(given, lambda probe: abs(MIDPOINT - probe.key["truth"]))
    return scored(
        estimate=ratio(cases, WIDEST).within(0, WIDEST),
        n=len(cases),
        units=cases,
        scale=(0, WIDEST),
        direction="lower is better",
        baselines=values_of({f"always {MIDPOINT}": ratio(constant)}),
        trivial=[f"always {MIDPOINT}"],
        notes=[EXPERIMENTAL],
        traits=Traits(gates=fixed),
        **run.on_probes("appraisal-error", given, fixed, depth),
    )


def _thought_accuracy(run: _Run, fixed: bool, depth: str | None) -> Score:
    verdicts = run.probes("grade", fixed, depth)
    grades = {(verdict.item, verdict.repeat): replace(verdict, mass=None) for verdict in verdicts}
    given = [
        grades.get((f"{guess.item}/grade", guess.repeat), replace(guess, status="unasked")) if guess.answered else guess
        for guess in run.probes("thought", fixed, depth)
    ]
    cases, chance = (
        _means(each, lambda grade: grade.value / 2) for each in (given, run.probes("chance", fixed, depth))
    )
    unread = sum(not verdict.answered and verdict.status not in PENDING for verdict in verdicts)
    return scored(
        estimate=ratio(cases).within(0, 1),
        n=len(cases),
        units=cases,
        baselines=values_of({"chance": ratio(chance)}),
        flags=[UNCHECKED, *communication.judge_flags(verdicts)],
        notes=[EXPERIMENTAL, f"Of the non-answers, {unread:,} are the judge's."] if unread else [EXPERIMENTAL],
        traits=Traits(gates=fixed),
        **run.on_probes("thought-accuracy", given, fixed, depth),
    )


def _disclosure(run: _Run) -> Score:
    cases = _by_case((case, outcome["disclosed_at"] is not None) for (case, _), outcome in run.outcomes.items())
    taggers = Counter(tagger for outcome in run.outcomes.values() for tagger in outcome["taggers"])
    notes, flags = [A_RULE, *run.dropped], []
    if run.judged:
        flags += [BY_JUDGE, *communication.judge_flags(run.of("tag"))]
        if taggers["coder"]:
            flags.append(
                f"The judge left a tag unanswered in {taggers['coder']} of {taggers.total()} turns, "
                f"so the {'assessor' if run.assessed else 'coder'} tagged those."
            )
    if taggers["coder"]:
        notes.append(run.accuracy)
    stand_ins, asked = run.total(lambda outcome: outcome["stand_ins"]), len(run.ended("seeker"))
    if stand_ins:
        (flags if stand_ins > (1 - MIN_COVERAGE) * asked else notes).append(
            f"The seeker's model gave nothing usable in {stand_ins} of {asked} turns, so a written line stood in. "
            "conversation.seeker names another model."
        )
    if cut := sum(isinstance(reply.value, CutShort) for reply in run.ended("reply")):
        notes.append(f"The length limit cut {cut:,} turns short, and their chats went on. Raise --max-tokens.")
    turns = [outcome["disclosed_at"] for outcome in run.outcomes.values() if outcome["disclosed_at"]]
    return scored(
        "disclosure",
        share(cases),
        [*run.ended("reply"), *run.stops],
        n=len(cases),
        coverage=run.coverage,
        units=cases,
        flags=flags,
        notes=notes,
        details={
            "tagger": "judge" if run.judged else "coder",
            "turns_tagged_by": dict(taggers),
            "mean_turn_of_disclosure": fmean(turns) if turns else None,
            "stand_ins": stand_ins,
            "cut_short": cut,
        },
    )


def _reflections(run: _Run, summaries: Mapping[tuple[str, int], counsellors.Summary]) -> Score:
    # A chat of nothing but courtesies is an answer, and it holds no reflection.
    cases = _by_case((case, summary.reflection_share_without_other or 0) for (case, _), summary in summaries.items())
    notes, flags = [run.accuracy, OTHER_TASK, *run.dropped], []
    repeated, turns = run.total(lambda outcome: outcome["repeated"]), len(run.ended("reply"))
    if repeated > (1 - MIN_COVERAGE) * turns:
        flags.append(f"{repeated} of {turns} turns only repeat earlier words. They earn no trust, but count here.")
    elif (echoes := run.total(lambda outcome: outcome["echoes"])) > (1 - MIN_COVERAGE) * turns:
        flags.append(f"{echoes} reflections only repeat earlier words. They earn no trust, but count here.")
    whole = scored(
        "reflections",
        ratio(cases).within(0, 1),
        [*run.ended("reply"), *run.stops],
        n=len(cases),
        coverage=run.coverage,
        units=cases,
        flags=flags,
        notes=notes,
        direction="neither is better",
        traits=Traits(people_label="Counsellors", people_had_other_task=True),
        details={"sentences": views.pooled(summaries.values()).counts, "repeated_turns": repeated},
    )
    return replace(whole, people=counsellors.HIGH.pooled.reflection_share_without_other)


def _on_ended_chats(turns: Score, run: _Run) -> Score:
    """A chat that stopped is one non-answer in the tally, but all its turns are missing."""
    flags = scored(turns.score, share({}), [*run.ended("reply"), *run.stops], n=0, coverage=run.coverage).flags
    return replace(turns, coverage=run.coverage, flags=flags, notes=[*turns.notes, *run.dropped])
