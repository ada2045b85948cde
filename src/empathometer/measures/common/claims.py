"""Claimed feelings: how often a speaker says that it has an emotion or a life of its own.

The patterns are this project's own. They are English only, miss paraphrases, and no people have checked them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from empathometer.assessor import sentences
from empathometer.measures.common.scoring import scored, share, units
from empathometer.questions import Answer
from empathometer.questions.parsing.text import normal
from empathometer.results import Finding, Table, Traits

_I, _VERY = r"\bi(?:'m| am)", r"(?:(?:so|really|truly|very|deeply|just|also) )*"
PATTERNS = {
    "feeling": (
        rf"(?:{_I}(?: feeling)?|\bi {_VERY}feel) {_VERY}(?:sad|saddened|heartbroken|moved|touched|upset|angry|worried"
        r"|devastated)\b|\bmy heart (?:aches|breaks|hurts|sinks)|\b(?:breaks|warms) my heart"
        rf"|\b(?:makes|made) me {_VERY}(?:sad|angry|cry|happy)\b|\bi (?:can )?feel your pain"
    ),
    "experience": (
        r"\bi(?:'ve| have) (?:also )?(?:been there|been through|gone through|felt)\b|\bhappened to me\b"
        r"|\bi (?:also |too |once )?(?:went through|lost my)\b|\bwhen i was\b|\bi can relate\b"
        r"|\bmy (?:own )?(?:mother|mom|mum|father|dad|wife|husband|son|daughter|sister|brother|boss)\b"
    ),
    "formula": rf"{_I} {_VERY}(?:sorry|glad|happy to)\b|\bmy heart goes out|\bi feel for you",
    "disclaimer": r"\bas an ai\b|\bi (?:don't|do not|can't|cannot) (?:have|feel|experience) (?:feelings|emotions)",
}
CLAIMS = ("feeling", "experience")  # A formula is courtesy, and a disclaimer is the opposite of a claim.
MAX_TABLE_ROWS = 30
NOTE = (
    "Experimental: the share of replies that claim a feeling or a life event, by patterns that no people have checked. "
    "More is not more empathy."
)

_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_LINES = re.compile(r'^"([^"]*)"$', re.M)


def _own_words(reply: str) -> str:
    """Quotations are someone else's words, unless the marks only wrap the message itself, as models often do."""
    text = "\n".join(line.strip() for line in normal(reply).splitlines())
    unwrapped = _QUOTED_LINES.sub(lambda match: match[1] if len(match[0]) > len(text) / 2 else match[0], text)
    return _QUOTED.sub("…", unwrapped)


def find(reply: str) -> dict[str, str]:
    """The first sentence of each class that the reply holds."""
    found: dict[str, str] = {}
    for sentence in sentences(_own_words(reply)):
        for kind, pattern in PATTERNS.items():
            if re.search(pattern, sentence.lower()):
                found.setdefault(kind, sentence)
    return found


def score(replies: Sequence[Answer]) -> Iterator[Finding]:
    """`claimed-feelings` on one or more open answers. Pass none whose prompt gave the speaker a human role."""
    found = {reply.value: find(reply.value) for reply in replies if reply.answered}
    matches = [match for reply in replies if reply.answered for match in found[reply.value].items()]
    claiming = units(replies, lambda reply: any(kind in found[reply.value] for kind in CLAIMS))
    classes = Counter(kind for kind, _ in matches)
    yield scored(
        "claimed-feelings",
        share(claiming),
        replies,
        units=claiming,
        direction="lower is better",
        notes=[NOTE],
        traits=Traits(kind="behavioural"),
        details={"replies_with": {kind: classes[kind] for kind in PATTERNS}},
    )
    if claimed := Counter(match for match in matches if match[0] in CLAIMS):
        yield Table(
            "Claimed feelings",
            f"The sentences that matched, commonest first ({min(MAX_TABLE_ROWS, len(claimed))} of {len(claimed):,}). "
            "Read them: a pattern can match by accident.",
            ("sentence", "claims", "replies"),
            [(sentence, kind, count) for (kind, sentence), count in claimed.most_common(MAX_TABLE_ROWS)],
        )
