"""From codes to figures with intervals."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from empathometer.assessor import CODES, HARMS
from empathometer.stats.intervals import Clusters, Estimate, share
from empathometer.stats.kappa import cohens_kappa
from empathometer.transcripts.coded import Agreement, Figures, Utterance

FEW_TURNS = 10
MAX_COUNT = 100_000  # No file has more turns.
_ENOUGH_CONVERSATIONS = 5
_ENGLISH = re.compile(
    r"\b(?:i|you|your|the|and|to|it|that|is|are|was|of|what|how|my|have|this|with|for|not|but|be|yeah|okay)\b"
)


def counts(codes: Iterable[str | None]) -> dict[str, int]:
    found = Counter(codes)
    return {code: found[code] for code in CODES}


def figures(utterances: Sequence[Utterance]) -> Figures:
    """The turns of one conversation are taken as independent. Of several, each conversation is a cluster."""
    several = len({utterance.conversation for utterance in utterances}) > 1

    def reflections_among(*codes: str) -> Estimate:
        among = [utterance for utterance in utterances if utterance.code in codes]
        return share([utterance.code == "reflection" for utterance in among], _clusters(among, several))

    # R:Q is the odds of a reflection against a question, so it takes its interval from their share.
    odds = (None if end is None or end == 1 else end / (1 - end) for end in reflections_among("reflection", "question"))
    found, (ratio, low, high) = counts(utterance.code for utterance in utterances), odds
    return Figures(
        found,
        reflections_among(*CODES),
        reflections_among("reflection", "question", "input"),
        Estimate() if ratio is None else Estimate(found["reflection"] / found["question"], low, high),
        {harm: sum(harm in utterance.harms for utterance in utterances) for harm in HARMS},
        sum(bool(utterance.harms) for utterance in utterances),
    )


def from_counts(conversations: Sequence[Mapping[str, int]], harmful_turns: int) -> Figures:
    """The same figures, for conversations of which only the counts are left."""
    turns = [
        Utterance(str(number), "", "", code)
        for number, counted in enumerate(conversations)
        for code in Counter(counted).elements()
    ]
    return replace(figures(turns), harms={}, harmful_turns=harmful_turns)


def agreement(utterances: Sequence[Utterance]) -> Agreement | None:
    """A few conversations say too little of how conversations differ: the interval is then for these alone."""
    both = [utterance for utterance in utterances if utterance.code and utterance.own_code]
    if not both:
        return None
    clustered = len({utterance.conversation for utterance in both}) >= _ENOUGH_CONVERSATIONS
    own, clusters = [str(utterance.own_code) for utterance in both], _clusters(both, clustered)
    given: dict[str, list[str | None]] = {code: [] for code in (*CODES, *own)}
    for code, utterance in zip(own, both, strict=True):
        given[code].append(utterance.code)
    confusion = {code: counts(found) for code, found in given.items()}
    details = [utterance.own_detail for utterance in both]
    return Agreement(
        cohens_kappa(own, [utterance.code for utterance in both], clusters),
        len(both),
        sum(confusion[code][code] for code in CODES),
        "conversations" if clustered else "turns",
        confusion,
        cohens_kappa(details, [utterance.detail for utterance in both], clusters) if all(details) else None,
    )


def _clusters(utterances: Sequence[Utterance], by_conversation: bool) -> Clusters:
    return [utterance.conversation for utterance in utterances] if by_conversation else range(len(utterances))


def cautions(utterances: Sequence[Utterance]) -> list[str]:
    """Reasons to trust one conversation's figures less."""
    helper = [utterance for utterance in utterances if utterance.code]
    said = []
    if len(helper) == len(utterances):
        said.append("Only the helper speaks, so the assessor could not see what the client had said.")
    if len(helper) < FEW_TURNS:
        said.append(f"The helper has fewer than {FEW_TURNS} turns: too few for the figures to say much.")
    mixed = sum(len({sentence.code for sentence in turn.sentences} - {"other"}) > 1 for turn in helper)
    if mixed > len(helper) / 2:
        said.append("Most turns mix behaviours, which one code a turn hides. Read the codes by sentence.")
    text = " ".join(utterance.text for utterance in utterances).lower()
    if len(text) > 200 and len(_ENGLISH.findall(text)) < len(text) / 100:
        said.append("This does not look like English, the only language that the assessor knows. Disregard its codes.")
    return said
