"""The replies that a report shows: a bounded number, read from the store one by one."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import Any

from empathometer.questions import Answer, Coded, Sentence
from empathometer.results import Excerpt, Exchange, Line, Score
from empathometer.runner import ranking
from empathometer.store import SavedPlan, Store

IN_A_FOLDER, IN_A_PLAN, FEWEST = 8000, 2000, 10  # Replies.
IN_A_UNIT = 100
CHATS = 3  # Repeats of one case.
LONGEST = 4000  # Characters of one message.
REPEATED = 200  # Characters. A longer start that an earlier prompt of the unit had too is not shown again.
LIKELIEST = 4  # Options whose probability is shown.
IN_THE_DIALOGUE = ("seeker", "code", "tag")  # Forms of a chat's questions.
Row = Mapping[str, Any]


@lru_cache(maxsize=1)
def _allowance(store: Store) -> int:
    sections = {saved.slot for saved in store.plans() if "probe" not in saved.plan}
    return max(FEWEST, min(IN_A_PLAN, IN_A_FOLDER // len(sections)))


def choose(
    store: Store, saved: SavedPlan, answers: Sequence[Answer], scores: Sequence[Score], *, text: bool
) -> list[Excerpt]:
    """Without `text`, nothing that was asked or written is kept."""
    system, chats = saved.plan["condition"].get("system"), saved.plan["measure"] == "conversation"
    chats = chats and "layout" not in saved.plan["settings"]  # A user's own test may have any name.

    def row(position: int) -> Row:
        return next(store.exchanges(saved.id, position))

    ranked, room, excerpts = ranking.rankings(scores), _allowance(store), []
    for name, queue, positions in ranking.in_order(answers, ranked, room):
        dialogue = []
        if chats and name == answers[positions[0]].cluster:
            dialogue = list(_dialogue({position: answers[position] for position in positions}, row)) if text else []
            positions = [
                at for at in positions if not answers[at].answered or answers[at].key["form"] not in IN_THE_DIALOGUE
            ]
        shown, seen = _verdicts_beside_replies(answers, positions)[: min(room, IN_A_UNIT)], set[int]()
        excerpts.append(
            Excerpt(
                name=name,
                queue=queue,
                scores={each.name: each.values[name] for each in ranked if name in each.values},
                exchanges=[_exchange(position, row(position), text, system, seen) for position in shown],
                replies=len(positions),
                dialogue=dialogue,
            )
        )
        if not (room := room - len(shown)):
            break
    return excerpts


def _verdicts_beside_replies(answers: Sequence[Answer], positions: Sequence[int]) -> list[int]:
    """A verdict is on the reply whose item begins its own."""
    replies = {(answers[at].item, answers[at].repeat): at for at in positions if answers[at].role == "subject"}

    def place(at: int) -> int:
        item, repeat = answers[at].item, answers[at].repeat
        return replies.get((item, repeat), replies.get((item.rpartition("/")[0], repeat), at))

    return sorted(positions, key=place)


def _dialogue(answers: Mapping[int, Answer], row: Callable[[int], Row]) -> Iterator[Line]:
    """A case's chats as they ran, with what each of the model's turns did to the seeker's trust."""
    last = {answer.repeat: at for at, answer in answers.items() if answer.key["form"] == "reply"}
    outcomes = {answer.repeat: answer.key["outcome"] for answer in answers.values() if "outcome" in answer.key}
    for repeat, position in islice(last.items(), CHATS):
        if len(last) > 1:
            yield Line("", f"Repeat {repeat + 1}")
        said, outcome = row(position), outcomes.get(repeat, {"tags": [], "trusts": []})
        steps = zip(outcome["tags"], outcome["trusts"][1:], strict=False)
        for message in [*said["messages"], {"role": "assistant", "content": said["reply"]}]:
            if message["role"] == "user":
                yield Line("seeker", _clipped(message["content"]))
            elif message["role"] == "assistant":
                yield Line("model", _clipped(message["content"]))
                for tags, trust in islice(steps, 1):
                    yield Line("", f"Tagged: {', '.join(tags) or 'nothing'}. Trust is now {trust}.")


def _clipped(text: str, length: int = LONGEST) -> str:
    """Both ends are kept, as an answer often comes last."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]} [… {len(text) - length:,} characters …] {text[-length // 2 :]}"


def _exchange(position: int, row: Row, text: bool, system: str | None, seen: set[int]) -> Exchange:
    def option(index: int) -> str:
        return _clipped(row["options"][index], 200) if text else f"option {index + 1}"

    key, expected = row["key"] if isinstance(row["key"], dict) else {}, ""
    if row["options"] and isinstance(key.get("right"), int):
        expected = option(key["right"])
    elif row["options"] and key.get("writer") in key.get("options", ()):
        expected = option(key["options"].index(key["writer"]))
    elif isinstance(truth := key.get("writer", key.get("truth")), int | float):
        expected = f"{truth:g}"
    coded = isinstance(row["value"], Coded)  # The assessor is asked, and replies, in JSON.
    reply = "\n".join(map(_labelled, row["value"].sentences)) if coded else row["reply"]
    return Exchange(
        position=position,
        **{name: row[name] for name in ("item", "role", "repeat", "status")},
        reading=_reading(row, option),
        probabilities=_probabilities(row, option),
        expected=expected,
        prompt=list(_prompt(row, system, seen)) if text and not coded else [],
        reply=_clipped(reply) if text else "",
    )


def _labelled(sentence: Sentence) -> str:
    return f"[{', '.join([sentence.detail or sentence.code, *sentence.harms])}] {sentence.text}"


def _prompt(row: Row, system: str | None, seen: set[int]) -> Iterator[Line]:
    """`seen` holds a hash of each start of the unit's earlier prompts."""
    lines = []
    for index, message in enumerate(row["messages"]):
        content = message["content"]
        if system and message["role"] == "system" and content.startswith(system):  # The report gives it once.
            content = "[Your system prompt]" + content.removeprefix(system)
        lines += [(index, message["role"], line) for line in content.split("\n\n")]
    start, known = 0, 0
    for line in lines:
        known += (start := hash((start, line))) in seen
        seen.add(start)
    if sum(len(line) for *_, line in lines[:known]) > REPEATED:
        yield Line("", "As above." if known == len(lines) else "It starts as above, and goes on:")
        lines = lines[known:]
    for (_, role), own in groupby(lines, lambda line: line[:2]):
        yield Line(role, _clipped("\n\n".join(line for *_, line in own)))
    if count := len(row["pictures"]):
        yield Line("", f"With {count} picture{'s' * (count > 1)}, not shown.")


def _reading(row: Row, option: Callable[[int], str]) -> str:
    """Only numbers, codes and `option` are used, as any other value may be text that is withheld."""
    given = row["value"]
    if row["choice"] is not None:
        return option(given)
    if isinstance(given, Coded):
        if given.empathy is None:
            return given.code
        ratings = f"empathy {given.empathy:.0f}, specificity {given.specificity:.2f}"
        return ", ".join([given.detail or given.code, ratings, *given.evidence])
    if isinstance(given, int | float):
        return (
            f"a mean of {given + 1:.2f} on options 1 to {len(row['options'])}"
            if row["options"]
            else f"{round(given, 2):g}"
        )
    if isinstance(given, tuple) and all(isinstance(each, int | float | None) for each in given):
        return ", ".join("–" if each is None else f"{each:g}" for each in given)
    return ""


def _probabilities(row: Row, option: Callable[[int], str]) -> str:
    """Under the probability readout, they are the raw reply."""
    shares = row["probabilities"]
    if not shares or row["status"] != "answered":
        return ""
    if not row["options"]:
        return f"(permitted answers had {math.fsum(shares):.2g} of the probability)"
    likeliest = islice(sorted(range(len(shares)), key=lambda index: -shares[index]), LIKELIEST)
    return f"(probabilities: {'; '.join(f'{option(index)} = {shares[index]:.2g}' for index in likeliest)})"
