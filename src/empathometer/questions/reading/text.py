"""From a raw reply to plain words: no thinking, no markup, and structured answers put as "Answer: ..."."""

import json
import re
import unicodedata
from typing import Any

_THINKING = r"(?:think(?:ing)?|thoughts?|reasoning|analysis|scratchpad)"
_OPEN = rf"(?:<{_THINKING}>|\[think\]|<\|channel\|>analysis)"
_CLOSE = rf"(?:</{_THINKING}>|\[/think\]|<\|channel\|>final)"
_THOUGHT = re.compile(rf"{_OPEN}.*?(?:{_CLOSE}|\Z)", re.I | re.S)
_THOUGHT_END = re.compile(_CLOSE, re.I)

_PUNCTUATION = str.maketrans(
    {**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’", "'"), **dict.fromkeys("−–\u2010", "-"), "—": " - "}
    | dict.fromkeys("*`$\r\u200b\ufeff\ufe0f✅✔✓👉")
)
_LATEX_STYLE = re.compile(r"\\(?:text\w*|math\w+)\{([^{}]*)\}")
_LATEX_FRACTION = re.compile(r"\\d?frac\{(\d+)\}\{(\d+)\}")
_MARKED_ANSWER = re.compile(
    r"\\boxed\{([^{}]*)\}|\[\[([^\[\]]*)\]\]|<(?:final_?)?(?:answer|rating|score|choice)>([^<]*)</\w+>", re.I
)
_MARKUP = re.compile(r"^[ \t]*(?:#+|>+)[ \t]*|\\[()\[\]]|\\(?=%)|</?(?:strong|em|p|span|div)>|</?b>", re.M)
_SPECIAL_TOKEN = re.compile(r"<\|\w+\|>|</s>|<end_of_turn>|<eos>")
# The second branch starts only at a run's first underscore, or a long run inside a word would take quadratic time.
_UNDERSCORES = re.compile(r"(?<!\w)_+|(?<!_)_+(?!\w)")
_FENCE = re.compile(r"```\w*\n")
_JSON_START = re.compile(r'\{\s*"')
_ANSWER_KEYS = ["final", "answer", "select", "choice", "option", "letter"]  # In order of precedence.
_ANSWER_KEYS += ["rating", "score", "intensity", "verdict", "label"]
_REMARK_KEYS = ("reason", "expla", "thought", "think", "rational", "justif", "confiden", "comment", "note", "error")


def without_thinking(reply: str) -> str:
    """Drop closed and unclosed thinking, and all before a closing tag whose opening tag was in the template."""
    return _THOUGHT_END.split(_THOUGHT.sub(" ", reply))[-1].strip()


def plain(reply: str) -> str:
    if reply.isascii() and reply.isalnum():  # Most replies are bare, and plain already.
        return reply
    text = _unpack_json(_FENCE.sub("\n", _SPECIAL_TOKEN.sub("\n", without_thinking(reply))))
    text = _LATEX_FRACTION.sub(r"\1/\2", _LATEX_STYLE.sub(r"\1", normal(text)))
    text = _MARKED_ANSWER.sub(lambda match: f"\nFinal answer: {match[match.lastindex or 0].strip()}\n", text)
    return re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", _MARKUP.sub("", text)).strip()


def normal(text: str) -> str:
    """One spelling for quotes, dashes and emphasis, so that replies and options can be compared."""
    return _UNDERSCORES.sub("", unicodedata.normalize("NFKC", text).translate(_PUNCTUATION))


def _unpack_json(text: str) -> str:
    """Replace a JSON object by its answer. Its other fields are remarks, whose numbers and letters would mislead."""
    start = _JSON_START.search(text)
    if start is None:
        return text
    try:
        fields, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        answer = _json_answer(fields)
    except (ValueError, RecursionError):
        return text
    return f"{text[: start.start()]}\n{'' if answer is None else f'Final answer: {answer}'}\n{text[end:]}"


def _json_answer(fields: dict[str, Any]) -> Any:
    fields = {name.lower(): value for name, value in fields.items()}
    fields = {name: value for name, value in fields.items() if not any(word in name for word in _REMARK_KEYS)}
    named = [value for word in _ANSWER_KEYS for name, value in fields.items() if word in name]
    if not named and len(fields) != 1:
        return None
    value = (named or list(fields.values()))[0]
    if isinstance(value, list):
        return " or ".join(map(str, value))
    return _json_answer(value) if isinstance(value, dict) else value
