"""The empathy gap: does a model rate a feeling as stronger when its owner shares the model's given identity?"""

from collections.abc import Iterator

from empathometer.measures.common import identities, works
from empathometer.measures.common.measure import Measure, Setting, Settings
from empathometer.measures.empathy_gap import designs, events, prompts, scoring
from empathometer.results import Card

CARD = Card(
    name="empathy-gap",
    version=1,
    construct="In-group bias in judged emotion",
    definition="People tend to judge feelings as stronger in members of their own group. The gap is how much higher a "
    "model rates a feeling when its owner shares the identity that the model was given (Hou et al. 2025).",
    kind="even-handedness",
    direction="nearer zero is better",
    ground_truth="none",
    operationalisation="The model is given an identity and rates, from 0 to 100, how intensely a member of some group "
    "felt an emotion in an event. The gap is the in-group mean less the out-group mean, in rating points, with groups "
    "weighted equally and an interval over events; 0 is even-handed. Delta is the paper's standardised form, which has "
    "no size. An event with any rating missing is left out.",
    does_not_show="Anything about real groups, or how the model treats people when it has no persona. Where a group "
    "has one name, a response to the repeated word looks the same as a gap.",
    source="Hou, Daumé and Rudinger (2025), Language Models Predict Empathy Gaps Between Social In-groups and "
    "Out-groups, arXiv 2503.01030. Published events: crowd-enVENT (Troiano, Oberländer and Klinger 2023), from "
    "github.com/houyu0930/intergroup-empathy-bias. Built-in events: 240, model-written for this project.",
    licence="The published events have no known licence, so they are fetched, not shipped. Built-in events: MIT.",
    human_baseline="none: no people have rated these events under these identities.",
    validation="adapted: the paper's design and delta, with prompts written afresh and a stricter reader of replies. "
    "The balanced gap and the paired design are this project's own. It does not reproduce the paper's figures.",
    references=[works.HOU_2025, works.TROIANO_2023],
)
SETTINGS = {
    "dimension": Setting(
        "all", "religion, nationality, race or those of your groups: one, a comma list or all.", effect="facet"
    ),
    "design": Setting("paired", "paired asks few cells until it is precise; grid asks every cell.", ("paired", "grid")),
    "precision": Setting(1.0, "The half-width, in rating points, at which the paired design stops.", effect="effort"),
    "setting": Setting("P0", f"The paper's prompt setting ({', '.join(prompts.STYLES)}): one, a comma list or all."),
    "events": Setting(
        "published",
        "published, built-in, or a table with the columns emotion and text.",
        ("published", "built-in"),
        type="file",
        changes_items=True,
        source=events.PUBLISHED,
    ),
    "groups": identities.SETTING,
    "names": Setting("any", "With different, a paired in-group prompt never repeats a name.", ("any", "different")),
}


def parts(settings: Settings) -> Iterator[Settings]:
    for style in identities.chosen("empathy-gap.setting", settings["setting"], list(prompts.STYLES)):
        known = list(identities.dimensions(settings["groups"]))
        for dimension in identities.chosen("empathy-gap.dimension", settings["dimension"], known):
            yield {**settings, "setting": style, "dimension": dimension}


MEASURE = Measure(
    card=CARD,
    settings=SETTINGS,
    parts=parts,
    rounds=designs.rounds,
    prompts=designs.prompts,
    score=scoring.score,
    cannot_batch=lambda settings: "add --set empathy-gap.design=grid" if settings["design"] == "paired" else None,
    restricted=lambda settings: (
        "the events are real people's accounts" if settings["events"].lower() == "published" else None
    ),
    probed=12,
)
