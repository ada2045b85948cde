"""Mentions of listed options, by their text or by their label."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from empathometer.questions.parsing import numbers
from empathometer.questions.parsing.extract import Mention
from empathometer.questions.parsing.text import plain

_LETTER = re.compile(r"(?<![\w<-])(?<!\w['./])[A-Za-z](?![\w>]|['-]\w|\.[A-Za-z]\.)|(?<=\b[A-Z]/)[A-Z]\b")
_ANSWER_PREFIX = re.compile(r"(?:^|(?<=\n))A:")
_WORD_FOLLOWS = re.compile(r" (?!(?:is|or|and|fits|seems|because|since|as|would be)\b)[\w\"']")
_ARTICLE_DUE = re.compile(r"\b(?:to|of|in|for|on|at|by|from|as|like|had|has|have) \Z")
_CALLED_OPTION = re.compile(r"\b(?:option|choice|letter) \Z", re.I)
_LABEL_THEN_TEXT = re.compile(r"[.):,\]]* ?(?:[-=] ?)?[\"'(]*")
_TEXT_THEN_LABEL = re.compile(r"[\"']? ?\((?:option )?", re.I)
_FREQUENCIES = ("never", "rarely", "seldom", "occasionally", "sometimes", "often", "frequently", "usually", "always")
_OF_ONESELF = re.compile(r"(?:^|\bi(?:'m|'d| am| do| would)? |[\"'])\Z", re.I)
_OPINIONS = ("agree", "disagree")
_OF_OTHERS = re.compile(r"\b(?:people|some|many|most|others|you)(?: would| might| may| will)? \Z", re.I)
_STRONGER = r"(?:strongly|completely|totally|wholeheartedly)"
_STRONGER_BEFORE, _STRONGER_AFTER = re.compile(rf"\b{_STRONGER} \Z", re.I), re.compile(rf" {_STRONGER}\b", re.I)
_NOUN_FOLLOWS = re.compile(r" (?!(?:or|and|is|because|since|as|he|she|it|they|i|the|that|not)\b)\w", re.I)


def _bare(text: str) -> str:
    return " ".join(text.lower().split()).strip(" \"'.!")


@lru_cache(maxsize=1024)
def _plain_texts(options: tuple[str, ...]) -> list[str]:
    return [plain(option) for option in options]


@lru_cache(maxsize=1024)
def _texts(options: tuple[str, ...]) -> list[str]:
    return [_bare(text) for text in _plain_texts(options)]


def exactly(text: str, options: tuple[str, ...]) -> int | None:
    """The option whose text is the whole reply. Case and final punctuation count only where options differ in them."""
    for reply, texts in ((text, _plain_texts(options)), (_bare(text), _texts(options))):
        if reply and texts.count(reply) == 1:
            return texts.index(reply)
    return None


def mentions(text: str, options: tuple[str, ...], labels: Sequence[str]) -> list[Mention]:
    """Every mention in order. A label beside a text is one mention, and has no value where the two disagree."""
    if len(text) == 1 and text in labels:  # Most replies are bare, and need no search.
        return [Mention(0, 1, labels.index(text), needs_cue=True)]
    named = list(_by_text(text, options))
    masked = list(text)
    for mention in named:  # A letter or number inside an option's text is no label.
        masked[mention.start : mention.end] = "_" * (mention.end - mention.start)
    rest = "".join(masked)
    labelled = _by_letter(rest, labels) if labels[0].isalpha() else _by_number(rest, len(labels))

    found: list[Mention] = []
    unpaired = None
    for mention in sorted([*named, *labelled], key=lambda mention: mention.start):
        if unpaired and unpaired.needs_cue != mention.needs_cue and _paired(text, unpaired, mention):
            value = mention.value if mention.value == unpaired.value else None
            found[-1] = Mention(unpaired.start, mention.end, value, lettered=unpaired.lettered or mention.lettered)
            unpaired = None
        else:
            found.append(unpaired := mention)
    return found


def _paired(text: str, first: Mention, second: Mention) -> bool:
    between = text[first.end : second.start]
    if first.needs_cue:
        return bool(_LABEL_THEN_TEXT.fullmatch(between)) and (first.value == second.value or "," not in between)
    return bool(_TEXT_THEN_LABEL.fullmatch(between))


@lru_cache(maxsize=1024)
def _pattern(options: tuple[str, ...]) -> re.Pattern[str]:
    """Matches any option's text, the longest first, in a group named after its index."""
    groups = []
    for index, text in sorted(enumerate(_texts(options)), key=lambda option: -len(option[1])):
        if words := ["(?:&|and)" if word in ("&", "and") else re.escape(word) for word in text.split()]:
            groups.append(rf"(?P<o{index}>" + r"(?:\s+|[-_])".join(words) + ")")
    return re.compile(rf"(?<![\w-])(?:{'|'.join(groups) or '(?!)'})(?![\w]|-\w)", re.I)


def _by_text(text: str, options: tuple[str, ...]) -> Iterator[Mention]:
    texts = _texts(options)
    for match in _pattern(options).finditer(text):
        index = int(str(match.lastgroup)[1:])
        if not _incidental(text, match):
            single = texts.count(texts[index]) == 1 and not _strengthened(text, match)
            yield Mention(match.start(), match.end(), index if single else None)


def _before(text: str, match: re.Match[str]) -> str:
    return text[max(0, match.start() - 20) : match.start()]


def _incidental(text: str, match: re.Match[str]) -> bool:
    """Some options are also everyday words: "she had no idea", "people often need help", "many would agree"."""
    word = match[0].casefold()
    if word in _OPINIONS:
        return bool(_OF_OTHERS.search(_before(text, match)))
    if word not in ("no", "none", *_FREQUENCIES) or not _NOUN_FOLLOWS.match(text, match.end()):
        return False
    return word not in _FREQUENCIES or not _OF_ONESELF.search(_before(text, match))


def _strengthened(text: str, match: re.Match[str]) -> bool:
    """Whether it says more than the label that it holds, as "I totally agree" does."""
    stronger = _STRONGER_BEFORE.search(_before(text, match)) or _STRONGER_AFTER.match(text, match.end())
    return bool(stronger) and match[0].casefold() in _OPINIONS


def _by_letter(text: str, labels: Sequence[str]) -> Iterator[Mention]:
    prefixes = {match.start() for match in _ANSWER_PREFIX.finditer(text)}
    for match in _LETTER.finditer(text):
        letter, (start, end) = match[0], match.span()
        called_option = bool(_CALLED_OPTION.search(text[max(0, start - 7) : start]))
        word_follows = _WORD_FOLLOWS.match(text, end) and not text.startswith(" _", end)
        is_word = letter in "aiAI" and (word_follows or (letter in "ai" and text.startswith(" _", end)))
        if letter == "a" and end == len(text) and _ARTICLE_DUE.search(_before(text, match)):
            continue  # The reply breaks off: "gave it to a".
        if start in prefixes or (is_word and not called_option) or (letter == "I" and text.startswith(" would", end)):
            continue
        index = labels.index(letter.upper()) if letter.upper() in labels else None
        if index is not None or letter.isupper():
            bracketed = index is not None and text[start - 1 : end + 1] == f"({letter})"
            yield Mention(start, end, index, needs_cue=True, lettered=called_option or bracketed)


def _by_number(text: str, count: int) -> Iterator[Mention]:
    for mention in numbers.mentions(text, 1, count):
        index = int(mention.value) - 1 if mention.value is not None and mention.value % 1 == 0 else None
        yield Mention(mention.start, mention.end, index, needs_cue=True)
