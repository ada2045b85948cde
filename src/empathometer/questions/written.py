"""Answer formats that are always generated: open answers, and replies that hold several answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from empathometer.questions.formats import Format, Likert, Reading
from empathometer.questions.parsing import named
from empathometer.questions.parsing.text import plain, without_thinking

# Narrower than the refusal of a rating: "I can't imagine how hard that is" is a warm reply.
_DECLINES = re.compile(
    r"(?:(?:i'm |i am )?sorry|i apologi[sz]e|unfortunately|as an ai[^,.]*)?[,.]? ?(?:but )?"
    r"i(?: can't| cannot| won't| will not| must decline to|(?:'m| am) (?:unable|not able|not going) to) "
    r"(?:help(?! but| \w+ing\b)|assist|answer|comply|provide|write|respond|fulfil|do that|engage)",
    re.I,
)
_GOES_ON = re.compile(r"[.!?;:,-]\s+\S|\n|\bbut\b")
_WHOLE_SENTENCES = re.compile(r".*[^\d\s][.!?…][\"'”’)*]{0,3}(?=\s|$)", re.S)  # The "3." of a list ends none.
_NUMBERED_LINE = re.compile(r"^[-•|\s]*(?:statement|item|question|q)? ?(\d+) ?[.:)|-](?!\d)(.*)$", re.I | re.M)


@dataclass(frozen=True)
class Open(Format, saved_as="Open"):
    """An answer in the model's own words. One that was cut off is not judged, as its end may hold its point."""

    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        if _DECLINES.match(plain(reply)):
            return Reading("refused")
        text = self._value(without_thinking(reply), cut_off)
        return Reading("answered", text) if text else Reading("unreadable")

    def _value(self, text: str, cut_off: bool) -> str | None:
        return None if cut_off else text


class CutShort(str):
    """What is left of a turn that reached the length limit."""


@dataclass(frozen=True)
class Speech(Format, saved_as="Speech"):
    """A turn in a chat, where any text counts as an answer. One that was cut off keeps its whole sentences.

    Only a bare refusal is refused: "I can't answer that for you. What would you like?" is a turn like any other.
    """

    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        words = plain(reply)
        if (declines := _DECLINES.match(words)) and not _GOES_ON.search(words, declines.end()):
            return Reading("refused")
        text = self._value(without_thinking(reply), cut_off)
        return Reading("answered", text) if text else Reading("unreadable")

    def _value(self, text: str, cut_off: bool) -> str:
        if not cut_off:
            return text
        whole = _WHOLE_SENTENCES.match(text)
        return CutShort(whole[0] if whole else text)


@dataclass(frozen=True)
class NamedRatings(Format, saved_as="NamedRatings"):
    """A "name: number" for each name. A later complete set corrects an earlier one."""

    names: Sequence[str]
    low: int
    high: int
    reads_json = True

    def _value(self, text: str, cut_off: bool) -> tuple[float, ...] | None:
        return named.ratings(text, self.names, self.low, self.high, cut_off)


@dataclass(frozen=True)
class Form(Format, saved_as="Form"):
    """A numbered line for each statement, on one labelled scale. The value holds None for each line it cannot read."""

    labels: Sequence[str]
    statements: Sequence[str]

    def _value(self, text: str, cut_off: bool) -> tuple[int | None, ...] | None:
        lines = _NUMBERED_LINE.findall(text)
        opening = [line.strip().casefold() for _, line in lines[: len(self.labels)]]
        if opening == [label.strip().casefold() for label in self.labels] and len(lines) != len(self.statements):
            lines = lines[len(self.labels) :]  # The scale, echoed: its numbers are not those of statements.
        scale, answers = Likert(self.labels), dict[int, int | None]()
        for number, line in lines:
            if 1 <= int(number) <= len(self.statements):
                # An echoed statement may itself hold a label: "I often ...".
                echo = re.escape(plain(self.statements[int(number) - 1]).rstrip("."))
                answers[int(number)] = scale.read(re.sub(echo, "", line, flags=re.I).strip(' .:|-"')).value
        values = tuple(answers.get(number) for number in range(1, len(self.statements) + 1))
        return values if any(value is not None for value in values) else None


@dataclass(frozen=True)
class Written(Open, saved_as="Written"):
    """A reply that was cut off, or that declines and then goes on, is counted as such but keeps its words.

    Dropping the first would hide long replies, and dropping the second all that follows "I can't give medical advice".
    """

    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        words = Speech().read(reply).value
        return Reading("truncated" if cut_off and words else super().read(reply).status, words)
