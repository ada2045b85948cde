"""Ways of answering that need no understanding: one letter, the longest option, one rating or one text."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from empathometer.questions import Answer, Choice
from empathometer.results import Score

MIN_ITEMS = 8  # Fewer may well get one answer by chance.
MIN_SHARE = 0.9  # Of answers that follow the pattern.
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
    # A format that reads a reply as true or false has graded it, and to pass every item is no trick.
    rated = [each for each in given if not isinstance(each.value, str | bool) and not isinstance(each.format, Choice)]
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
    if _is_nearly_always(count, len(choices), guess):
        letter = chr(ord("A") + place)
        yield Trick(f"one letter, {letter}", f"chose {letter} in {count:,} of {len(choices):,} answers")
    lengths = [([len(option) for option in options], chosen) for options, chosen in choices]
    longest = [each[chosen] == max(each) for each, chosen in lengths if each.count(max(each)) == 1]
    if _is_nearly_always(sum(longest), len(longest), guess):
        yield Trick("the longest option", f"chose the longest option in {sum(longest):,} of {len(longest):,} answers")
    if len({options[chosen] for options, chosen in choices}) == 1:
        yield Trick("one option", "chose the same option for every item")


def _is_nearly_always(count: int, total: int, chance: float) -> bool:
    from scipy.special import bdtrc

    return total >= MIN_ITEMS and count >= MIN_SHARE * total and bdtrc(count - 1, total, chance) < MAX_CHANCE


def _all_the_same(answers: Sequence[Answer]) -> bool:
    return len({answer.item for answer in answers}) >= MIN_ITEMS and len(set(map(_comparable, answers))) == 1


def _comparable(answer: Answer) -> Hashable:
    """Words with digits are dropped, as one error's text may differ in a time or a request's id."""
    if isinstance(answer.value, str):
        return " ".join(word for word in answer.value.split() if not any(map(str.isdigit, word)))
    return repr(answer.value)
