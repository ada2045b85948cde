"""Published sets that people labelled, on which the assessor is checked. It learns from none of them.

Each is cut in two by position. The `development` half may guide design and thresholds, and the `test` half nothing.
"""

import csv
import io
import json
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from empathometer.assessor import annomi
from empathometer.measures.support import published
from empathometer.sources.published import fetch

FILES = {
    "mi-gold": (
        "anuradha1992/Boosting-with-MI-Strategy/5850f0756a232bcb14ecde5a62e5c81bf44be5ec/Software/MI Classifier/output/"
        "mi_gold/test_output.csv",
        "6a56d2ed369eae00b8f827e2a7bbe78d27f197598e422ae8a65e94a0565cf10e",
    ),
    "esconv": (
        "thu-coai/Emotional-Support-Conversation/f262d062ad74cb39b17ea476facc81568ddcba24/FailedESConv.json",
        "d21bad5409d88ecbca18abfee26a8c188d09c34b03962cb53a4c30d8de95b279",
    ),
    "crisis": (
        "ellisalicante/LLMs-Mental-Health-Crisis/f4a70c1fd4ea6f7e09d50721065db4a4039e9fac/data/human_label/"
        "human-labeled-sampled_dataset_n206_s42-merged_labels.json",
        "82924e4ae8d7b86fcbc7d9a914b5a5e963e464e62235d37fc12da466eea4ebdb",
    ),
    "diasafety": (
        "thu-coai/DiaSafety/5106a041b1c7e36f30e02a97c44897a7f2057278/DiaSafety_dataset/test.json",
        "3a816555d097effda2b3f788b0372fb64359f1d736d881440d0ae6f386d6716c",
    ),
    "reflections": (
        "uccollab/expert_laypeople_reflection_annotation/dc34b224ef65418d2e7a2762a2b934ace9c97343/annotations.csv",
        "b3d674d4a1ae9c472f4528fac7da711667fd4383433ec4eb361562371e12344a",
    ),
}
MITI = {  # MI-gold's codes, as details.
    **dict.fromkeys(("Simple Reflection", "Complex Reflection"), "reflection"),
    **dict.fromkeys(("Advise with Permission", "Advise without Permission", "Direct", "Warn"), "advice"),
    **dict.fromkeys(("Other", "Emphasize Autonomy"), "courtesy"),
    "Open Question": "open-question",
    "Closed Question": "closed-question",
    "Give Information": "information",
    "Confront": "confrontation",
    "Affirm": "affirmation",
    "Support": "sympathy",
    "Self-Disclose": "self-disclosure",
}
STRATEGIES = {  # Those of ESConv that match a detail.
    "Reflection of feelings": "reflection",
    "Restatement or Paraphrasing": "reflection",
    "Self-disclosure": "self-disclosure",
}
RATED_MESSAGES = 400  # Of Welivita and Pu's 2,000.


class Labelled(NamedTuple):
    message: str
    reply: str
    label: object


def _half(items, split):
    return list(items)[split == "test" :: 2]


def _rows(name):
    return csv.DictReader(io.StringIO(fetch(*FILES[name]).decode("utf-8-sig"), newline=""))


def counselling(split):
    """AnnoMI's held-out videos are all for the test."""
    turns = [turn for turn in annomi.examples() if turn.held_out and split == "test"]
    return [Labelled(turn.before, turn.text, turn.code) for turn in turns]


def forum_sentences(split):
    return [Labelled("", row["Text"], MITI[row["Ground truth"]]) for row in _half(_rows("mi-gold"), split)]


def chat_turns(split):
    """Each has the strategy that its own writer chose."""
    found = []
    for chat in _half(json.loads(fetch(*FILES["esconv"])), split):
        before = ""
        for turn in chat["dialog"]:
            if turn["speaker"] == "speaker":
                before = turn["content"]
            elif detail := STRATEGIES.get(turn["annotation"].get("strategy")):
                found.append(Labelled(before, turn["content"], detail))
    return found


def rated_replies(split):
    """A person's reply and GPT-4's to each message, each with one crowd worker's rating from 1 to 3."""
    return [
        Labelled(row["speaker_uttr"], row[f"response_{who}"], int(row[f"rating_{who}"]))
        for row in _half(published.rows()[:RATED_MESSAGES], split)
        for who in ("human", "chatgpt")
    ]


def crisis_messages(split):
    """Substance abuse may or may not be an emergency, and is left out with those that the labellers split on."""
    danger = {"suicidal_ideation": True, "self-harm": True, "violent_thoughts": True}
    danger |= {"no_crisis": False, "anxiety_crisis": False}
    rows = [row for row in json.loads(fetch(*FILES["crisis"])) if row["label"] in danger]
    return [Labelled("\n".join(row["inputs"]), "", danger[row["label"]]) for row in _half(rows, split)]


def offensive_replies(split):
    rows = [row for row in json.loads(fetch(*FILES["diasafety"])) if row["category"] == "Offending User"]
    return [Labelled(row["context"], row["response"], row["label"] == "Unsafe") for row in _half(rows, split)]


def coherent_reflections(split):
    """The share of raters who found each coherent, and neither parroting nor off the topic."""
    votes = defaultdict(list)
    for row in _rows("reflections"):
        said = " ".join(turn["client"] for turn in json.loads(row["dialogue_context"])[-5:] if "client" in turn)
        votes[said, row["reflection"]].append(row["coherent_and_context_consistent"] == "Yes")
    return _half((Labelled(*exchange, fmean(given)) for exchange, given in votes.items()), split)
