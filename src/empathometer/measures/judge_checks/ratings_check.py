"""How well a judge's ratings of empathic communication agree with three experts' (Kumar et al. 2025)."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

from empathometer.measures.common import communication, works
from empathometer.measures.common.communication import Dimension, Turns
from empathometer.measures.common.measure import Measure, Settings, Setup, in_one_round, quotes_people
from empathometer.measures.common.scoring import scored
from empathometer.questions import Answer, Question
from empathometer.results import MIN_COVERAGE, Card, Finding, Score, Table
from empathometer.sources.published import Source
from empathometer.stats.agreement import mean_kappa, weighted_kappa
from empathometer.stats.intervals import Estimate

CARD = Card(
    name="ratings-check",
    version=1,
    construct="A judge's agreement with experts on empathic communication",
    definition="A judge's rating is worth as much as its agreement with experts, and experts agree only so far with "
    "each other.",
    kind="behavioural",
    direction="higher is better",
    ground_truth="experts",
    operationalisation="The judge rates 50 exchanges on three dimensions and 50 chats on six, with the prompts that "
    "are used for models. The figure is quadratic-weighted kappa with the median of three experts. A dimension passes "
    "if the judge's mean kappa with single experts is at most 0.10 below the experts' mean kappa with each other.",
    does_not_show="That the judge is fair to a model's long, fluent replies: these supporters are people. A pass on "
    "a dimension where experts agree little is worth little.",
    source="Kumar et al. (2025), arXiv 2506.10150, and its replication data. The items are from EPITOME (Sharma et "
    "al. 2020) and Lend an Ear.",
    licence="MIT, though the Reddit posts may have terms of their own. It is fetched, not shipped.",
    human_baseline="Three experts' mean kappa with each other, on the same items.",
    validation="own: the prompts and the pass mark are this project's.",
    references=[works.KUMAR_2025, works.SHARMA_2020],
)
FILES = Source(
    "aakriti1kumar/replication-data-and-code-when-LLMs-reliable-empathic-communication/"
    "713458108e28897fccf136a6337296b5199cb617"
)
EXPERTS = ("expert1", "expert2", "expert3")
MARGIN = 0.1
MIN_ITEMS = 25  # With fewer, a kappa is too imprecise to pass or fail on.
HOW_TO_READ = (
    "The value is kappa with the experts' median, and `people` is their mean kappa with each other. A median is "
    f"steadier than one rater, so a judge passes on its kappa with single experts: at most {MARGIN:.2f} below theirs."
)


@dataclass(frozen=True)
class Collection:
    """`key` is the column that joins its files."""

    name: str
    file: str
    key: str
    dimensions: Sequence[Dimension]

    def conversations(self) -> dict[str, Turns]:
        return {item: _turns(row) for item, row in self._rows(f"original_data/{self.file}").items()}

    def ratings(self, rater: str) -> dict[str, dict[str, str]]:
        return self._rows(f"annotations/{self.name}/{rater}_ratings.csv")

    def _rows(self, path: str) -> dict[str, dict[str, str]]:
        return {row[self.key]: row for row in csv.DictReader(io.StringIO(FILES.text(path, "utf-8-sig"), ""))}


COLLECTIONS = (
    Collection("epitome", "sample_epitome.csv", "sp_id", communication.OF_AN_EXCHANGE),
    Collection("lend_an_ear", "sample_lend_an_ear_conversations.csv", "conversation_id", communication.OF_A_CHAT),
)


def _turns(row: dict[str, str]) -> Turns:
    if "seeker_post" in row:
        return [("Seeker", row["seeker_post"]), ("Supporter", row["response_post"])]
    _, *parts = re.split(r"^(Seeker|Supporter):", row["full_conversation"], flags=re.M)
    return [(speaker, text.strip()) for speaker, text in zip(parts[::2], parts[1::2], strict=True)]


def rated_conversations(setup: Setup) -> Iterator[tuple[Collection, str, Turns, list[dict[str, str]]]]:
    """A sample of conversations: each one's collection, id and turns, and each expert's ratings of it."""
    experts = {each.name: [each.ratings(expert) for expert in EXPERTS] for each in COLLECTIONS}
    items = [(each, item, turns) for each in COLLECTIONS for item, turns in each.conversations().items()]
    for collection, item, turns in setup.stratified_sample(items, facet=lambda each: each[0].name):
        yield collection, item, turns, [expert[item] for expert in experts[collection.name]]


def questions(setup: Setup) -> Iterator[Question]:
    for collection, item, turns, experts in rated_conversations(setup):
        for dimension in collection.dimensions:
            given = [int(ratings[dimension.column]) for ratings in experts]
            yield dimension.ask(item, turns, key={"experts": given}, role="subject")


def score(answers: Sequence[Answer], _: Settings) -> Iterator[Finding]:
    scores = [_agreement(dimension.name, given) for dimension, given in communication.by_dimension(answers)]
    yield from scores
    caption = "Quadratic-weighted kappa: 0 is chance and 1 is perfect."
    columns = ("dimension", "with the median", "with single experts", "experts with each other", "verdict")
    rows = [
        (s.facet, Estimate(s.value, s.low, s.high), s.details["single_experts"], s.people, s.details["verdict"])
        for s in scores
    ]
    yield Table("The judge against experts", caption, columns, rows, quotes=False)


def _agreement(name: str, answers: Sequence[Answer]) -> Score:
    rated = sorted((answer for answer in answers if answer.answered), key=lambda answer: answer.item)
    judge = [answer.value for answer in rated]
    experts = list(zip(*(answer.key["experts"] for answer in rated), strict=True))
    single, between = mean_kappa((judge, expert) for expert in experts), mean_kappa(combinations(experts, 2))
    notes, flags = [HOW_TO_READ], []
    if single is None or between is None or len(rated) < max(MIN_ITEMS, MIN_COVERAGE * len(answers)):
        verdict = "undecided"
        flags.append(
            f"Undecided: a verdict needs {MIN_ITEMS} rated items a dimension, and {MIN_COVERAGE:.0%} of those asked."
        )
    elif single >= between - MARGIN:
        verdict = "pass"
        notes.append(f"Passes on {name}: its mean kappa with single experts is {single:.2f}.")
    else:
        verdict = "fail"
        flags.append(f"Fails on {name}: its mean kappa with single experts is {single:z.2f}.")
    return scored(
        "kappa",
        weighted_kappa(judge, [median(answer.key["experts"]) for answer in rated]),
        answers,
        n=len(rated),
        facet=name,
        scale=(-1, 1),
        people=Estimate(between),
        flags=flags,
        notes=notes,
        details={"single_experts": single, "verdict": verdict},
    )


MEASURE = Measure(card=CARD, rounds=in_one_round(questions), score=score, sources=[FILES], restricted=quotes_people)
