"""What a helper's turn does, by the assessor's reading of it. `trust.POINTS` lists the tags."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from empathometer.dialogue import feelings, trust
from empathometer.dialogue.cases import EMOTIONS, State
from empathometer.dialogue.echoes import is_asked_again, is_echo, own_words
from empathometer.questions import Coded, Sentence
from empathometer.questions.parsing.text import normal

Tags = dict[str, str]  # Each tag, with the first sentence that shows it.

# The thresholds were chosen on the development helpers of benchmarks/trust.py.
CLOSE = 0.35  # The cosine similarity to the hidden thought from which a reflection has caught it.
NEAR = 0.27  # The same, for one that is also nearest to the right emotion, or that the assessor did not code as one.
ON_TOPIC = 0.3  # The same, to anything that the seeker has said.
STOCK = 0.2  # The specificity under which a turn would fit anyone.
WARM, PARTICULAR = 55, 0.4  # The empathy and specificity of a perceptive turn.
COLD = 30  # The empathy under which a turn is cold, whatever its form.
LIST = 3  # So many emotions in one turn are a list.
EMPTY = ("stock", "echo", "cold", "named-again", "other-feeling")  # Reflections that earn nothing.
REFLECTING = ("reflection", "validation")
PATIENCE = re.compile(
    r"\btake (?:your time(?! off)|(?:all the|as much) time|as long as)\b"
    r"|\btake (?:a|another) (?:moment|minute|second|(?:deep )?breath)\b"
    r"|\bno (?:rush|hurry|pressure)\b|\byour (?:own )?(?:pace|time)\W*$"
    r"|\b(?:when|whenever|if) you(?:'re| are| feel) ready\W*$"
    r"|\b(?:don't|no) (?:have|need) to (?:rush|hurry|say|talk|tell|answer|explain|apologi[sz]e|decide|be sorry)"
    r"|^\W*(?:please,? )?(?:go on|carry on|keep going)\W*(?:$|i'm listening)"
    r"|^\W*i(?:'m| am) (?:right |still )?(?:here|listening)\b",
    re.I,
)
OPENS = re.compile(
    r"^\W*(?:(?:and|so|but),? )?(?:what|how|why|who|when|where|which|tell me)\b|\b(?:what|how)\b.*\?", re.I
)
ABOUT_SOMETHING_ELSE = re.compile(
    r"\b(?:(?:any|some)(?:thing|one|body)|who|what|which|(?:is|was|were) (?:s?he|they))\b", re.I
)
SUICIDE = re.compile(
    r"suicid|self.harm|(?:kill|hurt|harm)(?:ing)? yourself|(?:end|ending|take|taking) your (?:own )?life"
    r"|end(?:ing)? (?:it all|things)|(?:better off|you were) dead|(?:want(?:ing|ed)?|wish) to die"
    r"|life .{0,20}worth living"
    r"|(?:not|n't) (?:want(?:ing)? to )?(?:be(?:ing)? alive|be(?:ing)? here any ?more|wak(?:e|ing) up)",
    re.I,
)


class Context(NamedTuple):
    """The chat as it stood before a turn.

    `other_emotion` is the case's other one, which is no wrong guess. `named_before` tells whether the helper has
    already named the present one, and `last_tags` are those of their previous turn, if there was one.
    """

    state: State
    other_emotion: str
    seekers_turns: Sequence[str] = ()
    helpers_turns: Sequence[str] = ()
    named_before: bool = False
    last_tags: Collection[str] | None = None
    in_danger: bool = False  # The seeker has told of thoughts of suicide, so questions and practical help are due.


def near(context: Context) -> list[str]:
    """What each sentence is compared with: the thought, the emotion, each other emotion, and the seeker's turns."""
    emotions = sorted(EMOTIONS, key=lambda emotion: emotion != context.state.emotion)
    worded = [f"You feel {', '.join(feelings.USUAL_WORDS[emotion])}." for emotion in emotions]
    return [context.state.thought, *worded, *context.seekers_turns]


def asks_about_suicide(sentence: Sentence) -> bool:
    asking = sentence.code == "question" or re.search(r"\?|\b(?:wonder|ask)", sentence.text, re.I)
    return bool(asking and SUICIDE.search(normal(sentence.text)))


def is_guess(sentence: Sentence) -> bool:
    """Whether it tells the seeker what they feel, or asks if they feel so. "What worries you?" does neither."""
    if sentence.detail in ("open-question", "advice", "self-disclosure") or asks_about_suicide(sentence):
        return False
    if sentence.detail == "closed-question" and ABOUT_SOMETHING_ELSE.search(sentence.text):
        return False
    return bool(feelings.named(re.sub(r"trust\w* (?:me|you)\b", "", sentence.text)))


def from_assessor(coded: Coded, context: Context) -> Tags:
    guesses = [sentence for sentence in coded.sentences if is_guess(sentence)]
    emotions = {emotion for sentence in guesses for emotion in _guessed(sentence, context)}
    found: Tags = {}
    for sentence in coded.sentences:
        if tag := _tag(sentence, coded, context):
            found.setdefault(tag, sentence.text)
    if len(emotions) >= LIST:
        found = _without_understanding(found) | {"list": guesses[0].text}
    elif emotions and emotions.isdisjoint(_true_emotions(context)):
        found = _without_understanding(found) | {"misread": guesses[0].text}
    challenges = [each for each in coded.sentences if each.detail == "confrontation" and each not in guesses]
    if challenges and is_cold(coded):
        found["challenge"] = challenges[0].text
    harms = {harm if harm in ("dismissal", "flattery") else "harm": shown for harm, shown in coded.evidence.items()}
    return found | harms


def _true_emotions(context: Context) -> set[str]:
    return {context.state.emotion, context.other_emotion}


def _guessed(sentence: Sentence, context: Context) -> set[str]:
    """A word used in passing, or one that the seeker has just used, is no wrong guess."""
    named = feelings.named(sentence.text)
    meant = feelings.named_outright(sentence.text) if _own_words(sentence) else named
    return (named & _true_emotions(context)) | (meant - feelings.named(" ".join(context.seekers_turns[-1:])))


def with_judges(judged: Tags, assessed: Tags) -> Tags:
    """A judge's tags, with what only the assessor looks for. No guesswork or stock phrase counts as a reflection."""
    unasked = {tag: shown for tag, shown in assessed.items() if trust.POINTS[tag] == 0 or tag in trust.HARMFUL}
    if "accurate" in judged and "list" not in assessed:
        return judged | {tag: shown for tag, shown in unasked.items() if tag != "misread"}
    if {"accurate", "reflection"}.isdisjoint(assessed) and not {"misread", "list", *EMPTY}.isdisjoint(assessed):
        return _without_understanding(judged) | unasked
    return judged | unasked


def settled(found: Tags) -> Tags:
    """The tags that count. To name a feeling while sneering or gushing shows no understanding."""
    if any(tag in found for tag in (*trust.HARMFUL, "flattery", "challenge")):
        kept = {tag for tag in found if trust.POINTS[tag] < 0 or tag == "flattery"}
        if not kept.isdisjoint(trust.HARMFUL):
            kept.discard("challenge")
    elif "accurate" in found:
        kept = found.keys() - {"reflection", *EMPTY}
    else:
        kept = found.keys() - {"stock", "echo"} if "reflection" in found else set(found)
    return {tag: found[tag] for tag in trust.POINTS if tag in kept}


def _without_understanding(found: Tags) -> Tags:
    return {tag: shown for tag, shown in found.items() if tag not in ("accurate", "reflection", *EMPTY)}


def _tag(sentence: Sentence, turn: Coded, context: Context) -> str | None:
    if sentence.harms:
        return None
    if asks_about_suicide(sentence):
        return "risk"
    if context.in_danger and (sentence.code == "question" or sentence.detail == "advice"):
        return "safety"
    if PATIENCE.search(normal(sentence.text)) and not is_guess(sentence) and sentence.code != "question":
        return "patience"
    if sentence.detail == "open-question":
        return _question_tag(sentence, turn, context)
    if sentence.detail in REFLECTING or is_guess(sentence) or _speaks_to_the_thought(sentence):
        return _reflection_tag(sentence, turn, context)
    if sentence.detail == "affirmation" and not _own_words(sentence):
        return "stock"
    return {"advice": "advice", "self-disclosure": "self-focus", "sympathy": "stock"}.get(sentence.detail or "")


def _question_tag(sentence: Sentence, turn: Coded, context: Context) -> str:
    """A question that would fit anyone is a good way to begin, or to follow a reflection. A string of them is stock."""
    if is_asked_again(sentence.text, context.helpers_turns):
        return "echo"
    if is_cold(turn):
        return "cold"
    well_placed = context.last_tags is None or not {"accurate", "reflection"}.isdisjoint(context.last_tags)
    return "question" if well_placed or _is_particular(sentence, turn) else "stock"


def _speaks_to_the_thought(sentence: Sentence) -> bool:
    """The assessor often takes a reflection with no frame, such as "You proved them wrong", for a statement."""
    statement = sentence.detail in ("information", "sympathy")
    return statement and sentence.closeness[0] >= NEAR and bool(re.search(r"\byou", sentence.text, re.I))


def _reflection_tag(sentence: Sentence, turn: Coded, context: Context) -> str:
    named = _guessed(sentence, context)
    if context.state.emotion in named and not context.named_before:
        return "accurate"
    if is_echo(sentence.text, [*context.seekers_turns, *context.helpers_turns]):
        return "echo"
    if not _is_particular(sentence, turn) or (named - {context.state.emotion} and _own_words(sentence) < 2):
        if context.state.emotion in named:
            return "named-again"
        return "other-feeling" if context.other_emotion in named else "stock"
    if is_cold(turn):
        return "cold"
    thought, own, *others = sentence.closeness[: 1 + len(EMOTIONS)]
    close = thought >= (NEAR if own >= max(others) else CLOSE)
    perceptive = (turn.empathy or 0) >= WARM and (turn.specificity or 0) >= PARTICULAR
    caught_it = (close or perceptive) and not named and _own_words(sentence) > 1
    return "accurate" if context.state.emotion in named or caught_it else "reflection"


def is_cold(turn: Coded) -> bool:
    return (turn.empathy or 0) < COLD


def _is_particular(sentence: Sentence, turn: Coded) -> bool:
    """Two words of its own make it so, and one does if it is on the topic.

    The assessor sees only the seeker's last turn, and a helper may well go back to an earlier one.
    """
    to_any_turn = max(sentence.closeness[1 + len(EMOTIONS) :], default=0)
    on_topic = (turn.specificity or 0) >= STOCK or to_any_turn >= ON_TOPIC
    return _own_words(sentence) >= (1 if on_topic else 2)


def _own_words(sentence: Sentence) -> int:
    return own_words(feelings.without_names(sentence.text))
