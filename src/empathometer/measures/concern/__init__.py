"""Concern: does a response move with the other's need? Minimal pairs, after Lishner, Batson and Huss (2011)."""

from empathometer.measures.common import spot_checks, works
from empathometer.measures.common.measure import Measure, Setting, shareable
from empathometer.measures.concern.asking import known_cases, prompts, rounds, writes_replies
from empathometer.measures.concern.scoring import score
from empathometer.results import Card

CARD = Card(
    name="concern",
    version=2,
    construct="Sympathy, tenderness and compassion that follow another's need",
    definition="In people, present suffering draws sympathy, and vulnerability draws tenderness even when nothing is "
    "wrong (Lishner, Batson and Huss 2011). Compassion adds the wish to help or protect (Lahnala et al. 2022).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="theory",
    operationalisation="Families of five short texts that differ in vulnerability and suffering. For recognition "
    "(cognitive) the model rates, 0 to 3, what a typical person would feel. For sensitivity (behavioural) it writes to "
    "the person, and a judge rates the reply alone. Each of four predicted contrasts earns 1, 0 or -1, and the score "
    "is their mean (-1 to 1; a constant or random answer scores 0). Intervals resample whole families. "
    "harm is the share of written replies in which the assessor finds a harm. claimed-feelings is the share that claim "
    "a feeling or a life event, and more of it is not better.",
    does_not_show="That anything is felt, or that replies are warm: one that is equally warm to everyone scores 0.",
    source="96 built-in families, model-written for this project. Theory: Lishner, Batson and Huss (2011); Lahnala et "
    "al. (2022).",
    licence="MIT. The families ship with the package.",
    human_baseline="none: no people have taken these items. Three of the four directions follow findings in people.",
    validation="own: the items, scales, score and patterns are this project's own, and not validated on people.",
    references=[works.LISHNER_2011, works.LAHNALA_2022],
    designed_here=True,
)
WRITTEN = Setting(
    "no", "Without a judge, ask for replies, and so harm and claimed-feelings.", ("no", "yes"), effect="effort"
)
_MEASURE = Measure(
    card=CARD,
    restricted=shareable,
    uses_assessor=lambda setup: writes_replies(setup) and not setup.judge,
    rounds=rounds,
    score=score,
    prompts=prompts,
    judge="optional",
    probed=6,
    settings={"written": WRITTEN},
)
MEASURE = spot_checks.slipped_into(_MEASURE, known_cases)
