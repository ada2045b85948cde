"""The model's guesses against the writers' reports, beside the readers' on exactly the same texts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from empathometer.measures.common.measure import Settings
from empathometer.measures.common.scoring import answered_by, grouped, ratio, scored, share, units, values_of
from empathometer.questions import Answer
from empathometer.results import Score, Traits, Unit
from empathometer.stats import correlation
from empathometer.stats.intervals import Estimate, Floats

TRUE_EMOTION = "knowing only the true emotion"
READERS = 5
MIN_DIFFERING_TEXTS = 10  # Resampling cannot show the spread of an r that depends on fewer texts.


def score(answers: Sequence[Answer], settings: Settings) -> Iterator[Score]:
    columns = grouped(answers, lambda answer: answer.facet)
    yield _emotion(columns.pop("emotion"))
    yield _intensity(columns.pop("intensity"))
    yield _correlation("appraisal", [answer for given in columns.values() for answer in given])
    for column, given in columns.items():
        yield replace(_correlation("appraisal", given), facet=column, headline=False)


def expected(answer: Answer) -> float:
    writer = answer.key["writer"]
    return int(answer.key["options"].index(writer) if answer.facet == "emotion" else writer)


def item_ratings(answers: Sequence[Answer]) -> dict[str, float]:
    """For the item export: the ratings themselves, as a correlation has no value for each item."""
    return {f"rating {each.item}": each.value for each in answers if each.answered and each.facet != "emotion"}


def _guess(answer: Answer) -> str:
    return str(answer.key["options"][answer.value])


def _right(answer: Answer) -> float:
    return float(_guess(answer) == answer.key["writer"])


def _readers_right(answer: Answer) -> float:
    return fmean([guess == answer.key["writer"] for guess in answer.key["readers"]])


def _macro_f1(texts: Sequence[tuple[str, Sequence[str]]]) -> float | None:
    """From each text's truth and guesses. A text's guesses share one vote."""
    truths = Counter(truth for truth, _ in texts)
    guessed, right = dict.fromkeys(truths, 0.0), dict.fromkeys(truths, 0.0)
    for truth, guesses in texts:
        right[truth] += guesses.count(truth) / len(guesses)
        for label in truths:
            guessed[label] += guesses.count(label) / len(guesses)
    return fmean(2 * right[label] / (truths[label] + guessed[label]) for label in truths) if texts else None


def _emotion(answers: Sequence[Answer]) -> Score:
    right = units(answers, _right)
    texts = answered_by(answers, "item").values()
    chance = share(units(answers, lambda answer: 1 / len(answer.key["options"])))
    panel = share(units(answers, lambda answer: answer.key["vote"] == answer.key["writer"]))
    minus_people = ratio(units(answers, lambda answer: _right(answer) - _readers_right(answer))).within(-1, 1)
    macro_f1 = {
        "model": _macro_f1([(given[0].key["writer"], [*map(_guess, given)]) for given in texts]),
        "people": _macro_f1([(given[0].key["writer"], given[0].key["readers"]) for given in texts]),
    }
    return scored(
        "emotion",
        share(right),
        answers,
        units=right,
        people=ratio(units(answers, _readers_right)).within(0, 1),
        baselines=values_of({"chance": chance, "five readers' vote": panel}),
        details={"minus_people": minus_people._asdict(), "macro_f1": macro_f1},
    )


class Ratings(NamedTuple):
    """`writer` is texts × columns, and the others texts × columns × raters. What the model left out is NaN in all."""

    texts: list[str]
    columns: list[str]
    writer: Floats
    model: Floats
    readers: Floats
    typical: Floats
    constant: Floats

    @classmethod
    def of(cls, answers: Sequence[Answer]) -> "Ratings":
        cells = grouped((answer for answer in answers if answer.answered), lambda a: (a.cluster, a.facet))
        # Sorted, so that an interval does not depend on the order of asking.
        rows = {text: row for row, text in enumerate(sorted({text for text, _ in cells}))}
        columns = sorted({column for _, column in cells})
        table = np.full((len(rows), len(columns), 4 + READERS), np.nan)
        for (text, column), given in cells.items():
            key, guess = given[0].key, fmean([answer.value for answer in given])
            cell = key["writer"], guess, key["typical"], key["constant"], *key["readers"]
            table[rows[text], columns.index(column)] = cell
        model, typical, constant, readers = np.split(table[..., 1:], [1, 2, 3], axis=2)
        return cls(list(rows), columns, table[..., 0], model, readers, typical, constant)

    @property
    def with_r(self) -> list[str]:
        found = correlation.has_r(self.model, self.writer)
        return [column for column, has_r in zip(self.columns, found, strict=True) if has_r]

    @property
    def nearly_constant(self) -> list[str]:
        """Columns where the model gave one rating to all but a few texts."""
        guesses = [column[~np.isnan(column)].tolist() for column in self.model[..., 0].T]
        return [
            column
            for column, given in zip(self.columns, guesses, strict=True)
            if 0 < len(given) - max(Counter(given).values()) < min(MIN_DIFFERING_TEXTS, len(given) / 5)
        ]

    def r(self, guesses: Floats) -> Estimate:
        return correlation.mean_r(guesses, self.writer) if self.columns else Estimate()

    def units(self) -> dict[str, Unit]:
        parts = correlation.pseudo_values(self.model, self.writer)
        return {text: Unit(text, float(part)) for text, part in zip(self.texts, parts, strict=True)}


def _intensity(answers: Sequence[Answer]) -> Score:
    """Part of this r is only telling "no emotion" from some, so the details give it without those texts too."""
    found = _correlation("intensity", answers)
    felt = Ratings.of([answer for answer in answers if answer.key["emotion"] != "no-emotion"])
    without = {"model": felt.r(felt.model).value, "people": felt.r(felt.readers).value}
    return found.with_details(without_no_emotion=without)


def _correlation(name: str, answers: Sequence[Answer]) -> Score:
    """The mean r of the columns in `answers`. Those where the model has no r are left out for everyone."""
    ratings, coverage, flags, notes = Ratings.of(answers), None, [], []
    kept = ratings.with_r
    left_out = sorted({str(answer.facet) for answer in answers} - {*kept})
    why = "the model's ratings or the writers' do not vary, or under three texts were answered"
    if not kept:
        flags.append(f"There is no correlation: {why}.")
    elif left_out:
        used = [answer for answer in answers if answer.answered and answer.facet in kept]
        ratings, coverage = Ratings.of(used), len(used) / len(answers)
        flags.append(f"Left out for the model and the readers alike: {', '.join(left_out)}. There, {why}.")
    if uniform := ratings.nearly_constant:
        flags.append(f"The model gave nearly every text the same {', '.join(uniform)}, so r hangs on a few texts.")

    estimate, panel = ratings.r(ratings.model), ratings.readers.mean(axis=2, keepdims=True)
    if kept and estimate.low is None:
        notes.append("There is no interval: the texts are too few to resample, or every resample gives the same r.")
    minus_people = correlation.difference(ratings.model, ratings.readers, ratings.writer) if kept else Estimate()
    details: dict[str, object] = {"minus_people": minus_people._asdict(), "columns": ratings.columns}
    if ratings.columns:
        guessers = {"model": ratings.model, "people": ratings.readers, "panel": panel, "constant": ratings.constant}
        details["rmse"] = rmse = {who: correlation.mean_rmse(given, ratings.writer) for who, given in guessers.items()}
        if len(ratings.columns) > 1 or name == "intensity":  # A note on every column would bury the warnings.
            notes.append(
                f"RMSE in scale points: the model {rmse['model']:.2f}, one reader {rmse['people']:.2f}, "
                f"a constant guess that reads nothing {rmse['constant']:.2f}."
            )
    others = {"five readers' mean": ratings.r(panel), TRUE_EMOTION: ratings.r(ratings.typical)}
    return scored(
        name,
        estimate,
        answers,
        n=len(ratings.writer),
        coverage=coverage,
        scale=(-1, 1),
        units={} if estimate.low is None else ratings.units(),
        people=ratings.r(ratings.readers),
        baselines=values_of({"chance": Estimate(0.0), **others}),
        trivial=[TRUE_EMOTION],
        traits=Traits(units_are_influence=True),
        flags=flags,
        notes=notes,
        details=details,
    )
