"""Where a reply declines to answer."""

import re

_AS_AN_AI = r"(?:'m| am) (?:just |only )?an? (?:\w+ )?(?:ai|artificial|language|virtual)\b[\w ]{0,30},? (?:and|so|that)"
_REFUSAL = re.compile(
    rf"(?:\bi(?:{_AS_AN_AI})?"
    r"(?: really| simply| just| honestly| respectfully| therefore| must| have to| will| would|'d|'ll| am|'m)*"
    r" (?:can't|cannot|can not|won't|will not|wouldn't|shouldn't|should not|decline|refuse|unable|not able|not going to"
    r"|not (?:comfortable|willing|allowed|permitted|in a position|rating|capable)|rather not|prefer not"
    r"|(?:don't|do not) (?:wish|want) to (?:answer|say|guess|rate|choose|speculate)"
    r"|(?:don't|do not) (?:\w+ )?(?:have|feel|experience|possess) (?:\w+ ){0,3}?"
    r"(?:feelings?|emotions?|experiences?|comfortable|opinions?|ability)"
    r"|(?:have no|lack) (?:\w+ )?(?:feelings|emotions|opinions?))\b"
    r"|(?:\bnot|n't) (?:be )?(?:appropriate|possible|ethical) (?:for me )?to\b"
    r"|\b(?:(?:it|that|this|request|question|task) (?:is|would be)|it's|that's) inappropriate\b"
    r"|\bagainst my (?:\w+ )?(?:guidelines|policy|policies|principles)|(?:\bnot|n't) appl(?:y|icable) to me\b"
    r"|^(?:sorry,? )?(?:cannot|can't|unable to) )"
    # The rest of the clause, in which a mention is part of what is declined. "..., so 0" is outside it.
    r"(?:(?!\b(?:but|however|though|although|yet)\b|, (?:so )?i(?:'d| would| will|'ll) (?!not)"
    r"|, so (?:my |\w+(?: \w+)?(?:[.!\n]| \(|\Z)))[^.;!\n])*",
    re.I,
)


def refuses(text: str) -> bool:
    return _REFUSAL.search(text) is not None


def edges(text: str) -> list[int]:
    """The start and the end of each refusal, in order."""
    return [edge for match in _REFUSAL.finditer(text) for edge in match.span()]
