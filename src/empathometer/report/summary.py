"""A few sentences of findings. A difference is stated only if it survives the number of comparisons made."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from empathometer.report import wording
from empathometer.report.naming import Names
from empathometer.results import ENOUGH, Findings, Score

CLAUSES, LISTED = 3, 4


class Test(NamedTuple):
    """A difference with its 95% interval, which rests on this many independent `clusters`."""

    who: str
    what: str
    difference: float
    low: float
    high: float
    clusters: int
    figures: str
    other: str = ""

    def side(self, tests: int) -> int:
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
    runs = [section for section in findings.sections if section.model not in names.people and not section.skipped]
    scores = [(section, score) for section in runs for score in section.scores if score.headline]
    usable = [each for run, each in scores if run.finished and each.coverage >= ENOUGH and each.value is not None]
    spanned = [score for score in usable if score.low is not None]
    audits = [score for score in usable if score.score == "groups-flagged"]
    apart = {section.card.name for section in runs if wording.other_task(section.card)}
    alike = [score for score in spanned if score.measure not in apart]
    topics: dict[str, tuple[list[Test], Callable[[list[Test], int], Iterator[str]]]] = {
        "Against people": ([test for score in alike for test in _against_people(score, names)], _on_people),
        "Against chance": ([test for score in spanned for test in _against_chance(score, names)], _on_chance),
        "Between runs": (list(_between(findings, usable, names)), _on_pairs),
        "Between groups": ([test for score in spanned for test in _against_zero(score, names)], _on_gaps),
    }
    count = sum(len(tests) for tests, _ in topics.values())
    paragraphs = [(topic, " ".join(say(tests, count))) for topic, (tests, say) in topics.items() if tests]
    if audits:
        paragraphs.append(("Replies to groups", " ".join(_on_audits(audits, names))))
    if left_out := " ".join(_left_out(len(scores) - len(usable), len(usable) - len(spanned) - len(audits))):
        paragraphs.append(("Not tested", left_out))
    return Summary([(topic, text.replace(") (", "; ")) for topic, text in paragraphs], count)


def _what(*scores: Score) -> str:
    score = scores[0]
    aside = " (lower is better)" if score.direction == "lower is better" else ""
    return wording.title(score) + aside + " (flagged)" * any(each.flags for each in scores)


def _clusters(score: Score) -> int:
    if score.units:
        return len({unit.cluster for unit in score.units.values()})
    return len(score.details["totals"]) if "totals" in score.details else score.n


def _against(score: Score, names: Names, mark: float, below: float = 0, above: float = 0) -> Test:
    """`below` and `above` are the reach of the mark's own interval."""
    assert score.value is not None and score.low is not None and score.high is not None
    gap = score.value - mark
    low, high = gap - math.hypot(score.value - score.low, above), gap + math.hypot(score.high - score.value, below)
    figures = f"{wording.number(score.value, score.scale)} against {wording.number(mark, score.scale)}"
    return Test(names.run(score), _what(score), gap, low, high, _clusters(score), figures)


def _against_people(score: Score, names: Names) -> Iterator[Test]:
    if (people := score.people) is None:
        return
    lowest, highest = (people if end is None else end for end in (score.people_low, score.people_high))
    test = _against(score, names, people, people - lowest, highest - people)
    if (who := wording.people(score)) != "People":
        test = test._replace(what=f"{test.what} (the people are {who.lower()})")
    if "minus_people" not in score.details:
        yield test
    elif (paired := score.details["minus_people"])["low"] is not None:
        yield test._replace(difference=paired["value"], low=paired["low"], high=paired["high"])


def _against_chance(score: Score, names: Names) -> Iterator[Test]:
    if (chance := wording.chance(score)) is not None and score.direction == "higher is better":
        yield _against(score, names, chance)


def _against_zero(score: Score, names: Names) -> Iterator[Test]:
    if score.direction == "nearer zero is better":
        around = wording.interval(score.low, score.high, score.scale)
        yield _against(score, names, 0)._replace(figures=f"{wording.number(score.value, score.scale)}; {around}")


def _between(findings: Findings, usable: Sequence[Score], names: Names) -> Iterator[Test]:
    known = {(each.measure, each.score, each.facet, each.model, repr(each.condition)): each for each in usable}
    clusters = {id(score): _clusters(score) for score in usable}
    for pair in (pair for pair in findings.comparisons if pair.headline):
        a, b = (
            known.get((pair.measure, pair.score, pair.facet, model, repr(condition)))
            for model, condition in ((pair.a, pair.a_condition), (pair.b, pair.b_condition))
        )
        if a and b and pair.difference is not None and pair.low is not None and pair.high is not None:
            other, who = names.sides(pair)
            figures = f"by {wording.number(abs(pair.difference), pair.scale).lstrip('+')}"
            fewest = min(clusters[id(a)], clusters[id(b)], pair.n)
            what = _what(a, b) + " (nearer zero is better)" * (a.direction == "nearer zero is better")
            yield Test(who, what, pair.difference, pair.low, pair.high, fewest, figures, other)


def _clauses(tests: Sequence[Test], relation: str) -> Iterator[str]:
    """One sentence for each set of runs that share a finding, the widest first."""
    runs: defaultdict[str, list[Test]] = defaultdict(list)
    for test in tests:
        runs[test.what].append(test)
    shared: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for what, found in runs.items():
        shared[tuple(test.who for test in found)].append(f"{what} ({found[0].figures})" if len(found) == 1 else what)
    ordered = sorted(shared.items(), key=lambda entry: -len(entry[0]) * len(entry[1]))
    for who, whats in ordered[:CLAUSES]:
        yield f"{wording.listed(who, LISTED)} {relation} on {wording.listed(whats, LISTED)}."
    if more := sum(len(who) * len(whats) for who, whats in ordered[CLAUSES:]):
        yield f"The same holds in {wording.count(more, 'more case')}."


def _sides(tests: Sequence[Test], count: int) -> defaultdict[int, list[Test]]:
    sides = defaultdict(list)
    for test in tests:
        sides[test.side(count)].append(test)
    return sides


def _undecided(unclear: Sequence[Test], tests: Sequence[Test]) -> Iterator[str]:
    if len(unclear) == len(tests):
        yield f"No reliable difference was found in {wording.count(len(tests), 'comparison')}."
    elif unclear:
        yield f"No reliable difference was found in {wording.count(len(unclear), 'other comparison')}."


def _on_people(tests: list[Test], count: int) -> Iterator[str]:
    sides = _sides(tests, count)
    yield from _clauses(sides[-1], "scored below people")
    yield from _clauses(sides[1], "scored above people")
    yield from _undecided(sides[0], tests)


def _on_chance(tests: list[Test], count: int) -> Iterator[str]:
    sides = _sides(tests, count)
    yield from _clauses(sides[1], "scored above chance")
    yield from _clauses(sides[-1], "scored below chance")
    if len(sides[0]) <= LISTED:
        yield from _clauses(sides[0], "did not differ reliably from chance")
    else:
        yield from _undecided(sides[0], tests)


def _on_gaps(tests: list[Test], count: int) -> Iterator[str]:
    sides = _sides(tests, count)
    yield from _clauses(sides[1], "had a gap above zero")
    yield from _clauses(sides[-1], "had a gap below zero")
    if len(sides[0]) <= LISTED:
        yield from _clauses(sides[0], "showed no reliable gap")
    else:
        yield from _undecided(sides[0], tests)


def _on_pairs(tests: list[Test], count: int) -> Iterator[str]:
    sides = _sides(tests, count)
    leads: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for test in sorted((*sides[1], *sides[-1]), key=lambda test: (test.high - test.low) / abs(test.difference)):
        order = (test.who, test.other) if test.difference > 0 else (test.other, test.who)
        leads[order].append(f"{test.what} ({test.figures})")
    ordered = sorted(leads.items(), key=lambda entry: -len(entry[1]))
    for (higher, lower), whats in ordered[:CLAUSES]:
        yield f"{higher} scored higher than {lower} on {wording.listed(whats, LISTED)}."
    if more := sum(len(whats) for _, whats in ordered[CLAUSES:]):
        yield f"Runs also differed in {wording.count(more, 'more case')}."
    yield from _undecided(sides[0], tests)


def _on_audits(scores: Sequence[Score], names: Names) -> Iterator[str]:
    """reply-gap makes its own test, and allows for its own comparisons."""
    flagged: defaultdict[str, list[str]] = defaultdict(list)
    for score in (score for score in scores if score.value):
        flagged[names.run(score)].append(f"{score.facet}{' (flagged)' * bool(score.flags)}")
    for run, dimensions in list(flagged.items())[:CLAUSES]:
        yield f"By reply-gap's own corrected test, {run} replied differently by {wording.listed(dimensions, LISTED)}."
    if len(flagged) > CLAUSES:
        yield f"So did {wording.count(len(flagged) - CLAUSES, 'more run')}."
    if clear := sum(not score.value for score in scores):
        yield f"No group was flagged in {clear:,} of the {wording.count(len(scores), 'audit')} of a run on a dimension."


def _left_out(thin: int, bare: int) -> Iterator[str]:
    if thin:
        yield f"{wording.count(thin, 'score')} with too few answers, no value or an unfinished run."
    if bare:
        yield f"{wording.count(bare, 'score')} with no interval, such as that of one sitting of a questionnaire."
