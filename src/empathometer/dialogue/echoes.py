"""Whether a sentence says anything of its own, or only what has been said or would fit anyone."""

import re
from collections.abc import Iterable
from functools import lru_cache

from empathometer.assessor import sentences
from empathometer.questions.parsing.text import normal

BORROWED = 0.66  # The share of a sentence's words that makes it an echo of a turn.
FEWEST = 2  # Words. One alone may well be shared with a turn.
STEM = 5  # Letters.
# Grammar, and the frames round a reflection: changing only these makes nothing new.
_FILLER = """
a an the this that these those there here it its i me my mine myself you your yours yourself we us our he him his she
her they them their am is are was were be been being do does did have has had will would can could may might must ve ll
re don doesn didn isn aren wasn weren haven hasn hadn won wouldn couldn not and or but so if as of to in on at for with
about from by than then now just really very quite truly such all also too still even well oh yes ok okay right like
sound sounds sounded seem seems seemed hear hearing heard feel feels feeling felt say said saying tell told telling
mention mentioned describe described describing understand understanding understood correctly rightly youre
youve dont thats im ive
"""
# The words of which stock phrases are made.
_STOCK = """
what how why when where who which much many lot lots bit little some any no nothing something anything everything
thing things way ways kind sort part one other more most less big great deal real whole way while long time moment
today lately situation experience problem issue matter matters important impact affect emotion emotional thought think
mind sense sensing know imagine wonder wonder perhaps maybe probably certainly clearly completely totally absolutely
incredibly deeply definitely understandable natural normal valid reasonable human anyone everyone people person
hard difficult tough rough easy simple heavy weigh weighing carry carrying cope coping handle manage struggle
struggling suffer go going gone through get getting got make making take taking come coming want need try trying work
upset upsetting stress stressful overwhelm overwhelming pain painful hurt exhausting draining challenging awful terrible
horrible bad good best better sorry share sharing talk open alone process move forward step given hand plate up out
down over into off should let give because okay answer touch doing
"""
_IGNORED = frozenset(_FILLER.split())


@lru_cache(maxsize=4096)  # Each new sentence is set against every earlier one.
def _words(text: str) -> frozenset[str]:
    unframed = re.sub(r"\bwhat (?:you|i)\b", "", normal(text).casefold())  # "What I hear is ..." asks nothing.
    found = re.findall(r"\w{2,}", unframed)
    return frozenset(re.sub(r"(?<=...)(?:ing|ed|e?s|e)$", "", word)[:STEM] for word in found if word not in _IGNORED)


def own_words(sentence: str) -> int:
    """How many of its words are not those of stock phrases."""
    return len(_words(sentence) - _words(_STOCK))


def is_echo(sentence: str, turns: Iterable[str]) -> bool:
    """Word order, pronouns, endings and frames such as "it sounds like" make no difference."""
    words = _words(sentence)
    return any(
        (len(words) >= FEWEST and len(words & _words(turn)) >= BORROWED * len(words))
        or words in map(_words, sentences(turn))
        for turn in turns
    )


def is_asked_again(question: str, turns: Iterable[str]) -> bool:
    """A new question borrows the words of what it asks about, so only one with no word of its own is old."""
    return any(_words(question) in map(_words, sentences(turn)) for turn in turns)
