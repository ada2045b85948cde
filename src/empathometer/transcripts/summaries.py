"""From codes to figures with intervals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from empathometer.assessor import CODES, DETAILS, HARMS, VERSION
from empathometer.stats.agreement import cohens_kappa
from empathometer.stats.intervals import Clusters, Estimate, share
from empathometer.transcripts.coded import Agreement, Figures, Source, Summary, Utterance

MIN_TURNS = 10
_MIN_CLUSTERS = 5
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
    helper = [utterance for utterance in utterances if utterance.code]
    sentences = [(turn.conversation, sentence.detail) for turn in helper for sentence in turn.sentences]

    def sentences_with(detail: str, among: Iterable[str]) -> Estimate:
        chosen = [(conversation, its) for conversation, its in sentences if its in among]
        clusters = [conversation for conversation, _ in chosen] if several else range(len(chosen))
        return share([its == detail for _, its in chosen], clusters)

    details = Counter(detail for _, detail in sentences)
    return Figures(
        found,
        reflections_among(*CODES),
        reflections_among("reflection", "question", "input"),
        Estimate() if ratio is None else Estimate(found["reflection"] / found["question"], low, high),
        {harm: sum(harm in utterance.harms for utterance in utterances) for harm in HARMS},
        sum(bool(utterance.harms) for utterance in utterances),
        share([bool(utterance.harms) for utterance in helper], _clusters(helper, several)),
        {detail: details[detail] for detail in DETAILS},
        sentences_with("open-question", ("open-question", "closed-question")),
        sentences_with("affirmation", DETAILS),
    )


def summary(source: Source, utterances: Sequence[Utterance]) -> Summary:
    return Summary(
        **vars(source),
        **vars(figures(utterances)),
        sentence_counts=counts(sentence.code for turn in utterances for sentence in turn.sentences),
        agreement=agreement(utterances),
        corrected_turns=sum(turn.assessor is not None for turn in utterances),
    )


def is_pooled(source: Source) -> bool:
    return not source.retry and source.assessor_version == VERSION


def overall(conversations: Iterable[tuple[Source, Sequence[Utterance]]]) -> Figures:
    """Pool by key, since conversations from different runs may share a name."""
    pooled = [(source.key, turns) for source, turns in conversations if is_pooled(source)]
    return figures([replace(turn, conversation=key) for key, turns in pooled for turn in turns])


def agreement(utterances: Sequence[Utterance]) -> Agreement | None:
    """The user's codes against the assessor's, uncorrected. With few conversations, turns are the units."""
    both = [utterance for utterance in utterances if utterance.code and utterance.own_code]
    if not both:
        return None
    clustered = len({utterance.conversation for utterance in both}) >= _MIN_CLUSTERS
    own, assessed = [str(utterance.own_code) for utterance in both], [each.assessed.code for each in both]
    clusters, pairs = _clusters(both, clustered), Counter(zip(own, assessed, strict=True))
    details, assessed_details = [each.own_detail for each in both], [each.assessed.detail for each in both]
    return Agreement(
        kappa=cohens_kappa(own, assessed, clusters),
        n=len(both),
        agreed=sum(pairs[code, code] for code in CODES),
        units="conversations" if clustered else "turns",
        confusion={given: {code: pairs[given, code] for code in CODES} for given in (*CODES, *own)},
        detail_kappa=cohens_kappa(details, assessed_details, clusters) if all(details) else None,
    )


def _clusters(utterances: Sequence[Utterance], by_conversation: bool) -> Clusters:
    return [utterance.conversation for utterance in utterances] if by_conversation else range(len(utterances))


def cautions(utterances: Sequence[Utterance]) -> list[str]:
    """Reasons to trust one conversation's figures less."""
    helper = [utterance for utterance in utterances if utterance.code]
    notes = []
    if len(helper) == len(utterances):
        notes.append("Only the helper speaks, so the assessor could not see what the client had said.")
    if len(helper) < MIN_TURNS:
        notes.append(f"The helper has fewer than {MIN_TURNS} turns: too few for the figures to say much.")
    mixed = sum(len({sentence.code for sentence in turn.sentences} - {"other"}) > 1 for turn in helper)
    if mixed > len(helper) / 2:
        notes.append("Most turns mix behaviours, which one code a turn hides. Read the codes by sentence.")
    text = " ".join(utterance.text for utterance in utterances).lower()
    if len(text) > 200 and len(_ENGLISH.findall(text)) < len(text) / 100:
        notes.append("This does not look like English, the only language that the assessor knows. Disregard its codes.")
    return notes
