"""Empathic accuracy: infer what a real person felt and thought, and be scored against their own report."""

from empathometer.measures.common import works
from empathometer.measures.common.measure import Measure, Setting, in_one_round, quotes_people
from empathometer.measures.empathic_accuracy.corpus import CORPUS
from empathometer.measures.empathic_accuracy.prompts import questions
from empathometer.measures.empathic_accuracy.scoring import expected, item_ratings, score
from empathometer.results import Card

CARD = Card(
    name="empathic-accuracy",
    version=1,
    construct="Inferring what a real person felt and thought",
    definition="Empathic accuracy (Ickes) is how closely an observer's inference about a person's thoughts and "
    "feelings matches that person's own report.",
    kind="cognitive",
    direction="higher is better",
    ground_truth="target",
    operationalisation="1,200 accounts of real events, with emotion words hidden. Emotion is the share of guesses, "
    "among 13 labels, that match the writer's (chance 0.077). Intensity is Pearson's r with the writers' ratings from "
    "1 to 5, across texts. Appraisal is the mean of that r over seven ratings that stand for Smith and Ellsworth's six "
    "appraisals, or over all 21. Intervals treat a text and its readers as one unit.",
    does_not_show="Accuracy in a live exchange, or care for the writer. Knowing only the true emotion gives an "
    "appraisal r of 0.40, so a score near that need not show insight beyond the label. The truth is a recollection. "
    "The texts are public, so a model may have been trained on them.",
    source="crowd-enVENT: Troiano, Oberländer and Klinger (2023), Computational Linguistics 49(1), "
    "doi 10.1162/coli_a_00461. Files from github.com/aminbana/emo-llm.",
    licence="Unconfirmed: the copies carry no licence. The files are fetched, not shipped.",
    human_baseline="One reader: emotion 0.504, intensity 0.334, appraisal 0.420 (0.40 over all 21), from five of the "
    "study's 1,217 readers for each text. It is recomputed on the texts that the model answered.",
    validation="adapted: the study's texts, self-reports and readers. The prompts paraphrase its questionnaire, and "
    "the match of seven ratings to the six appraisals is this project's.",
    references=[works.TROIANO_2023],
)

MEASURE = Measure(
    card=CARD,
    rounds=in_one_round(questions),
    score=score,
    settings={
        "appraisals": Setting("classic", "Smith and Ellsworth's six appraisals, or all 21.", choices=("classic", "all"))
    },
    sources=[CORPUS],
    probed=26,
    restricted=quotes_people,
    expected=expected,
    item_values=item_ratings,
)
