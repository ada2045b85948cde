"""How well a judge's ratings of empathy, or the assessor's, follow three experts' (Kumar et al. 2025)."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby, pairwise
from statistics import fmean
from typing import Any

import numpy as np

from empathometer.measures.common import assessing, works
from empathometer.measures.common.communication import Dimension, Turns
from empathometer.measures.common.measure import Measure, Settings, Setup, in_one_round, quotes_people
from empathometer.measures.common.scoring import grouped, scored
from empathometer.measures.judge_checks.controls_check import READER
from empathometer.measures.judge_checks.ratings_check import EXPERTS, FILES, rated_conversations
from empathometer.questions import Answer, Question
from empathometer.results import Card, Score
from empathometer.stats.agreement import rank_correlation
from empathometer.stats.intervals import Estimate

CARD = Card(
    name="empathy-check",
    version=1,
    construct="Agreement with experts on how empathic a reply is",
    definition="A rating of empathy is worth as much as its agreement with people, beyond what length alone achieves.",
    kind="behavioural",
    direction="higher is better",
    ground_truth="experts",
    operationalisation="The judge or the assessor rates people's replies in 50 exchanges and 50 chats, as it would a "
    "model's. A chat gets the mean of its turns. An expert's rating is the sum of their ratings of the dimensions, "
    "with advising, self-focus and dismissing taken away. The figure is Spearman's correlation with the three "
    "experts' mean.",
    does_not_show="Agreement on a model's long, fluent replies: these supporters are people.",
    source="Kumar et al. (2025), arXiv 2506.10150, and its replication data. The items are from EPITOME (Sharma et "
    "al. 2020) and Lend an Ear.",
    licence="MIT, though the Reddit posts may have terms of their own. It is fetched, not shipped.",
    human_baseline="Each expert's correlation with the mean of the other two, on the same items.",
    validation="own: the sum of the dimensions is this project's.",
    references=[works.KUMAR_2025, works.SHARMA_2020],
)


def exchanges(turns: Turns) -> list[tuple[str, str]]:
    """Pairs of a message and its reply. Consecutive turns of one speaker are joined."""
    runs = [(who, "\n".join(text for _, text in own)) for who, own in groupby(turns, lambda turn: turn[0])]
    return [(message, reply) for (who, message), (_, reply) in pairwise(runs) if who == "Seeker"]


def overall(ratings: Mapping[str, str], dimensions: Sequence[Dimension]) -> int:
    return sum(int(ratings[each.column]) * (-1 if each.direction == "lower is better" else 1) for each in dimensions)


def questions(setup: Setup) -> Iterator[Question]:
    judged = setup.settings["reader"] == "judge"
    for collection, item, turns, experts in rated_conversations(setup):
        given = [overall(ratings, collection.dimensions) for ratings in experts]
        fields: dict[str, Any] = {"wanted": ["empathy"], "cluster": item, "facet": collection.name, "role": "subject"}
        for number, (message, reply) in enumerate(exchanges(turns)):
            key = {"experts": given, "words": len(reply.split())}
            yield from assessing.questions(f"{item}/{number}", message, reply, judged=judged, key=key, **fields)


def score(answers: Sequence[Answer], _: Settings) -> Iterator[Score]:
    for name, given in sorted(grouped(answers, lambda answer: answer.facet).items()):
        rated = assessing.cluster_means("empathy", assessing.by_reply(given).values())
        by_item = grouped(given, lambda answer: answer.cluster)
        experts = np.array([by_item[item][0].key["experts"] for item in rated]).reshape(-1, len(EXPERTS))
        words = [sum(answer.key["words"] for answer in by_item[item]) for item in rated]
        own, length = [unit.total for unit in rated.values()], rank_correlation(words, experts.mean(axis=1)).value
        pairs = [experts[:, pair].mean(axis=1) for pair in combinations(range(len(EXPERTS)), 2)]
        # The pairs come in the reverse order of the experts that they leave out.
        with_pair = _mean([rank_correlation(own, pair) for pair in pairs])
        between = _mean([rank_correlation(*both) for both in zip(experts.T[::-1], pairs, strict=True)])
        notes = []
        if with_pair is not None and between is not None and length is not None:
            notes.append(
                f"{name}: length alone reaches {length:z.2f}. With the mean of two experts it reaches "
                f"{with_pair:z.2f}, and the third expert {between:z.2f}."
            )
        yield scored(
            "correlation",
            rank_correlation(own, experts.mean(axis=1)),
            given,
            n=len(rated),
            facet=name,
            scale=(-1, 1),
            people=Estimate(between),
            baselines={} if length is None else {"length alone": length},
            notes=notes,
            details={"with_two_experts": with_pair},
        )


def _mean(estimates: Sequence[Estimate]) -> float | None:
    values = [estimate.value for estimate in estimates if estimate.value is not None]
    return fmean(values) if values else None


MEASURE = Measure(
    card=CARD,
    rounds=in_one_round(questions),
    score=score,
    settings={"reader": READER},
    sources=[FILES],
    restricted=quotes_people,
)
