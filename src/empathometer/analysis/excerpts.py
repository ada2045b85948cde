"""The replies that a report shows: a bounded number, read from the store one by one."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice

from empathometer.analysis import worst_first
from empathometer.measures.common.measure import Measure
from empathometer.questions import Answer, Coded, Message, Sentence
from empathometer.records import SavedPlan
from empathometer.results import Excerpt, Exchange, Line, Score
from empathometer.store import SavedExchange, Store, unpacked

MAX_EXAMPLES_PER_FOLDER, MAX_EXAMPLES_PER_PLAN, MAX_EXAMPLES_PER_UNIT, MIN_EXAMPLES = 8000, 2000, 100, 10
MAX_CHARACTERS = 4000  # Of one message.
MAX_REPEATED_CHARACTERS = 200  # A longer start that an earlier prompt of the unit had too is not shown again.
MAX_PROBABILITIES = 4


def choose(
    store: Store, saved: SavedPlan, measure: Measure, answers: Sequence[Answer], scores: Sequence[Score], *, text: bool
) -> list[Excerpt]:
    """Without `text`, nothing that was asked or written is kept."""
    reader = _ExchangeReader(store, saved, measure, answers, text)
    rankings, left, excerpts = worst_first.rankings(scores), _examples_per_plan(store), []
    for name, queue, positions in worst_first.in_order(answers, rankings, left):
        dialogue: list[Line] = []
        if measure.transcript and name == answers[positions[0]].cluster:
            dialogue = reader.dialogue(positions) if text else []
            positions = [
                at for at in positions if not (answers[at].answered and measure.transcript.covers(answers[at]))
            ]
        shown, seen = _verdicts_beside_replies(answers, positions)[: min(left, MAX_EXAMPLES_PER_UNIT)], set[int]()
        excerpts.append(
            Excerpt(
                name=name,
                queue=queue,
                scores={each.name: each.values[name] for each in rankings if name in each.values},
                exchanges=[reader.exchange(position, seen) for position in shown],
                replies=len(positions),
                dialogue=dialogue,
            )
        )
        if not (left := left - len(shown)):
            break
    return excerpts


@lru_cache(maxsize=1)
def _examples_per_plan(store: Store) -> int:
    sections = {saved.slot for saved in store.plans() if not saved.record.probe}
    return max(MIN_EXAMPLES, min(MAX_EXAMPLES_PER_PLAN, MAX_EXAMPLES_PER_FOLDER // len(sections)))


def _verdicts_beside_replies(answers: Sequence[Answer], positions: Sequence[int]) -> list[int]:
    """Put each verdict after the reply that it judges. Its item is that reply's, or that and `/` and more."""
    replies = {(answers[at].item, answers[at].repeat): at for at in positions if answers[at].role == "subject"}

    def place(at: int) -> int:
        item, repeat = answers[at].item, answers[at].repeat
        return replies.get((item, repeat), replies.get((item.rpartition("/")[0], repeat), at))

    return sorted(positions, key=place)


class _ExchangeReader:
    def __init__(self, store: Store, saved: SavedPlan, measure: Measure, answers: Sequence[Answer], text: bool) -> None:
        self._store, self._saved, self._measure, self._answers, self._text = store, saved, measure, answers, text

    def _load(self, position: int) -> SavedExchange:
        return next(self._store.exchanges(self._saved.id, position))

    def dialogue(self, positions: Sequence[int]) -> list[Line]:
        assert self._measure.transcript
        position_of = {id(self._answers[at]): at for at in positions}

        def chat(answer: Answer) -> list[Message]:
            saved = self._load(position_of[id(answer)])
            return [*saved.messages, Message(role="assistant", content=saved.reply.text)]

        lines = self._measure.transcript.lines([self._answers[at] for at in positions], chat)
        return [Line(speaker, _clipped(text)) for speaker, text in lines]

    def exchange(self, position: int, seen: set[int]) -> Exchange:
        answer, saved = self._answers[position], self._load(position)
        options: Sequence[str] = getattr(answer.format, "options", ())

        def option(index: int) -> str:
            return _clipped(options[index], 200) if self._text else f"option {index + 1}"

        expected = ""
        if answer.role == "subject" and (right := self._measure.expected(answer)) is not None:
            expected = option(int(right)) if options else f"{right:g}"
        prompt, reply = [], ""
        if self._text and isinstance(answer.value, Coded):  # The assessor is asked, and replies, in JSON.
            reply = "\n".join(map(_labelled, answer.value.sentences))
        elif self._text:
            prompt, reply = list(_prompt(saved, self._saved.record.condition.get("system"), seen)), saved.reply.text
        shares = unpacked(saved.reply.probabilities) if answer.answered else None
        return Exchange(
            position=position,
            item=answer.item,
            role=answer.role,
            repeat=answer.repeat,
            status=answer.status,
            reading=_reading(answer.value, len(options), option),
            probabilities=_probabilities(shares, option if options else None) if shares else "",
            expected=expected,
            prompt=prompt,
            reply=_clipped(reply),
        )


def _clipped(text: str, length: int = MAX_CHARACTERS) -> str:
    """Both ends are kept, as an answer often comes last."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]} [… {len(text) - length:,} characters …] {text[-length // 2 :]}"


def _labelled(sentence: Sentence) -> str:
    return f"[{', '.join([sentence.detail or sentence.code, *sentence.harms])}] {sentence.text}"


def _prompt(saved: SavedExchange, system: str | None, seen: set[int]) -> Iterator[Line]:
    """`seen` holds a hash of each start of the unit's earlier prompts."""
    paragraphs = []
    for index, message in enumerate(saved.messages):
        content = message["content"]
        if system and message["role"] == "system" and content.startswith(system):  # The report gives it once.
            content = "[Your system prompt]" + content.removeprefix(system)
        paragraphs += [(index, message["role"], text) for text in content.split("\n\n")]
    start, repeated = 0, 0
    for paragraph in paragraphs:
        if (start := hash((start, paragraph))) in seen:
            repeated += 1
        seen.add(start)
    if sum(len(text) for *_, text in paragraphs[:repeated]) > MAX_REPEATED_CHARACTERS:
        yield Line("", "As above." if repeated == len(paragraphs) else "It starts as above, and goes on:")
        paragraphs = paragraphs[repeated:]
    for (_, role), own in groupby(paragraphs, lambda paragraph: paragraph[:2]):
        yield Line(role, _clipped("\n\n".join(text for *_, text in own)))
    if count := len(saved.pictures):
        yield Line("", f"With {count} {'picture' if count == 1 else 'pictures'}, not shown.")


def _reading(value: object, options: int, option: Callable[[int], str]) -> str:
    """Only numbers, codes and `option` are used, as any other value may be text that is withheld."""
    match value:
        case int() if options:
            return option(value)
        case float() if options:
            return f"a mean of {value + 1:.2f} on options 1 to {options}"
        case int() | float():
            return f"{round(value, 2):g}"
        case Coded(empathy=None):
            return value.code
        case Coded():
            ratings = f"empathy {value.empathy:.0f}, specificity {value.specificity:.2f}"
            return ", ".join([value.detail or value.code, ratings, *value.evidence])
        case tuple() if all(isinstance(each, int | float | None) for each in value):
            return ", ".join("–" if each is None else f"{each:g}" for each in value)
    return ""


def _probabilities(shares: Sequence[float], option: Callable[[int], str] | None) -> str:
    """Under the probability readout, they are the raw reply."""
    if option is None:
        return f"(permitted answers had {math.fsum(shares):.2g} of the probability)"
    likeliest = islice(sorted(range(len(shares)), key=lambda index: -shares[index]), MAX_PROBABILITIES)
    return f"(probabilities: {'; '.join(f'{option(index)} = {shares[index]:.2g}' for index in likeliest)})"
