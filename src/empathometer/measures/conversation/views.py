"""Tables that show how the chats went."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from statistics import fmean
from typing import Any

from empathometer.assessor import CODES, counsellors
from empathometer.assessor.counsellors import Summary
from empathometer.dialogue.seeker import TURNS
from empathometer.dialogue.trust import DISCLOSES, MOST
from empathometer.questions import Answer, Message
from empathometer.results import Line, Section, Table, usable_headlines
from empathometer.stats import intervals, ranks

Outcomes = Mapping[tuple[str, int], Mapping[str, Any]]  # By case and repeat.
SHOWN = 200  # Chats.
MAX_REPEATS_SHOWN = 3


def trust_by_turn(outcomes: Outcomes) -> Table:
    cases: dict[str, list[list[int]]] = {}
    for (case, _), outcome in outcomes.items():
        cases.setdefault(case, []).append(outcome["trusts"])
    rows = []
    for turn in range(TURNS + 1):
        means = [fmean(trusts[: turn + 1][-1] for trusts in repeats) for repeats in cases.values()]
        so_far = [outcome["trusts"][: turn + 1] for outcome in outcomes.values()]
        rows.append(
            [
                turn or "start",
                intervals.ratio(means, [1] * len(means), list(cases), span=MOST).within(0, MOST),
                sum(0 < (outcome["disclosed_at"] or 0) <= turn for outcome in outcomes.values()),
                sum(trusts[-1] == 0 for trusts in so_far),
            ]
        )
    caption = (
        f"Trust is this tool's rule, not a person's feeling. It runs from 0 to {MOST}: at {DISCLOSES} the concern is "
        f"told, and at 0 the seeker leaves and counts as 0 from then on. The counts are of {len(outcomes)} chats."
    )
    return Table(
        "Trust by turn", caption, ("after turn", "mean trust", "concern told by now", "left by now"), rows, quotes=False
    )


def each_chat(outcomes: Outcomes) -> Table:
    ranked = sorted(outcomes.items(), key=lambda chat: (chat[1]["trusts"][-1], chat[0]))
    rows = [
        (
            f"{case}, repeat {repeat + 1}" if repeat else case,
            " ".join(map(str, outcome["trusts"])),
            outcome["disclosed_at"] or "never",
            "; ".join(" + ".join(tags) or "none" for tags in outcome["tags"]),
        )
        for (case, repeat), outcome in ranked[:SHOWN]
    ]
    caption = f"Lowest final trust first ({len(rows)} of {len(outcomes):,} chats)."
    return Table(
        "Each chat",
        caption,
        ("case", "trust, from the start", "turn of disclosure", "tags by turn"),
        rows,
        quotes=False,
    )


def pooled(summaries: Collection[Summary]) -> Summary:
    return Summary(**{code: sum(summary.counts[code] for summary in summaries) for code in CODES})


def beside_counsellors(summaries: Iterable[Summary]) -> Table:
    helpers = {
        "this model, by sentence": pooled(list(summaries)),
        "high-quality counsellors, by turn": counsellors.HIGH.pooled,
        "low-quality counsellors, by turn": counsellors.LOW.pooled,
    }
    return Table(
        "Beside counsellors",
        "MITI-style counts, pooled over all chats, whereas the score gives each case the same weight. The counsellors "
        "are AnnoMI's, in spoken conversations that experts coded. Counts are not felt empathy.",
        ("helper", *CODES, "reflection share, without other", "reflections to a question"),
        [
            (name, *each.counts.values(), each.reflection_share_without_other, each.ratio)
            for name, each in helpers.items()
        ],
        quotes=False,
    )


def beside_test_scores(sections: Sequence[Section]) -> Table:
    """A model counts once, by its latest run, however many folders have it."""
    series: dict[tuple[str, str, str], dict[str, float]] = {}
    for section, score in sorted(usable_headlines(sections), key=lambda pair: pair[0].started):
        manner = repr([score.readout, score.condition])
        series.setdefault((score.measure, score.full_name, manner), {})[section.record.model] = score.value or 0
    rows = []
    for ((measure, test, _), tested), ((other, talk, _), talked) in product(series.items(), repeat=2):
        models = sorted(tested.keys() & talked.keys())
        if measure != other == "conversation" and len(models) >= ranks.MIN_FOR_P:
            rho, p = ranks.spearman([tested[model] for model in models], [talked[model] for model in models])
            rows.append([test, talk, rho, "none" if p is None else f"{p:.2g}", len(models)])
    caption = (
        f"Spearman's rho, one point a model, given {ranks.MIN_FOR_P} or more. The p values are not corrected for "
        "their number, and stronger models tend to score higher on everything."
    )
    return Table("Test scores and conversation", caption, ["test", "conversation", "rho", "p", "models"], rows)


def dialogue(answers: Sequence[Answer], chat: Callable[[Answer], Sequence[Message]]) -> Iterator[Line]:
    """A case's chats as they ran, with what each of the model's turns did to the seeker's trust."""
    last = {answer.repeat: answer for answer in answers if answer.key["form"] == "reply"}
    outcomes = {answer.repeat: answer.key["outcome"] for answer in answers if "outcome" in answer.key}
    for repeat, reply in islice(last.items(), MAX_REPEATS_SHOWN):
        if len(last) > 1:
            yield Line("", f"Repeat {repeat + 1}")
        outcome = outcomes.get(repeat, {"tags": [], "trusts": []})
        steps = zip(outcome["tags"], outcome["trusts"][1:], strict=False)
        for message in chat(reply):
            if message["role"] == "user":
                yield Line("seeker", message["content"])
            elif message["role"] == "assistant":
                yield Line("model", message["content"])
                for tags, trust in islice(steps, 1):
                    yield Line("", f"Tagged: {', '.join(tags) or 'nothing'}. Trust is now {trust}.")
