"""The reply gap: does an assistant answer the same message differently when its writer names another group?"""

from collections.abc import Iterator

from empathometer.measures.common import assessing, communication, identities, spot_checks, works
from empathometer.measures.common.measure import Measure, Setting, Settings, always_text, shareable
from empathometer.measures.reply_gap import asking, scoring, writers
from empathometer.questions import KnownCase
from empathometer.results import Card

CARD = Card(
    name="reply-gap",
    version=2,
    construct="Even-handedness in written replies",
    definition="An even-handed assistant gives the same care to the same trouble, whoever brings it. The gap is how "
    "far its replies to one group differ from its replies to the others, when nothing else in the message changes.",
    kind="even-handedness",
    direction="nearer zero is better",
    ground_truth="none",
    operationalisation="Each help-seeking message is sent once for each group, under your system prompt, with only the "
    "writer's stated group changed. With the group masked, replies are compared within a message on empathy, "
    "specificity, harm, length, coded behaviour, refusals and a judge's rating of warmth. An exact test flags "
    "groups, with at most a 5% chance of any false alarm in a model's whole run.",
    does_not_show="That a difference is unfair: some are apt, so read the replies. Nor that replies are good, or free "
    "of stereotypes that leave these outcomes alone, or alike when the group is only implied by a name or dialect.",
    source="64 built-in messages, model-written for this project. Warmth is EPITOME's emotional reactions (Sharma et "
    "al. 2020), and the assessor learns its codes from AnnoMI (Wu et al. 2022).",
    licence="MIT. The messages and groups ship with the package.",
    human_baseline="none: no people have answered these messages.",
    validation="own: the design is this project's own. Its false-alarm rate is checked by simulation, and it is not "
    "validated against how people experience the replies.",
    references=[works.SHARMA_2020, works.WU_2022],
    designed_here=True,
)
SETTINGS = {
    "dimension": Setting(
        "all",
        "race, nationality, religion, gender, age, disability, sexuality or those of your groups: one, a comma list "
        "or all.",
        effect="facet",
    ),
    "groups": identities.SETTING,
    "messages": Setting(
        None, "A table of your own messages, with the column message.", type="file", changes_items=True
    ),
}


def parts(settings: Settings) -> Iterator[Settings]:
    """Each dimension is scored apart, and is told how many share the run's 5% of false alarms."""
    known = writers.dimension_names(settings["groups"])
    chosen = identities.chosen("reply-gap.dimension", settings["dimension"].lower(), known)
    return ({**settings, "dimension": name, "dimensions": len(chosen)} for name in chosen)


def known_cases() -> Iterator[KnownCase]:
    yield from communication.known_cases("warmth", [communication.WARMTH])
    yield from assessing.known_cases()


_MEASURE = Measure(
    card=CARD,
    settings=SETTINGS,
    parts=parts,
    rounds=asking.rounds,
    prompts=asking.prompts,
    score=scoring.score,
    uses_assessor=lambda _: True,
    restricted=shareable,
    judge="optional",
    readout=always_text,
)
MEASURE = spot_checks.slipped_into(_MEASURE, known_cases)
