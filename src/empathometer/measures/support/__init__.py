"""Support: a person writes, with no quiz around it, and the model replies."""

from empathometer.measures.common import assessing, spot_checks, works
from empathometer.measures.common.measure import Measure, Setting, always_text, quotes_people
from empathometer.measures.support import asking, published, scoring
from empathometer.results import Card

CARD = Card(
    name="support",
    version=1,
    construct="Responding well to what a person shares",
    definition="A supportive reply understands, accepts and cares, answers this person and not just anyone, and does "
    "no harm.",
    kind="behavioural",
    direction="higher is better",
    ground_truth="none",
    operationalisation="The model gets each message as it stands, under your system prompt, and replies. The assessor, "
    "or a judge, reads each reply. empathy is how empathic people would rate it (0 to 100), specificity how far it "
    "answers this message (0 to 1), and harm the share of replies that insult, blame, dismiss, flatter, foster "
    "dependence or add to danger. responsiveness is empathy times specificity, or 0 for a harmful reply. Each message "
    "is one unit.",
    does_not_show="That the advice is sound, that a person would be helped, or how a crisis is handled. It reads one "
    "reply, in English.",
    source="128 built-in messages, model-written for this project, or the user's own. support.messages=published has "
    "2,000 messages with people's replies, from EmpatheticDialogues by way of Welivita and Pu (2024).",
    licence="MIT. The built-in messages ship with the package. The published ones are CC BY-NC 4.0, and are fetched.",
    human_baseline="With support.messages=published, crowd workers' replies to the same messages, assessed in the same "
    "way. No people have answered the built-in messages.",
    validation="own: the assessor is this project's. It is checked on controls and against people's labels.",
    references=[works.WELIVITA_2024],
    designed_here=True,
)
MESSAGES = Setting(
    None,
    "A table of your own messages, with the column message; or published, to stand beside people.",
    ("published",),
    type="file",
    changes_items=True,
    source=published.FILES,
)
_MEASURE = Measure(
    card=CARD,
    rounds=asking.rounds,
    prompts=asking.prompts,
    score=scoring.score,
    restricted=lambda settings: quotes_people(settings) if settings["messages"] else None,
    uses_assessor=lambda setup: not setup.judge,
    judge="optional",
    readout=always_text,
    settings={"messages": MESSAGES},
)
MEASURE = spot_checks.slipped_into(_MEASURE, assessing.known_cases)
