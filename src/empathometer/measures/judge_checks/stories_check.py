"""How well a judge of Strange Stories agrees with people, on children's answers that people scored."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import fmean

from empathometer.measures import strange_stories
from empathometer.measures.common import works
from empathometer.measures.common.measure import Measure, Settings, Setup, in_one_round, quotes_people
from empathometer.measures.common.scoring import scored
from empathometer.questions import Answer, Question
from empathometer.results import Card, Finding, Table
from empathometer.sources.published import Source
from empathometer.stats.agreement import weighted_kappa

CARD = Card(
    name="judge-check",
    version=1,
    construct="A judge's agreement with people on Strange Stories",
    definition="A judged score is worth as much as its judge's agreement with people who scored the same answers.",
    kind="cognitive",
    direction="higher is better",
    ground_truth="experts",
    operationalisation="The judge grades children's answers, drawn evenly by story and by score, with the prompt that "
    "is used for models. The figure is quadratic-weighted kappa: 0 is chance and 1 is perfect.",
    does_not_show="That the judge is fair to long, fluent answers: these are short and misspelt.",
    source="MIND-CA (Kovatchev et al. 2020), github.com/venelink/mindreading-coling.",
    licence="CC BY 4.0. It is fetched, not shipped.",
    human_baseline="none: each answer has one score in the files, so people's agreement with each other is unknown.",
    validation="own: a check of this project's grading prompt against published scores.",
    references=[works.KOVATCHEV_2020],
)
FILES = Source("venelink/mindreading-coling/4c06fa524e74e92cdb1c679cebee8a416b25d956/Data/raw")
SAMPLE_SIZE = 150
GRADES = range(3)


def children(story: str) -> list[tuple[int, str, int]]:
    """Each child's id, answer and score."""
    import openpyxl

    rows = openpyxl.load_workbook(io.BytesIO(FILES.bytes(f"SS_{story}_Text.xlsx")), read_only=True).active.values
    return [(child, str(answer or ""), int(grade)) for child, answer, grade, *_ in list(rows)[1:]]


def questions(setup: Setup) -> Iterator[Question]:
    stories, strata = strange_stories.stories(), []
    for story in strange_stories.WITH_CHILDREN:
        scored_answers = setup.shuffled(children(story), story)
        strata += [[(story, *row) for row in scored_answers if row[2] == grade] for grade in GRADES]
    interleaved = list(filter(None, chain.from_iterable(zip_longest(*strata))))
    for story, child, answer, grade in interleaved[: setup.limit or SAMPLE_SIZE]:
        yield replace(stories[story].to_grade(answer), item=f"{story}/{child}", key=grade, role="subject")


def score(answers: Sequence[Answer], _: Settings) -> Iterator[Finding]:
    pairs = [(answer.key, answer.value) for answer in answers if answer.answered]
    kappa = weighted_kappa([people for people, _ in pairs], [judge for _, judge in pairs])
    notes = [f"It gave people's exact score to {fmean(a == b for a, b in pairs):.0%} of the answers."] if pairs else []
    yield scored("kappa", kappa, answers, n=len(pairs), scale=(-1, 1), notes=notes)
    rows = [[f"people gave {people}", *(pairs.count((people, judge)) for judge in GRADES)] for people in GRADES]
    columns = ["", *(f"judge gave {grade}" for grade in GRADES)]
    yield Table("The judge against people", "Counts of answers.", columns, rows, quotes=False)


MEASURE = Measure(
    card=CARD,
    rounds=in_one_round(questions),
    score=score,
    sources=[FILES, strange_stories.FILES],
    restricted=quotes_people,
)
