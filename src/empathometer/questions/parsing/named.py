"""Several ratings in one reply, each after its name: on lines, on one line, in a table or in JSON."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NUMBER = r"\d+(?:[.,]\d+)?"
_RATING = (
    r"[\"']?(?: \([^()\n]{1,40}\))?(?: ?(?:[:=|]|- )\s?(?:Final answer: |(?:score|rating): )?| (?=\(\d{1,3}[)/]))"
    rf"[\"'(\[<]*(?:{_NUMBER} ?(?:->|→) ?)?(?P<number>[-+]?{_NUMBER})"
    rf"(?:(?: ?/ ?| out of )(?P<top>{_NUMBER}))?(?P<rival>(?:-| (?:-|or|to|\|) )\d(?!\. ?[a-z])|%)?"
)
_END_OF_ANSWER = re.compile(r"\[end of answer\]|\n(?:input|question|user|human):", re.I)
_REVISION = re.compile(r"\b(?:revised|final|updated) (?:scores|ratings)[\"']?:", re.I)
_UNREAD_NUMBER = re.compile(r"\s?[^\d.\n]{0,40}\d")
_CRITIQUE = re.compile(r"\b(?:critique|revised)\b", re.I)


class _Rating(NamedTuple):
    place: int  # The index of its name.
    value: float | None  # None if it is not a single point on the scale.
    end: int


def ratings(text: str, names: Sequence[str], low: int, high: int, cut_off: bool) -> tuple[float, ...] | None:
    """The last complete set of ratings. Sets are never mixed, so an incomplete revision gives None."""
    given = list(_find_ratings(text, names, low, high, cut_off))
    if len(given) < len(names):
        return None
    ended = _END_OF_ANSWER.search(text, given[len(names) - 1].end)
    if ended and not _REVISION.search(text, ended.end()):  # A small model rambles on past the end.
        text, cut_off = text[: ended.start()], False
        given = [rating for rating in given if rating.end <= ended.start()]

    if not (last := _last_complete_set(given, len(names))):
        return None
    values, end = {rating.place: rating.value for rating in last}, last[-1].end
    contradicted = any(rating.value != values[rating.place] for rating in given if rating.end > end)
    if contradicted or _superseded(text, end, cut_off):
        return None
    found = tuple(value for _, value in sorted(values.items()) if value is not None)
    return found if len(found) == len(names) else None


def _superseded(text: str, end: int, cut_off: bool) -> bool:
    """Whether the set that stops at `end` is a first pass, whose revision is lost or in a form that is not read."""
    revision = _REVISION.search(text)
    if revision is None:
        return cut_off and bool(_CRITIQUE.search(text, end))
    return revision.start() >= end and (cut_off or bool(_UNREAD_NUMBER.match(text, revision.end())))


def _find_ratings(text: str, names: Sequence[str], low: int, high: int, cut_off: bool) -> Iterator[_Rating]:
    any_name = "|".join(f"({re.escape(name)})" for name in names)
    for match in re.finditer(rf"(?<![a-z])(?<![a-z]-)(?:{any_name}){_RATING}", text, re.I):
        place = next(index for index, name in enumerate(match.groups()) if name is not None)
        value = float(match["number"].replace(",", "."))
        unfinished = cut_off and match.end("number") == len(text) and 0 < abs(value) * 10 <= high  # "1" of "10"
        if low <= value <= high and match["top"] in (None, str(high)) and not (match["rival"] or unfinished):
            yield _Rating(place, int(value) if value.is_integer() else value, match.end())
        else:
            yield _Rating(place, None, match.end())


def _last_complete_set(given: Sequence[_Rating], count: int) -> Sequence[_Rating]:
    """The last run that rates each name once. One in the reply's own order may start even inside another."""
    opening = [rating.place for rating in given[:count]]
    order = opening if len(set(opening)) == count else list(range(count))
    last: Sequence[_Rating] = []
    free = 0  # Where the ratings start that are in no run yet.
    for start in range(len(given) - count + 1):
        run = given[start : start + count]
        places = [rating.place for rating in run]
        if places == order or (start >= free and len(set(places)) == count):
            last, free = run, start + count
    return last
