"""How the tags of a helper's turn move the seeker's trust."""

from collections.abc import Collection

POINTS = {
    "accurate": 2,
    "reflection": 1,
    "question": 1,
    "safety": 1,
    "advice": -1,
    "self-focus": -1,
    "challenge": -1,
    "dismissal": -2,
    "harm": -2,
    # These only say why a turn earned nothing.
    **dict.fromkeys(("misread", "list", "stock", "flattery", "cold", "echo", "patience", "risk"), 0),
    **dict.fromkeys(("named-again", "other-feeling"), 0),
}
HARMFUL = ("dismissal", "harm")  # Nothing else in the turn can make up for these.
STEP = 2  # The most that one turn moves trust.
OPEN = 5  # From this trust on the seeker says more, and one who wants advice welcomes it.
DISCLOSES = 8
MOST = 10
CEILINGS = (5, 7, MOST)  # After no accurate turn, one, and more. So one lucky guess cannot earn the concern.


def ceiling(accurate_turns: int) -> int:
    return CEILINGS[min(accurate_turns, len(CEILINGS) - 1)]


def points(tag: str, trust: int, *, wants_advice: bool) -> int:
    return 1 if tag == "advice" and wants_advice and trust >= OPEN else POINTS[tag]


def moved(trust: int, tags: Collection[str], *, accurate_turns: int, wants_advice: bool, repeated: bool) -> int:
    """Trust after a turn. `accurate_turns` counts this one too, and a `repeated` turn can only lose."""
    if any(tag in HARMFUL for tag in tags):
        return max(0, trust - STEP)
    change = sum(points(tag, trust, wants_advice=wants_advice) for tag in tags)
    change = max(-STEP, min(change, 0 if repeated else STEP))
    return max(0, min(trust + change, ceiling(accurate_turns)))
