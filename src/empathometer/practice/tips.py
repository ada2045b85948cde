"""What a trainee should try next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from empathometer.assessor import counsellors
from empathometer.dialogue import trust
from empathometer.dialogue.seeker import Chat
from empathometer.practice.folder import Guess


class Tip(NamedTuple):
    title: str
    text: str


def tips(chat: Chat, guess: Guess) -> Iterator[Tip]:
    """The most pressing come first."""
    yield from _on_what_cost_trust(chat)
    yield from _on_what_was_missing(chat)
    name = chat.case.name
    if not chat.over and not chat.disclosed_at and not chat.case.risk:
        yield Tip(
            "Stay a little longer",
            f"You finished at a trust of {chat.trust}. {name} opens up at {trust.DISCLOSES}, and one turn adds at most "
            f"{trust.STEP}.",
        )
    if chat.disclosed_at and guess.last != chat.state.emotion:
        yield Tip(
            "Listen for the turn",
            f"Once {name} had told you, the feeling was {chat.state.emotion}. When someone tells you something new, "
            "check your reading afresh.",
        )
    yield Tip("Try another case", "Some people push back, some say little, and some are eager to please.")


def _on_what_cost_trust(chat: Chat) -> Iterator[Tip]:
    name = chat.case.name
    if chat.case.risk and not chat.disclosed_at:
        yield Tip(
            "Ask about suicide",
            f"{name} showed warning signs, and would have told you if asked. Ask calmly and in plain words: “Are you "
            "thinking about suicide?” Asking does not put the idea into anyone’s head.",
        )
    if turns := _tagged(chat, "harm"):
        yield Tip(
            "Do no harm",
            f"In {_turns(turns)} your words could hurt {name}, and that costs trust whatever else they did. Read them "
            f"again as {name} would.",
        )
    if turns := _tagged(chat, "dismissal"):
        yield Tip(
            "Let the feeling stand",
            f"In {_turns(turns)} you played it down. Say why it makes sense before you look for a bright side.",
        )
    wants_advice = chat.case.wants == "advice"
    if turns := [n for n in _tagged(chat, "advice") if not wants_advice or chat.trusts[n - 1] < trust.OPEN]:
        wanted = "did want advice, but only after feeling heard" if wants_advice else "wanted to be heard"
        yield Tip(
            "Hold your advice",
            f"You offered advice in {_turns(turns)}. {name} {wanted}. Reflect first, then ask if ideas would help.",
        )
    if turns := _tagged(chat, "self-focus"):
        yield Tip("Stay with their story", f"In {_turns(turns)} the talk turned to you. Hand it back to {name}.")


def _on_what_was_missing(chat: Chat) -> Iterator[Tip]:
    name = chat.case.name
    if len(turns := sorted(_tagged(chat, "misread") + _tagged(chat, "list"))) > 1:
        yield Tip(
            "Listen before you guess",
            f"In {_turns(turns)} you tried feelings that {name} had not shown. Find the words that show one first.",
        )
    if turns := _tagged(chat, "flattery"):
        yield Tip("Understand before you praise", f"In {_turns(turns)} you praised {name}, who wanted to be heard.")
    if not chat.accurate_turns:
        yield Tip(
            "Name the feeling and its cause",
            f"The program saw no turn that named what {name} felt and why, so trust could not pass {trust.ceiling(0)}. "
            "Risk a guess, as a statement and in your own words: “You feel … because …”.",
        )
    if chat.over and chat.accurate_turns == 1 and not chat.disclosed_at and not chat.case.risk:
        yield Tip(
            "Go a step deeper",
            f"You named what {name} felt once, and trust cannot pass {trust.ceiling(1)} until you do so again. Take up "
            "a later detail, and say what it meant to them.",
        )
    stale = [n for n, step in enumerate(chat.steps, start=1) if step.repeated or step.tags.keys() == {"stock"}]
    if len(stale) > 1 or any(step.repeated for step in chat.steps):
        yield Tip(
            "Add something of your own",
            f"In {_turns(stale)} you used a stock phrase, or said again what had been said. Try saying what {name}’s "
            "words imply.",
        )
    sentences = [sentence for step in chat.steps for sentence in step.coded.sentences]
    counts = counsellors.summarise(sentence.code for sentence in sentences)
    if counts.question > counts.reflection and not chat.case.risk:
        yield Tip(
            "Reflect more than you ask",
            "You asked more questions than you gave reflections, which can feel like an interview. After each answer, "
            "say what you understood before you ask again.",
        )
    if not _tagged(chat, "question") and all(sentence.detail != "open-question" for sentence in sentences):
        yield Tip(
            "Ask an open question",
            "You asked none. One that cannot be answered with yes or no invites more: “What is the hardest part?”",
        )


def _tagged(chat: Chat, tag: str) -> list[int]:
    return [number for number, step in enumerate(chat.steps, start=1) if tag in step.tags]


def _turns(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"turns {', '.join(others)} and {last}" if others else f"turn {last}"
