"""The Situational Test of Emotional Understanding, from the user's own copy."""

from empathometer.measures.common import works
from empathometer.measures.common.user_tables import from_authors
from empathometer.results import Card

CARD = Card(
    name="steu",
    version=1,
    construct="Knowing which emotion a situation causes",
    definition="Emotional understanding is knowing how situations give rise to emotions (MacCann and Roberts 2008).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="test_key",
    operationalisation="42 situations with five shuffled options each. Accuracy is the share right (chance 0.20). "
    "Williams and Rosman (2025) report 0.80 for GPT-4o. The 19-item STEU-B is another test, with other norms.",
    does_not_show="That the model would notice the emotion unprompted, or respond well to it.",
    source="MacCann and Roberts (2008), New paradigms for assessing emotional intelligence. The user's copy.",
    licence="Its authors' terms. Nothing is fetched or shipped.",
    human_baseline="Alpha 0.71 among 207 psychology students. People's scores come from the file's people column.",
    validation="published: for people. The items and the key are as the user's file has them.",
    references=[works.MACCANN_2008],
)
MEASURE = from_authors(
    CARD, "Ask its authors, Carolyn MacCann and Richard Roberts. Public stand-ins: emobench and affective-cognition."
)
