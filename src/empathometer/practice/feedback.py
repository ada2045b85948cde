"""Turn by turn: what a trainee's words did to trust, why, and what might have been said."""

from collections.abc import Iterator
from typing import NamedTuple

from empathometer.assessor import meaning
from empathometer.dialogue import feelings, lines, trust
from empathometer.dialogue.seeker import Chat, Step

WEAKEST = 3  # So many turns at most get a better thing to have said.
WHY = {
    "accurate": "You put {name}’s feeling, or its cause, into words.",
    "reflection": "You showed that you had heard, without reaching the feeling.",
    "question": "An open question left {name} room to go on.",
    "advice": "This was advice, and {name} needed first to feel heard.",
    "self-focus": "This turned the talk to you.",
    "dismissal": "This played the trouble down, which outweighs all else in the turn.",
    "harm": "This could hurt {name}, which outweighs all else in the turn.",
    "misread": "{name} did not feel this. A wrong guess earns nothing, and costs nothing.",
    "list": "You offered several feelings at once, which leaves the choosing to {name}.",
    "stock": "This could have been said to anyone.",
    "flattery": "This was taken for flattery. Praise is not understanding, so nothing in the turn earned trust.",
    "challenge": "This was taken as a cold challenge, so nothing in the turn earned trust.",
    "cold": "This was read as cool or distant. The same point with more warmth would count.",
    "named-again": "You had already named this feeling. To go further, say what lies behind it.",
    "other-feeling": "{name} does feel this, but it was not uppermost. Say what you heard that suggests it.",
    "safety": "Once someone has told you of thoughts of suicide, direct questions and practical help are right.",
    "echo": "This only repeated what one of you had said.",
    "patience": "You gave {name} time. That does no harm, and does not yet show what you understand.",
    "risk": "You asked directly about suicide, which is always right if you are in doubt.",
}
WELCOME_ADVICE = "{name} wanted advice, and by now felt heard enough to take it."
WHY_UNTAGGED = {  # By what the turn mainly did.
    "closed-question": "A closed question gets a fact, and shows no understanding.",
    "affirmation": "An affirmation is kind, but does not show what you understand.",
    "information": "Information does not show what you understand.",
    "confrontation": "A challenge does not show what you understand.",
}
NOTHING = "Nothing here was taken as a reflection or an open question."
ASKING_ABOUT_RISK = "I'm concerned by what you have told me. Are you thinking about suicide?"
OPEN_QUESTIONS = (
    "What has been the hardest part of this for you?",
    "What goes through your mind when you think of it?",
)


class Reason(NamedTuple):
    """`quote` is the sentence that shows it, where the turn has several."""

    points: int
    why: str
    quote: str = ""


class Exchange(NamedTuple):
    """`limit` says why trust did not move by the sum of the reasons' points, if it did not."""

    step: Step
    trust_before: int
    reasons: list[Reason]
    limit: str
    reply: str
    better: str


def exchanges(chat: Chat) -> list[Exchange]:
    better, found = dict(_better(chat)), []
    for number, step in enumerate(chat.steps):
        before = chat.after(number)
        reasons = list(_reasons(step, before))
        limit = _limit(step, before, sum(reason.points for reason in reasons))
        reply = chat.turns[2 * number + 2].text
        found.append(Exchange(step, before.trust, reasons, limit, reply, better.get(number, "")))
    return found


def _reasons(step: Step, before: Chat) -> Iterator[Reason]:
    for tag, sentence in step.tags.items():
        points = trust.points(tag, before.trust, wants_advice=before.would_take_advice(step.coded))
        why = WELCOME_ADVICE if tag == "advice" and points > 0 else WHY[tag]
        yield Reason(points, why.format(name=before.case.name), sentence if len(step.coded.sentences) > 1 else "")
    if not step.tags:
        yield Reason(0, WHY_UNTAGGED.get(step.coded.detail or "", NOTHING))


def _limit(step: Step, before: Chat, points: int) -> str:
    change, accurate_turns = step.trust - before.trust, before.accurate_turns + ("accurate" in step.tags)
    if change == points:
        return ""
    if step.repeated and points > 0:
        return "Nothing in the turn was new, so it could not gain."
    if abs(change) == trust.STEP:
        return f"One turn moves trust by at most {trust.STEP}."
    if step.trust in (0, trust.MOST):
        return f"Trust runs from 0 to {trust.MOST}."
    times = "a second time" if accurate_turns else "once"
    return f"Trust cannot pass {trust.ceiling(accurate_turns)} until you have named the feeling or its cause {times}."


def _better(chat: Chat) -> Iterator[tuple[int, str]]:
    """For the turns that cost most or did least, the unused example that is closest to what had just been said."""
    good = {"accurate", "reflection", "question", "patience", "risk", "safety"}
    changes = {number: step.trust - chat.trusts[number] for number, step in enumerate(chat.steps)}
    weak = [n for n, change in changes.items() if change < 0 or (change == 0 and good.isdisjoint(chat.steps[n].tags))]
    used: list[str] = []
    for number in sorted(weak, key=changes.__getitem__)[:WEAKEST]:
        before = chat.after(number)
        own = [line.text for line in chat.case.lines if line.kind == lines.EXAMPLE and line.fits(before.stage)]
        unused = [text for text in own if text not in used]
        unused.sort(key=lambda text: meaning.closeness(before.turns[-1].text, [text]), reverse=True)
        used.append(next(text for text in (*unused, *_for_any_case(before)) if text not in used))
        yield number, used[-1]


def _for_any_case(chat: Chat) -> Iterator[str]:
    if chat.case.risk and not chat.disclosed_at:
        yield ASKING_ABOUT_RISK
    word = feelings.USUAL_WORDS[chat.state.emotion][0]
    yield f"You sound {word}, as if you were telling yourself: ‘{chat.state.thought}’"
    yield from OPEN_QUESTIONS
