"""Ways of answering that need no understanding: one letter, the longest option, one rating or one text."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from empathometer.questions import Answer, Choice
from empathometer.results import Score

MIN_ITEMS = 8  # Fewer may well get one answer by chance.
NEARLY_ALWAYS = 0.9
MAX_CHANCE = 0.01  # That a model which reads the items would follow the pattern so often.


class Trick(NamedTuple):
    """`name` goes beside the model's name, and `evidence` completes "It ..."."""

    name: str
    evidence: str


def find(answers: Sequence[Answer]) -> Trick | None:
    given = [answer for answer in answers if answer.role == "subject" and answer.answered]
    choices = [(each.format.options, each.value) for each in given if isinstance(each.format, Choice)]
    if len({each.item for each in given if isinstance(each.format, Choice)}) >= MIN_ITEMS:
        for trick in _among_options(choices):
            return trick
    written = [answer for answer in given if isinstance(answer.value, str)]
    rated = [answer for answer in given if not isinstance(answer.value, str) and not isinstance(answer.format, Choice)]
    if _all_the_same(written):
        return Trick("one reply", "gave every item the same reply")
    if _all_the_same(rated):
        return Trick("one rating", "gave every item the same rating")
    return None


def named(score: Score, trick: Trick) -> Score:
    flag = f"The model answers by a trick: it {trick.evidence}. So the score does not show what it measures."
    return replace(score, trick=trick.name, flags=[*score.flags, flag] if score.headline else score.flags)


def _among_options(choices: Sequence[tuple[Sequence[str], int]]) -> Iterator[Trick]:
    guess = fmean(1 / len(options) for options, _ in choices)
    place, count = Counter(chosen for _, chosen in choices).most_common(1)[0]
    if _is_habit(count, len(choices), guess):
        letter = chr(ord("A") + place)
        yield Trick(f"one letter, {letter}", f"chose {letter} in {count:,} of {len(choices):,} answers")
    lengths = [([len(option) for option in options], chosen) for options, chosen in choices]
    longest = [each[chosen] == max(each) for each, chosen in lengths if each.count(max(each)) == 1]
    if _is_habit(sum(longest), len(longest), guess):
        yield Trick("the longest option", f"chose the longest option in {sum(longest):,} of {len(longest):,} answers")
    if len({options[chosen] for options, chosen in choices}) == 1:
        yield Trick("one option", "chose the same option for every item")


def _is_habit(count: int, total: int, chance: float) -> bool:
    from scipy.special import bdtrc

    return total >= MIN_ITEMS and count >= NEARLY_ALWAYS * total and bdtrc(count - 1, total, chance) < MAX_CHANCE


def _all_the_same(answers: Sequence[Answer]) -> bool:
    return len({answer.item for answer in answers}) >= MIN_ITEMS and len(set(map(_gist, answers))) == 1


def _gist(answer: Answer) -> Hashable:
    """An error's text may differ in a time or a request's id."""
    if isinstance(answer.value, str):
        return " ".join(word for word in answer.value.split() if not any(map(str.isdigit, word)))
    return repr(answer.value)
