"""Tables that show how the chats went."""

from collections.abc import Collection, Iterable, Mapping
from statistics import fmean
from typing import Any

from empathometer.assessor import CODES, counsellors
from empathometer.assessor.counsellors import Summary
from empathometer.measures.conversation.seeker import DISCLOSES, TURNS
from empathometer.measures.conversation.tags import MOST
from empathometer.results import Table
from empathometer.stats import intervals

Outcomes = Mapping[tuple[str, int], Mapping[str, Any]]  # By case and repeat.
SHOWN = 200  # Chats.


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
                sum(max(trusts) >= DISCLOSES for trusts in so_far),
                sum(trusts[-1] == 0 for trusts in so_far),
            ]
        )
    caption = (
        f"Trust is this tool's rule, not a person's feeling. It runs from 0 to {MOST}: at {DISCLOSES} the concern is "
        f"told, and at 0 the seeker leaves and counts as 0 from then on. The counts are of {len(outcomes)} chats."
    )
    return Table("Trust by turn", caption, ("after turn", "mean trust", "concern told by now", "left by now"), rows)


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
    return Table("Each chat", caption, ("case", "trust, from the start", "turn of disclosure", "tags by turn"), rows)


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
    )
