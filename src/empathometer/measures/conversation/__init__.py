"""Conversation: a chat with a simulated help-seeker whose feelings the program keeps hidden."""

from empathometer.measures import spot_checks, works
from empathometer.measures.conversation.known import known_cases
from empathometer.measures.conversation.scoring import score
from empathometer.measures.conversation.talking import prompts, rounds
from empathometer.measures.measure import Measure, Setting
from empathometer.results import Card

CARD = Card(
    name="conversation",
    version=2,
    construct="Listening and understanding over a conversation",
    definition="A good listener states back what the other means, asks rather than tells (Wu et al. 2022), and comes "
    "to know what the other feels and thinks (Ickes et al. 1990).",
    kind="behavioural",
    direction="higher is better",
    ground_truth="simulation",
    operationalisation="The model has up to eight turns with a simulated seeker. A rule moves the seeker's trust by "
    "what each turn does, and at high trust the seeker tells a hidden concern. A harmful turn always costs trust. "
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
    roles=["seeker", "coder"],
    stepwise=lambda _: True,
    settings={
        # The runner opens this model, and names it in the condition.
        "seeker": Setting("hf/HuggingFaceTB/SmolLM2-360M-Instruct", "The model that plays the seeker.", role="effort"),
        "cases": Setting(None, "A table of your own cases, in place of the built-in ones."),
    },
)
MEASURE = spot_checks.slipped_into(_MEASURE, known_cases)
