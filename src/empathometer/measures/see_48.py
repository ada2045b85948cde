"""The SEE-48, a test of reading basic emotions from the eyes, from the user's own copy."""

from empathometer.measures.common import works
from empathometer.measures.common.user_tables import from_authors
from empathometer.results import Card

CARD = Card(
    name="see-48",
    version=1,
    construct="Recognising basic emotions from the eyes",
    definition="Telling six basic emotions apart from the eye region alone (Franca, Bolognini and Brysbaert 2023).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="test_key",
    operationalisation="48 pictures, eight for each of six emotions, with shuffled options. Accuracy is the share "
    "right (chance 0.17). Williams and Rosman (2025) report 0.83 for GPT-4o and 0.40 for Claude 3.5 Sonnet.",
    does_not_show="That the model can read real, unposed expressions.",
    source="Franca, Bolognini and Brysbaert (2023). The user's copy.",
    licence="Free from its authors for research and clinical use. Nothing is fetched or shipped.",
    human_baseline="From the file's people column, if it has one.",
    validation="published: for people. The pictures and the key are as the user's file has them.",
    references=[works.FRANCA_2023],
)
MEASURE = from_authors(
    CARD, "Its authors, Franca, Bolognini and Brysbaert, give it out free. Public stand-ins: eyes and faces."
)
