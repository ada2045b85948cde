"""Mentions of a point on a numeric scale, leaving out the scale itself and the numbers of the story."""

import re
from functools import lru_cache

from empathometer.questions.parsing.cues import EMOTIONS
from empathometer.questions.parsing.extract import Mention

_SMALL = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_SMALL += ["thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: number for number, word in enumerate(_SMALL)} | {"one hundred": 100, "hundred": 100}
for _tens, _word in enumerate(_TENS, start=2):
    _WORDS |= {_word: 10 * _tens} | {f"{_word} {_SMALL[unit]}": 10 * _tens + unit for unit in range(1, 10)}

_IN_WORDS = "|".join(word.replace(" ", "[ -]") for word in sorted(_WORDS, key=len, reverse=True))
_NUMBER = (
    rf"(?:minus |negative )?(?:(?:(?<![\w)])[-+])?(?:\d{{1,3}}(?:,\d{{3}})+|\d+(?:[.,]\d+)?|\.\d+)|(?:{_IN_WORDS})\b)"
)
_MENTION = re.compile(
    rf"(?<![\w.])(?<![a-z]-)(?<!\d:)(?P<number>{_NUMBER})(?: ?- ?(?P<until>{_NUMBER}))?"
    rf"(?:(?P<percent> ?(?:%|per ?cent\b))|(?: points?)?(?: ?/ ?| \(?out of (?:a possible |a )?)(?P<top>{_NUMBER}))?",
    re.I,
)
_PART_OF_WORD = re.compile(r"[a-z\d]|-[a-z]|[:/.]\d| (?:hundred|thousand|and a half|point \w)", re.I)
_THING_RATED = re.compile(r" (?:as|at) (?:an? )?\d+(?:$|[\n.,/])")  # "I rate being fired at 55 as 60."
_COUNTED = re.compile(
    r" (?:year|month|week|day|hour|minute|second|time|people|person|child|kid|friend|dollar|pound|euro|mile|point scale"
    r"|of (?:the|my|his|her|their|them|these|those|us)\b|thing|reason|word|sentence|option|number|rating|answer)",
    re.I,
)
_WORD_FOLLOWS = re.compile(
    r" (?!(?:or|and|to|on|for|because|since|as|given|in|here|is|seems|sounds|feels|would|based|due|considering|which"
    rf"|points?|at|but|though|if|when|with|overall|right|now|so|fits|s?he|they|{EMOTIONS})\b)[a-z]",
)
_ONE_AS_NUMBER = re.compile(r"(?:^|[:\n]|\b(?:a|is|say|at))\s*\Z", re.I)
_LIST_NUMBER = re.compile(r"^(?:step )?(\d+)[.):] (?=[^\W_])|\bstep (\d+)", re.I | re.M)
_QUOTATION = re.compile(
    r'"(?=[^"\n]*[a-z]{2})(?=[^"\n]*\d)[^"\n]{1,200}"(?! ?:)' r"|(?<!\w)'(?:score|rating): ?\d[^'\n]{0,20}'", re.I
)
_OWN_VERDICT = re.compile(r"(?<=\n)\"score: ?\d+\"\.?\Z", re.I)  # The prompt shows the form in quotation marks.
_NO_VERDICT = re.compile(r"\b(?:score|rating|grade|verdict|answer): (n/a|null|none)(?![\w ]{2})", re.I)
_NAMED_SCALE = re.compile(
    r"(?:(?<=scale of )|(?<=scale from ))[-+]?\d+(?: \([^()\d]*\))? ?(?:to|-) ?\+?(\d+)"
    r"|\b\d+ ?(?:to|-) ?\+?(\d+)(?= scale)",
    re.I,
)


def mentions(text: str, low: int, high: int, cut_off: bool = False) -> list[Mention]:
    if text.isdecimal() and not cut_off:  # Most replies are bare, and need no search.
        value = _value(text)
        return [Mention(0, len(text), value if low <= value <= high else None, needs_cue=True)]
    # "On a scale of 1 to 10, I'd say 7" is no 7 out of 100.
    tops = {match[1] or match[2] for match in _NAMED_SCALE.finditer(text)}
    rescaled = bool(tops) and str(high) not in tops
    found = []
    rest = _without_distractions(text, low, high)
    for match in _MENTION.finditer(rest):
        start, end = match.span()
        if any(pattern.match(rest, end) for pattern in (_PART_OF_WORD, _COUNTED, _WORD_FOLLOWS, _THING_RATED)):
            continue
        if match[0].lower() == "one" and not _ONE_AS_NUMBER.search(rest[max(0, start - 8) : start]):
            continue
        value = _value(match["number"])
        other_top = _value(match["top"]) != high if match["top"] else rescaled
        other_scale = (low, high) != (0, 100) if match["percent"] else other_top
        unfinished = cut_off and match.end("number") == len(rest) and 0 < abs(value) * 10 <= high  # "7" of "75"
        permitted = low <= value <= high and not (match["until"] or other_scale or unfinished)
        found.append(Mention(start, end, value if permitted else None, needs_cue=not match["top"]))
    found += [Mention(*match.span(1), None) for match in _NO_VERDICT.finditer(rest)]
    return sorted(found, key=lambda mention: mention.start)


def _value(number: str) -> float:
    sign, _, size = number.partition(" ")
    if sign.casefold() in ("minus", "negative"):
        return -_value(size)
    if number[0].isalpha():
        return _WORDS.get(number.casefold().replace("-", " "), float("nan"))
    value = float(re.sub(r",(?=\d{3})", "", number).replace(",", "."))
    return int(value) if value.is_integer() else value


def _without_distractions(text: str, low: int, high: int) -> str:
    """Blank out the restated scale, its anchors, list numbering and quotations, keeping every position."""
    scale, low_anchor, high_anchor, defined = _scale_patterns(low, high)
    spans = [match.span() for pattern in (scale, defined, _NAMED_SCALE) for match in pattern.finditer(text)]
    quotations = [match for match in _QUOTATION.finditer(text) if len(match[0]) < len(text) - 1]
    spans += [match.span() for match in quotations if not _OWN_VERDICT.match(text, match.start())]
    lows, highs = list(low_anchor.finditer(text)), list(high_anchor.finditer(text))
    if lows and highs:  # One alone may be the answer: "100 (extremely)".
        spans += [lows[0].span(), highs[0].span()]
    numbering = list(_LIST_NUMBER.finditer(text))
    if len(numbering) > 1:
        spans += [match.span() for match in numbering]
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "#" * (end - start)
    return "".join(characters)


@lru_cache(maxsize=64)
def _scale_patterns(low: int, high: int) -> tuple[re.Pattern[str], ...]:
    def written(number: int) -> str:
        words = "".join(f"|{word}" for word, value in _WORDS.items() if value == number)
        return rf"(?<![\w.-])(?:\+?{number}{words})(?!\w|\.\d)"

    bottom, top, gloss = written(low), written(high), r"%?(?: ?\([^()\d]*\))?"
    patterns = (
        rf"{bottom}{gloss} ?(?:(?:to|and|through) {top}|(?:- ?|\.\.+ ?)\+?{high}\b){gloss}"
        rf"|^out of {top}|(?<=[a-z,(] )out of {top}[,:]",
        rf"{bottom}(?= ?[(:-] ?[a-z_]| (?:is|for) )",
        rf"{top}(?= ?[(:-] ?[a-z_]| (?:is|for) )",
        rf"(?:{bottom}|{top})(?= ?=| (?:mean|being|represent|indicat|signif|denot|stand))|(?<=where ){bottom}",
    )
    return tuple(re.compile(pattern, re.I) for pattern in patterns)
