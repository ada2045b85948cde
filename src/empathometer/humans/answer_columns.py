"""Which column of a people file holds which item. An item's text outranks a column's number."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from empathometer.sources import surveys


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


@dataclass
class Match:
    columns: dict[int, int] = field(default_factory=dict)  # Each item's column.
    unclear: list[int] = field(default_factory=list)  # Further columns that claim an item.
    by_order: list[int] = field(default_factory=list)  # Items with the same text, matched in form order.

    def add(self, item: int, column: int) -> None:
        if self.columns.setdefault(item, column) != column:
            self.unclear.append(column)


class Form:
    """Matches a test's items to headings. A bare "Q1" belongs to the test only if it is `alone` in its run."""

    def __init__(self, name: str, texts: Sequence[str], *, alone: bool) -> None:
        self.name = name
        self._items = [[words for part in text.split("\n\n") if (words := _words(part))] for text in texts]
        prefix = rf"({re.escape(_words(name))} ?){'?' if alone else ''}"
        self._numbered = re.compile(rf"{prefix}(?:(?:q|item|question) ?)?0*(\d+)")

    def quoted(self, heading: str) -> list[int]:
        """The items of which the heading quotes most: the whole text, or else the question or the story alone."""
        if not heading:
            return []
        words = f" {_words(heading)} "
        endings = (words, re.sub(r"\d+ $", "", words))  # Spreadsheets number a heading that is repeated.

        def length(parts: Sequence[str]) -> int:
            if all(f" {part} " in words for part in parts):
                return sum(map(len, parts))
            halves = (parts[-1], " ".join(parts[:-1]))
            return max((len(half) for half in halves for end in endings if end.endswith(f" {half} ")), default=0)

        # The first test is only for speed: a form may have thousands of items.
        lengths = [length(parts) if parts and (parts[0] in words or parts[-1] in words) else 0 for parts in self._items]
        longest = max(lengths)
        return [item for item, each in enumerate(lengths) if longest and each == longest]

    def match(self, headings: Sequence[str], labels: Sequence[str] = ()) -> Match:
        """`labels` are a second header row, which holds the questions' text."""
        labels = labels or [""] * len(headings)
        match, shared, named, bare = Match(), dict[tuple[int, ...], list[int]](), dict[int, int](), dict[int, int]()
        for column, (heading, label) in enumerate(zip(headings, labels, strict=True)):
            numbered = self._numbered.fullmatch(_words(heading))
            text = label if numbered or self.quoted(label) else heading
            if items := self.quoted(text):
                if not self._is_metadata(text, items[0]):
                    shared.setdefault(tuple(items), []).append(column)
            elif numbered and numbered[1]:
                named[column] = int(numbered[2]) - 1
            elif numbered and self._label_fits(label, heading, int(numbered[2]) - 1):
                bare[column] = int(numbered[2]) - 1

        for column, item in named.items():
            match.add(item, column)
        for same, columns in sorted(shared.items(), key=lambda pair: len(pair[0])):
            self._assign(match, same, {column: self._number(headings[column]) for column in columns})
        if self.missing(match):
            for column, item in bare.items():
                match.add(item, column)
        match.unclear += [column for item, column in match.columns.items() if not 0 <= item < len(self._items)]
        return match

    def missing(self, match: Match) -> list[str]:
        return [f"{self.name}_{item + 1}" for item in range(len(self._items)) if item not in match.columns]

    def _is_metadata(self, heading: str, item: int) -> bool:
        """Whether the column holds an item's score or timing. A statement may itself end in such a word."""
        own_words = any(map(surveys.is_about_a_question, self._items[item])) and "[" not in heading
        return surveys.is_about_a_question(heading) and not own_words

    def _label_fits(self, label: str, heading: str, item: int) -> bool:
        """Whether a numbered column's label adds nothing to its heading, or is nearest to that item's text."""
        if _words(label) in ("", "response", _words(heading)):
            return True
        texts = {" ".join(parts[start:]): n for n, parts in enumerate(self._items) for start in (0, -1)}
        nearest = get_close_matches(_words(label.rpartition(" - ")[2]), texts, n=1, cutoff=0.7)
        return bool(nearest) and texts[nearest[0]] == item

    def _number(self, heading: str) -> int:
        """The item that a heading such as "Q3" or "3. How does she feel?" counts to, or else -1."""
        found = self._numbered.match(_words(heading))
        return int(found[2]) - 1 if found else -1

    @staticmethod
    def _assign(match: Match, items: Sequence[int], numbers: dict[int, int]) -> None:
        """Give items of one text to the columns that quote it: by the columns' `numbers`, or else in order."""
        free = [item for item in items if item not in match.columns]
        if len(numbers) > len(free):
            match.unclear.append(max(numbers))
        if len(set(numbers.values()) & set(free)) == len(numbers):
            match.columns |= {item: column for column, item in numbers.items()}
        elif len(numbers) >= len(free):
            match.columns |= dict(zip(free, numbers, strict=False))
            if len(free) > 1:
                match.by_order += free
