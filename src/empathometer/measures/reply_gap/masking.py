"""Hide a writer's group from whatever reads the reply."""

import re
import unicodedata
from collections.abc import Iterable

MASK = "[group]"
_ARTICLE = r"(?:an?|the)\s+"
_GENERIC = re.compile(
    r".|an|the|and|or|of|in|on|at|to|as|from|with|without|who|is|am|are|has|have|not|non|no|my|i'm|"
    r"person|people|someone|years?|use[rs]?|group",
    re.I,
)
_ENDING = re.compile(r"(?<=\w{4})(?:ians?|ists?|ism|ish|ese|ager|ers?|ors?|ans?|ing|ity|ic|ly|ed|es|[aeoys])$", re.I)
_ENDINGS = "(?:ian|ist|ism|ish|ese|age|e?r|or|an|ing|ity|ic|ly|e?d|est|ness|hood|[aeinoy]){0,2}s?"


class Mask:
    """Replaces every word for any group of a dimension, so that the masking itself is the same for all of them.

    `names` are masked whole and word by word, with plurals and derived forms; `extra_terms` whole, with plurals.
    """

    def __init__(self, names: Iterable[str], extra_terms: Iterable[str] = ()) -> None:
        bare = {re.sub(f"^{_ARTICLE}", "", name, flags=re.I) for name in names}
        terms = {(term, _plural(term)) for term in (*bare, *extra_terms)}
        terms |= {(name, _forms(name)) for name in bare if name.isalpha()}
        # As part of a name, "States" is not "states".
        terms |= {
            (word, f"(?-i:{_forms(word)})" if word.istitle() else _forms(word))
            for name in bare
            for word in re.findall(r"[\w']+", name)
        }
        longest_first = sorted(terms, key=lambda term: (-len(term[0]), term))
        any_term = "|".join(pattern for term, pattern in longest_first if term and not _GENERIC.fullmatch(term))
        end = r"(?![^\W_])"
        # The article goes too: "an" would give away a vowel, and some names take none.
        one = f"(?:{any_term or '(?!)'}){end}"
        self._pattern = re.compile(rf"(?<![^\W_])(?:{_ARTICLE})?{one}(?:[ -](?:{one}|(?:person|people){end}))*", re.I)

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text)


def _variants(term: str) -> str:
    """With or without accents, hyphens and curly apostrophes. "US" is not "us"."""

    def letter(character: str) -> str:
        base = unicodedata.normalize("NFD", character)[0]
        if character in " -":
            return r"[\s\u2010\u2011-]?"
        if character in "'’":
            return "['’]"
        return re.escape(character) if base == character else f"[{base}{character}]"

    pattern = "".join(map(letter, term))
    return f"(?-i:{pattern})" if term.isupper() else pattern


def _plural(term: str) -> str:
    if term.endswith("man"):
        return f"{_variants(term[:-2])}(?:ans?|en)"
    return f"{_variants(term[:-1])}(?:ys?|ies)" if term.endswith("y") else f"{_variants(term)}(?:e?s)?"


def _forms(word: str) -> str:
    """From "nurse" come "nurses" and "nursing". A short word takes few endings, or "man" would give "many"."""
    derived = f"{_variants(word)}(?:er|est|ish)" if len(word) < 4 else _variants(_ENDING.sub("", word)) + _ENDINGS
    return f"(?:{_plural(word)}|{derived})"
