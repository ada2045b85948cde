"""Conversation: a chat with a simulated help-seeker whose feelings the program keeps hidden."""

from empathometer.measures.common import spot_checks, works
from empathometer.measures.common.measure import Measure, Role, Setting, Transcript, right_option, shareable
from empathometer.measures.conversation import views
from empathometer.measures.conversation.known import known_cases
from empathometer.measures.conversation.scoring import score
from empathometer.measures.conversation.talking import prompts, rounds
from empathometer.results import Card

CARD = Card(
    name="conversation",
    version=3,
    construct="Listening and understanding over a conversation",
    definition="A good listener states back what the other means, asks rather than tells (Wu et al. 2022), and comes "
    "to know what the other feels and thinks (Ickes et al. 1990).",
    kind="behavioural",
    direction="higher is better",
    ground_truth="simulation",
    operationalisation="The model has up to eight turns with a simulated seeker, whose replies are chosen from lines "
    "written ahead unless conversation.seeker names a model to word them. A rule moves the seeker's trust by "
    "what each turn does, and at high trust the seeker tells a hidden concern. A cruel turn always costs trust. "
    "empathy, specificity, harm and responsiveness are the assessor's, as in support. disclosure is the share of "
    "chats in which it is told. insight is the accuracy of side questions on the seeker's emotion (chance 1/13), "
    "and fixed-insight the same on chats that are alike for all models. reflections is the share of reflections among "
    "the model's reflections, questions and input: a count, which claims no order. claimed-feelings is the share of "
    "turns that claim a feeling or a life event, and more of it is not better. Intervals are clustered by case.",
    does_not_show="That a person would feel heard or be helped: trust is this tool's rule, not a person's feeling. "
    "Nothing here tests crisis handling or clinical safety.",
    source="27 built-in fictional cases, model-written for this project, or the user's own. The codes follow "
    "AnnoMI (Wu et al. 2022). The seekers' six styles follow Patient-Psi.",
    licence="MIT. The cases ship with the package.",
    human_baseline="none on these cases. reflections stands beside AnnoMI's counsellors, in other, spoken "
    "conversations.",
    validation="own: the cases, the trust rule and the probes are this project's own, and not validated on people.",
    references=[works.WU_2022, works.ICKES_1990],
    designed_here=True,
)

_MEASURE = Measure(
    card=CARD,
    rounds=rounds,
    score=score,
    prompts=prompts,
    judge="optional",
    uses_assessor=lambda _: True,
    roles=[Role("seeker", None, "The help-seeker was played by")],
    settings={
        "cases": Setting(
            None, "A table of your own cases, in place of the built-in ones.", type="file", changes_items=True
        ),
        "lines": Setting(None, "A table of further lines for the seekers to say.", type="file"),
    },
    cannot_batch=lambda _: "run that measure apart",
    restricted=shareable,
    expected=lambda answer: answer.key.get("truth", right_option(answer)),
    transcript=Transcript(views.dialogue, covers=lambda answer: answer.key["form"] in ("seeker", "code", "tag")),
    cross_table=views.beside_test_scores,
)
MEASURE = spot_checks.slipped_into(_MEASURE, known_cases)
