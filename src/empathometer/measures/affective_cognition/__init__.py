"""Affective cognition: infer an emotion, an outcome or an appraisal from the other three, as people do."""

from empathometer.measures.affective_cognition import released, study
from empathometer.measures.common import multiple_choice, works
from empathometer.measures.common.measure import Measure, in_one_round, right_option
from empathometer.results import Card

CARD = Card(
    name="affective-cognition",
    version=1,
    construct="Reasoning about the causes and effects of emotions",
    definition="In appraisal theory an emotion follows from an outcome and from how the person appraises it. Affective "
    "cognition is inferring any one of these from the others (Gandhi et al. 2024).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="crowd",
    operationalisation="640 multiple-choice items from 20 scenarios, with shuffled options. Agreement (0 to 1, chance "
    "about 0.44) is how often the answer is people's commonest one, leaving out one person at a time. Accuracy is "
    "against the theory's key, with 16 swapped keys corrected. Intervals are clustered by scenario.",
    does_not_show="That the model reasons about appraisals: a shortcut that ignores one of the two agrees with people "
    "more than people do. The items are public, so a model may have been trained on them.",
    source="Gandhi et al. (2024), Human-like Affective Cognition in Foundation Models, arXiv 2409.11733. Files from "
    "github.com/kanishkg/affective-cog.",
    licence="MIT. The files are fetched, not shipped.",
    human_baseline="Agreement 0.757 ± 0.025, from 11,360 answers by the study's online participants to the same items. "
    "It is recomputed on the items that the model answered.",
    validation="published: the authors' items, prompts and scoring. Non-answers are left out, not counted as misses.",
    references=[works.GANDHI_2024],
)
MEASURE = Measure(
    card=CARD,
    rounds=in_one_round(study.questions),
    score=study.score,
    sources=[study.STUDY],
    probed=multiple_choice.PROBE_SAMPLE_SIZE,
    expected=right_option,
    released=released.runs,
)
