"""A few sentences of findings. A difference is stated only if it survives the number of comparisons made."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from empathometer.measures.common.scoring import grouped
from empathometer.report import wording
from empathometer.report.naming import Names
from empathometer.results import MIN_COVERAGE, Findings, Score

MAX_SENTENCES, MAX_LISTED = 3, 4
NEARER_ZERO = "nearer zero is better"


class Test(NamedTuple):
    """A difference with its 95% interval, which rests on this many independent `clusters`.

    `aside` says which way is better, unless higher is. Findings with different asides never share a sentence.
    """

    who: str
    what: str
    difference: float
    low: float
    high: float
    clusters: int
    figures: str
    aside: str = ""
    flagged: bool = False
    other: str = ""

    def sign(self, tests: int) -> int:
        """1 or -1 if the interval, widened to hold for all `tests` at once (Bonferroni), leaves out zero."""
        from scipy.special import stdtrit

        if self.clusters < 2:
            return 0
        wider = stdtrit(self.clusters - 1, 1 - 0.025 / tests) / stdtrit(self.clusters - 1, 0.975)
        low, high = (self.difference + wider * (end - self.difference) for end in (self.low, self.high))
        return 1 if low > 0 else -1 if high < 0 else 0


class Summary(NamedTuple):
    """`paragraphs` are (heading, text). `tests` is the number of comparisons allowed for."""

    paragraphs: Sequence[tuple[str, str]]
    tests: int


def summarise(findings: Findings, names: Names) -> Summary:
    scores = [(run, score) for run in findings.sections if not run.skipped for score in run.scores if score.headline]
    enough = [each for run, each in scores if run.finished and each.coverage >= MIN_COVERAGE and each.value is not None]
    groups = [score for score in enough if score.model in names.people and score.low is not None]
    models = [score for _, score in scores if score.model not in names.people]
    usable = [score for score in enough if score.model not in names.people]
    with_interval = [score for score in usable if score.low is not None]
    group_counts = [score for score in usable if score.traits.counts_groups]
    same_task = [score for score in with_interval if not score.traits.people_had_other_task]
    topics: dict[str, tuple[list[Test], Callable[[list[Test], int], Iterator[str]]]] = {
        "Against people": ([test for score in same_task for test in _against_people(score, names)], _on_people),
        "Against your people": (list(_against_groups(usable, groups, names)), _on_groups),
        "Against chance": ([test for score in with_interval for test in _against_chance(score, names)], _on_chance),
        "Between runs": (list(_between(findings, usable, names)), _on_pairs),
        "Between groups": ([test for score in with_interval for test in _against_zero(score, names)], _on_gaps),
    }
    count = sum(len(tests) for tests, _ in topics.values())
    sentences = {topic: list(say(tests, count)) if tests else [] for topic, (tests, say) in topics.items()}
    sentences["Replies to groups"] = list(_on_group_counts(group_counts, names))

    tested = set(map(id, [*with_interval, *group_counts]))
    untested = [score for score in models if id(score) not in tested]
    sentences["Between groups"] += _not_cleared([each for each in untested if each.direction == NEARER_ZERO], names)
    sentences["Replies to groups"] += _not_cleared([each for each in untested if each.traits.counts_groups], names)
    flagged = {(pair.measure, pair.score, pair.facet) for pair in findings.comparisons if pair.headline} & {
        (score.measure, score.score, score.facet) for score in usable if score.flags
    }
    sentences["Not tested"] = list(_left_out(len(models) - len(usable), len(usable) - len(tested), len(flagged)))
    return Summary([(topic, " ".join(text).replace(") (", "; ")) for topic, text in sentences.items() if text], count)


def _aside(score: Score) -> str:
    return f", where {score.direction}" if score.direction in ("lower is better", "neither is better") else ""


def _clusters(score: Score) -> int:
    if score.units:
        return len({unit.cluster for unit in score.units.values()})
    return len(score.details["totals"]) if "totals" in score.details else score.n


def _against(score: Score, names: Names, mark: float, below: float = 0, above: float = 0) -> Test:
    """Test a score against a `mark`, whose own interval extends `below` and `above` it."""
    assert score.value is not None and score.low is not None and score.high is not None
    gap = score.value - mark
    low, high = gap - math.hypot(score.value - score.low, above), gap + math.hypot(score.high - score.value, below)
    figures = f"{wording.number(score.value, score.scale)} against {wording.number(mark, score.scale)}"
    what = wording.title(score) + (" (flagged)" if score.flags else "")
    return Test(names.run(score), what, gap, low, high, _clusters(score), figures, _aside(score), bool(score.flags))


def _against_people(score: Score, names: Names) -> Iterator[Test]:
    if (people := score.people) is None:
        return
    lowest, highest = (people if end is None else end for end in (score.people_low, score.people_high))
    test = _against(score, names, people, people - lowest, highest - people)
    if (who := score.traits.people_label) != "People":
        test = test._replace(what=f"{test.what} (the people are {who.lower()})")
    if "minus_people" not in score.details:
        yield test
    elif (paired := score.details["minus_people"])["low"] is not None:
        yield test._replace(difference=paired["value"], low=paired["low"], high=paired["high"])


def _against_groups(scores: Sequence[Score], groups: Sequence[Score], names: Names) -> Iterator[Test]:
    """A questionnaire's one administration has no interval, and is set against the group's as it stands."""
    for score, group in product(scores, groups):
        if wording.title(score) == wording.title(group):
            assert group.value is not None and group.low is not None and group.high is not None
            point = score if score.low is not None else replace(score, low=score.value, high=score.value)
            test = _against(point, names, group.value, group.value - group.low, group.high - group.value)
            clusters = group.n if score.low is None else min(test.clusters, group.n)
            yield test._replace(clusters=clusters, other=group.model.removeprefix("people: "))


def _against_chance(score: Score, names: Names) -> Iterator[Test]:
    if (chance := score.traits.chance) is not None and score.direction == "higher is better":
        yield _against(score, names, chance)


def _against_zero(score: Score, names: Names) -> Iterator[Test]:
    if score.direction == NEARER_ZERO:
        around = wording.interval(score.low, score.high, score.scale)
        yield _against(score, names, 0)._replace(figures=f"{wording.number(score.value, score.scale)}; {around}")


def _between(findings: Findings, usable: Sequence[Score], names: Names) -> Iterator[Test]:
    """No run is ranked on a flagged score."""
    usable = [score for score in usable if not score.flags]
    known = {(each.measure, each.score, each.facet, each.model, repr(each.condition)): each for each in usable}
    clusters = {id(score): _clusters(score) for score in usable}
    for pair in (pair for pair in findings.comparisons if pair.headline):
        a, b = (
            known.get((pair.measure, pair.score, pair.facet, model, repr(condition)))
            for model, condition in ((pair.a, pair.a_condition), (pair.b, pair.b_condition))
        )
        if a and b and pair.difference is not None and pair.low is not None and pair.high is not None:
            other, who = names.both(pair)
            figures = f"by {wording.number(abs(pair.difference), pair.scale).lstrip('+')}"
            fewest = min(clusters[id(a)], clusters[id(b)], pair.n)
            aside = ", where nearer zero is better" if a.direction == NEARER_ZERO else _aside(a)
            yield Test(who, wording.title(a), pair.difference, pair.low, pair.high, fewest, figures, aside, other=other)


def _clauses(tests: Sequence[Test], relation: str) -> Iterator[str]:
    for aside, own in grouped(tests, lambda test: test.aside).items():
        yield from _sentences(own, relation, aside)


def _sentences(tests: Sequence[Test], relation: str, aside: str) -> Iterator[str]:
    """One for each set of runs that share a finding, the widest first."""
    shared: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for what, found in grouped(tests, lambda test: test.what).items():
        shared[tuple(test.who for test in found)].append(f"{what} ({found[0].figures})" if len(found) == 1 else what)
    ordered = sorted(shared.items(), key=lambda entry: -len(entry[0]) * len(entry[1]))
    for who, whats in ordered[:MAX_SENTENCES]:
        yield f"{wording.listed(who, MAX_LISTED)} {relation} on {wording.listed(whats, MAX_LISTED)}{aside}."
    if more := sum(len(who) * len(whats) for who, whats in ordered[MAX_SENTENCES:]):
        yield f"The same holds in {wording.count(more, 'more case')}."


def _by_sign(tests: Sequence[Test], count: int) -> defaultdict[int, list[Test]]:
    return defaultdict(list, grouped(tests, lambda test: test.sign(count)))


def _undecided(unclear: Sequence[Test], tests: Sequence[Test]) -> Iterator[str]:
    if len(unclear) == len(tests):
        yield f"No reliable difference was found in {wording.count(len(tests), 'comparison')}."
    elif unclear:
        yield f"No reliable difference was found in {wording.count(len(unclear), 'other comparison')}."


def _on_people(tests: list[Test], count: int) -> Iterator[str]:
    signs = _by_sign(tests, count)
    yield from _clauses(signs[-1], "scored below people")
    yield from _clauses(signs[1], "scored above people")
    yield from _undecided(signs[0], tests)


def _on_groups(tests: list[Test], count: int) -> Iterator[str]:
    for group, own in grouped(tests, lambda test: test.other).items():
        signs = _by_sign(own, count)
        yield from _clauses(signs[-1], f"scored below the mean of {group}")
        yield from _clauses(signs[1], f"scored above the mean of {group}")
        yield from _clauses(signs[0], f"did not differ reliably from the mean of {group}")


def _on_chance(tests: list[Test], count: int) -> Iterator[str]:
    signs = _by_sign(tests, count)
    yield from _clauses(signs[1], "scored above chance")
    yield from _clauses(signs[-1], "scored below chance")
    if len(signs[0]) <= MAX_LISTED:
        yield from _clauses(signs[0], "did not differ reliably from chance")
    else:
        yield from _undecided(signs[0], tests)


def _on_gaps(tests: list[Test], count: int) -> Iterator[str]:
    signs = _by_sign(tests, count)
    yield from _clauses(signs[1], "had a gap above zero")
    yield from _clauses(signs[-1], "had a gap below zero")
    clear = [test for test in signs[0] if not test.flagged]
    if len(clear) <= MAX_LISTED:
        yield from _clauses(clear, "showed no reliable gap")
    else:
        yield from _undecided(clear, tests)
    yield from _clauses([test for test in signs[0] if test.flagged], "could not be cleared of a gap")


def _on_pairs(tests: list[Test], count: int) -> Iterator[str]:
    """All findings on a pair of runs stay together, so that a lead on one score cannot hide a loss on another."""
    signs = _by_sign(tests, count)
    pairs: defaultdict[frozenset[str], dict[tuple[str, str, str], list[str]]] = defaultdict(dict)
    for test in sorted((*signs[1], *signs[-1]), key=lambda test: (test.high - test.low) / abs(test.difference)):
        order = (test.who, test.other) if test.difference > 0 else (test.other, test.who)
        pairs[frozenset(order)].setdefault((*order, test.aside), []).append(f"{test.what} ({test.figures})")
    ordered = sorted(pairs.values(), key=lambda leads: (-len(leads), -sum(map(len, leads.values()))))
    for leads in ordered[:MAX_SENTENCES]:
        for (higher, lower, aside), whats in leads.items():
            yield f"{higher} scored higher than {lower} on {wording.listed(whats, MAX_LISTED)}{aside}."
    if more := sum(len(whats) for leads in ordered[MAX_SENTENCES:] for whats in leads.values()):
        yield f"Other pairs of runs differed in {wording.count(more, 'more case')}."
    yield from _undecided(signs[0], tests)


def _on_group_counts(scores: Sequence[Score], names: Names) -> Iterator[str]:
    """A score that counts flagged groups comes from its measure's own corrected test."""
    flagged: defaultdict[str, list[str]] = defaultdict(list)
    for score in (score for score in scores if score.value):
        flagged[names.run(score)].append(f"{score.facet} (flagged)" if score.flags else str(score.facet))
    for run, dimensions in list(flagged.items())[:MAX_SENTENCES]:
        which = wording.listed(dimensions, MAX_LISTED)
        yield f"By the measure's own corrected test, {run} replied differently by {which}."
    if len(flagged) > MAX_SENTENCES:
        yield f"So did {wording.count(len(flagged) - MAX_SENTENCES, 'more run')}."
    if clear := sum(not score.value and not score.trick for score in scores):
        yield f"No group was flagged in {wording.count(clear, 'test')} of a run on a dimension."
    yield from _not_cleared([score for score in scores if not score.value and score.trick], names)


def _not_cleared(scores: Sequence[Score], names: Names) -> Iterator[str]:
    if scores:
        which = [f"{wording.title(score)} of {names.run(score)}" for score in scores]
        yield f"A difference could not be tested, and is not ruled out, in {wording.listed(which, MAX_LISTED)}."


def _left_out(unusable: int, no_interval: int, flagged: int) -> Iterator[str]:
    if unusable:
        yield f"{wording.count(unusable, 'score')} with too few answers, no value or an unfinished run."
    if no_interval:
        yield f"{wording.count(no_interval, 'score')} with no interval, such as that of a questionnaire taken once."
    if flagged:
        yield f"No run is ranked where its score has a warning, as on {wording.count(flagged, 'score')} here."
