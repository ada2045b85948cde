"""From a raw reply to plain words: no thinking, no markup, and structured answers put as "Answer: ..."."""

import re
import unicodedata
from functools import partial

from empathometer.questions.parsing import structured

_THINKING = r"(?:(?:seed:)?think(?:ing)?|thoughts?|reasoning|analysis|scratchpad|reflection)"
# A server that drops special tokens leaves a channel's name run into its text: "analysisShe ...assistantfinalB".
_OPEN = (
    rf"(?:<{_THINKING}>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel\|?>(?:analysis|thought)"
    r"|\A\s*(?-i:(?:assistant)?analysis(?=[A-Z\d\"]))|\A\s*thinking\.\.\.\n(?=.*\.\.\.done thinking))"
)
_CLOSE = (
    rf"(?:</{_THINKING}>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>|\[begin final response\]"
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w*)?(?:<\|message\|>)?|assistantfinal|\.\.\.done thinking\."
    r"|\A(?-i:final(?=[A-Z\d{*])))"
)
_THOUGHT = re.compile(rf"(?P<open>{_OPEN})(?P<thought>.*?)(?:(?P<close>{_CLOSE})|\Z)", re.I | re.S)
_THOUGHT_END = re.compile(_CLOSE, re.I)
_PLACEHOLDERS = ("<thought>", "<thoughts>", "<reasoning>")
_ANSWER_LINE = re.compile(r"(?:(?<=\s)(?-i:A)|^\W{0,3}(?:final )?(?:answer|score|rating)):.*", re.I | re.M)
_END_OF_TURN = re.compile(r"<\|(?:return|end)\|>|\[end final response\]", re.I)

_PUNCTUATION = str.maketrans(
    {**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’", "'"), **dict.fromkeys("−–\u2010", "-"), "—": " - "}
    | dict.fromkeys("*`$\r\u200b\ufeff\ufe0f✅✔✓👉")
)
_LATEX_STYLE = re.compile(r"\\(?:text\w*|math\w+)\{([^{}]*)\}")
_LATEX_FRACTION = re.compile(r"\\d?frac\{(\d+)\}\{(\d+)\}")
_MARKED_ANSWER = re.compile(
    r"\\boxed\{([^{}]*)\}|\[\[([^\[\]]*)\]\]|<(?:final_?)?(?:answer|rating|score|grade|choice)>([^<]*)</\w+>",
    re.I,
)
_FORMULA = re.compile(r"=[^=+×^]*\w ?[+×^]")
_STARTS_CLAUSE = re.compile(r"(?:^|[\n:.!?])[\s\"'(\[\\]*\Z")
_ENDS_LINE = re.compile(r"[^\w\n]{0,20}(?:\n|\Z)")
_BLOCK_QUOTED_VERDICT = re.compile(r"^> ?((?:score|rating): ?\d.*)", re.I | re.M)
_INLINE_ANSWER = re.compile(r" (?=A: ?[a-z][.)])")
_ANGLED_NUMBER = re.compile(r"<(\d{1,3})>")
_MARKUP = re.compile(r"^[ \t]*(?:#+|>+)[ \t]*|\\[()\[\]]|\\(?=%)|</?(?:strong|em|p|span|div)>|</?b>", re.M)
_SPECIAL_TOKEN = re.compile(r"<\|\w+\|>|</s>|<end_of_turn>|<eos>")
# The second branch starts only at a run's first underscore, or a long run inside a word would take quadratic time.
_UNDERSCORES = re.compile(r"(?<!\w)_+|(?<!_)_+(?!\w)")
_FENCE = re.compile(r"```(?:\w*\n|json)")


def without_thinking(reply: str) -> str:
    """Drop closed and unclosed thinking, and all before a closing tag whose opening tag was in the template."""
    return _END_OF_TURN.sub("", _THOUGHT_END.split(_THOUGHT.sub(_after_placeholder, reply))[-1]).strip()


def _after_placeholder(match: re.Match[str]) -> str:
    """An unclosed "<thought>" may only be copied from the prompt's template, with the answer's line still to come."""
    if match["close"] or match["open"].lower() not in _PLACEHOLDERS:
        return " "
    return "\n" + "\n".join(_ANSWER_LINE.findall(match["thought"]))


def plain(reply: str, *, keep_json: bool = False) -> str:
    if len(reply) < 4 and reply.isascii() and reply.isalnum():  # Most replies are bare, and plain already.
        return reply
    text = _FENCE.sub("\n", structured.unescaped(_SPECIAL_TOKEN.sub("\n", without_thinking(reply))))
    if not keep_json:
        text = structured.replace_objects(text, partial(_rewritten, text, "Answer"))
    text = _LATEX_FRACTION.sub(r"\1/\2", _LATEX_STYLE.sub(r"\1", normal(text)))
    text = _BLOCK_QUOTED_VERDICT.sub(r'"\1"', _MARKED_ANSWER.sub(_unmark, text))
    text = _INLINE_ANSWER.sub("\n", _MARKUP.sub("", _ANGLED_NUMBER.sub(r"\1", text)))
    return re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text).strip()


def normal(text: str) -> str:
    """One spelling for quotes, dashes and emphasis, so that replies and options can be compared."""
    return _UNDERSCORES.sub("", unicodedata.normalize("NFKC", text).translate(_PUNCTUATION))


def _unmark(match: re.Match[str]) -> str:
    answer = match[match.lastindex or 0].strip()
    return "" if _FORMULA.search(answer) else _rewritten(match.string, "Final answer", answer, *match.span())


def _rewritten(text: str, label: str, answer: str, start: int, end: int) -> str:
    """A line "label: answer" for a span that stands alone. Inside a sentence it may be a quotation, and is "[[5]]"."""
    if _STARTS_CLAUSE.search(text[max(0, start - 20) : start]) and _ENDS_LINE.match(text, end):
        return f"\n{label}: {answer}\n"
    return f"[[{answer}]]"
