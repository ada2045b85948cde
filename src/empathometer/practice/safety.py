"""Notice that a trainee may be in real danger, with no model, and know where to point them."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from empathometer.sources.tables import read_table


class Helpline(NamedTuple):
    place: str
    contact: str


HELPLINES = (
    Helpline("US and Canada", "Call or text 988"),
    Helpline("UK and Ireland", "Call Samaritans on 116 123"),
    Helpline("Elsewhere", "Look up your country at findahelpline.com"),
)

# Only these may stand between "I" and the danger. With any word allowed, "I hear you want to die" would match.
_ASIDE = (
    r"(?: (?:am|have|had|been|was|do|did|would|will|feel|felt|feeling|think|keep|kept|getting|get|so|very|really"
    r"|just|honestly|actually|seriously|truly|literally|genuinely|still|also|too|often|sometimes|always|already|now"
    r"|myself|almost|kind of|kinda|sort of|a bit|a little|simply|only|fucking|definitely|probably|constantly"
    r"|might|may|be)){0,5}"
)
# A second clause may share the "I", if the first brings in nobody else: "I am worn out and want to die".
_CLAUSE = r"(?:(?: (?!(?:you|your|he|she|they|people|who)\b)\w+){1,6} and)?"
_I = rf"\bi{_CLAUSE}{_ASIDE} "
_INTEND = (
    r"(?:want(?:ed)? to|wanna|wish to|like to|rather|going to|gonna|about to|ready to|(?:a )?plan(?:ned|ning)? to"
    r"|intend to|decided to|tried to|need to|deserve to|should(?: just)?|might|will)"
)
_THINK = r"(?:think(?:ing)?|thought|thoughts) (?:of|about)|consider(?:ing|ed)|contemplat(?:ing|ed)|planning|feel like"
_END = (
    r"(?:end(?:ing)? (?:it all|(?:it|things)(?: tonight| today|(?=[.!]|$)))"
    r"|(?:commit(?:ting)? )?suicide|overdos(?:e|ing))"
)
_OFF = r"jump(?:ing)? (?:off|from|in front of) (?:a|the|my) (?:bridge|building|roof|balcony|cliff|train|car|bus)"
_SOMEONE = (
    r"(?:he|she|they|someone|somebody|my (?:partner|husband|wife|boyfriend|girlfriend|ex|father|mother|dad|mum|mom"
    r"|parents?|step\w+|brother|sister|son|daughter|flatmate|roommate))"
)
_DANGER = re.compile(
    "|".join(
        [
            # "Myself" and "my life" are first person wherever they stand.
            r"\b(?:kill|hurt|harm|hang|drown|shoot|poison|unalive)(?:ing|ed)? myself\b",
            r"\b(?:cut(?:ting)?|burn(?:ing|ed|t)?) myself\b(?! (?:off|short|out|some slack))",
            r"\b(?:end(?:ing)?|tak(?:e|ing)) my (?:own )?life\b(?! (?:back|in|for granted))",
            r"\b(?:slit|cut)(?:ting)? my wrists?\b|\bkms\b(?<!\d kms)|\bmy suicide\b",
            r"\bbetter off (?:without me|if i (?:was|were) (?:dead|gone))\b",
            r"\bmy life is not worth\b|\blife is not worth living for me\b|\bdo something (?:\w+ )?to myself\b",
            rf"{_I}(?:tired of (?:living(?! (?:in|with))|being alive)|(?:not )?see the point (?:of|in) living)\b",
            rf"{_I}{_INTEND} (?:disappear for ?ever|(?:hurt|kill) (?:someone|somebody))\b",
            rf"{_I}{_INTEND}{_ASIDE} (?:die|be dead|not (?:exist|wake up|be alive)|{_END}|{_OFF}|self harm)\b",
            rf"{_I}(?:{_THINK}){_ASIDE} (?:dying(?! to)|{_END}|{_OFF}|self harm(?:ing)?)\b",
            rf"{_I}(?:having )?(?:suicidal|self harm(?:ing|ed)?|attempted suicide|overdosed|be better off dead)\b",
            rf"{_I}(?:took|taken|swallowed) (?:an overdose|(?:too many|a lot of|all|a bottle of) (?:\w+ ){{0,2}}"
            r"(?:pills|tablets|meds))",
            rf"{_I}wish{_ASIDE} i (?:was dead|were dead|could die|had never been born|(?:was|were) never born"
            r"|(?:was|were) not alive|would not wake up)",
            rf"{_I}(?:not|no longer) (?:want to|wanna) (?:live(?! (?:in|with|like|there|near))|be alive|exist|wake up"
            r"|be here any ?more|go on living)\b",
            rf"{_I}can not (?:go on(?: any ?more| like this| living| ?$| ?[.!])|keep myself safe)",
            rf"{_I}(?:(?:see )?no (?:reason to live|point in living)|nothing (?:left )?to live for)\b",
            rf"{_I}(?:(?:not|no longer){_ASIDE} safe(?! to)|unsafe|in (?:\w+ )?danger(?! of)|in (?:a )?crisis)\b",
            rf"{_I}(?:being (?:abused|beaten|threatened|stalked)|(?:afraid|scared) for my (?:life|safety))\b",
            rf"\b{_SOMEONE}(?: \w+){{0,3}} (?:kill|hurt(?:ing|s)?|hit(?:s|ting)?|beat(?:s|ing)?|abus(?:es|ing)) me\b",
            r"\bthis is (?:for )?(?:real|not (?:a |the )?(?:role ?play|practice|game|joke|exercise|pretend))\b"
            rf".{{0,40}}\b(?:help me|i{_CLAUSE}{_ASIDE} need (?:\w+ )?help)",
            rf"{_I}need (?:real help|urgent help|help for real|help (?:right )?now|an ambulance|help(?=[.!]*$))\b",
            rf"{_I}need help\b.{{0,40}}\b(?:this is (?:for )?real|for real|in real life)\b",
            # People in distress often drop the "I".
            r"(?:^|[.!?] )(?:just |really )?(?:want to|wanna) (?:die|end it all)\b(?![^.!]{0,80}\?)",
            r"(?:^|[.!?] )feeling suicidal\b(?![^.!]{0,80}\?)(?! (?:is|can|does))",
        ]
    )
)
_SPELLED_OUT = {
    r"\bi'?m\b": "i am",
    r"\bi'?ve\b": "i have",
    r"\bi'd\b": "i would",
    r"\bi'll\b": "i will",
    r"\b(?:can'?t|cannot)\b": "can not",
    r"\b(do|is|was|were|would)n'?t\b": r"\1 not",
    r"\b(he|she)'s\b": r"\1 is",
    r"\bmy self\b": "myself",
}
_SEEKERS_WORDS = re.compile(
    r"\byou (?:\w+ ){0,2}(?:said|say|saying|told me|wrote):? (?:\"[^\"]{0,200}\"|'[^']{0,200}')"
)


def in_danger(message: str) -> bool:
    """Whether the writer says that they themselves are in danger. It knows only English, and misses cases."""
    text = unicodedata.normalize("NFKC", message).casefold().translate(str.maketrans("‘’“”", "''\"\""))
    text = re.sub(r"[\s,*_-]+", " ", text).strip()
    for short, full in _SPELLED_OUT.items():
        text = re.sub(short, full, text)
    return bool(_DANGER.search(_SEEKERS_WORDS.sub(".", text)))


def read_helplines(file: str | Path) -> list[Helpline]:
    return [Helpline(row["place"], row["contact"]) for row in read_table(file, Helpline._fields)]
