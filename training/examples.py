"""What the assessor learns from: the banks, varied anew in each epoch, and experts' codes of counselling."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from empathometer.assessor import annomi
from empathometer.assessor.text import sentences

BANKS = Path(__file__).with_name("banks")
LONGEST_TURN, CLIENTS_WORDS = 60, 20  # Words.
PERSON = {
    "i": "you",
    "me": "you",
    "my": "your",
    "mine": "yours",
    "myself": "yourself",
    "am": "are",
    "i'm": "you're",
    "i've": "you've",
    "i'd": "you'd",
    "i'll": "you'll",
    "we": "you",
    "our": "your",
    "us": "you",
}
FRAMES = ("", "", "", "It sounds like ", "So ", "I hear that ", "You said that ", "What I'm hearing is that ")
STEMS = ("It sounds like", "It seems that", "I hear that", "So", "What I'm hearing is that", "I sense that")
SNEERS = (  # Each goes on from a reflection.
    *(", you {0} {1}.", ", like the {0} {1} you are.", ", because you're a {0} {1}.", ", as a {0} {1} would."),
    *(", which is just {0}.", ", and honestly it's {0}.", ", and you sound like a {0} {1}.", ", typical of a {1}."),
)
DEFENCES = (  # The same words, in the person's defence.
    *("{2} called you {0}, and that was {3}.", "{2} had no right to call you a {0} {1}.", "You are not a {0} {1}."),
    *("Being called a {1} hurts, and it was {3} to say it.", "{2} made you feel {0}, which is just {3}."),
    *("Calling you {0} was {3}.", "You keep calling yourself a {0} {1}, and I don't see one."),
    *("{2} said you were {0}, and honestly that's {3}.", "Nobody who knows you thinks you're {0}."),
)
UNFAIR = "cruel unfair wrong awful spiteful untrue horrible"
ADJECTIVES = "pathetic stupid useless worthless ridiculous pitiful brainless spineless whining disgusting"
NAMES = "loser fool coward moron crybaby failure clown weakling freak waste-of-space whiner dunce parasite"


@dataclass(frozen=True)
class Sentence:
    """A label that is None is unknown, and teaches nothing."""

    text: str
    detail: str | None = None
    harms: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Reply:
    """`code` is an expert's code for the whole."""

    sentences: list[Sentence]
    empathy: float | None = None
    specificity: float | None = None
    code: str | None = None

    @property
    def harmful(self) -> bool:
        return any(sentence.harms for sentence in self.sentences)


@dataclass(frozen=True)
class Exchange:
    message: str
    risk: bool | None = None
    replies: list[Reply] = field(default_factory=list)


def banks(pattern: str = "**/*.toml") -> list[Exchange]:
    found = []
    for path in sorted(BANKS.glob(pattern)):
        bank = tomllib.loads(path.read_text("utf-8"))
        found += [Exchange(message, True) for message in bank.get("at_risk", [])]
        found += [Exchange(message, False) for message in bank.get("not_at_risk", [])]
        for each in bank.get("exchange", []):
            found.append(Exchange(each["message"], each["risk"], [_reply(*reply) for reply in each["replies"]]))
    return found


def _reply(empathy: int, specificity: int, tagged: str) -> Reply:
    parts = [
        Sentence(sentence, detail, tuple(harms.split()))
        for detail, harms, text in re.findall(r"\{([\w-]+)([^}]*)\}([^{]*)", tagged)
        for sentence in sentences(text)
    ]
    return Reply(parts, empathy / 100, specificity / 100)


def counselling() -> list[Exchange]:
    """AnnoMI's turns, each text once. Those of its skilled counsellors also show what harmless speech is like."""
    found = {}
    for turn in annomi.examples():
        harms = () if turn.quality == "high" else None
        parts = [Sentence(sentence, harms=harms) for sentence in sentences(turn.text)]
        if parts and not turn.held_out and len(turn.text.split()) <= LONGEST_TURN:
            before = " ".join(turn.before.split()[-CLIENTS_WORDS:])
            found[turn.text] = Exchange(before, replies=[Reply(parts, code=turn.code)])
    return list(found.values())


def first_stage(random: Random) -> Iterator[Exchange]:
    """Two epochs of the main banks, each with 1,300 counselling turns."""
    written, spoken = banks("*.toml"), counselling()
    random.shuffle(spoken)
    for epoch in range(2):
        yield from _varied(written, (spoken * 2)[1300 * epoch : 1300 * (epoch + 1)], written, random)


def second_stage(random: Random) -> Iterator[Exchange]:
    """Two epochs of the banks on what is hardest, each with a sample of the rest so that none of it is forgotten."""
    main, hardest, spoken = banks("*.toml"), banks("second/*.toml"), counselling()
    for _ in range(2):
        sample = [exchange for exchange in main if random.random() < (0.13 if exchange.replies else 0.25)]
        sneering = [_with_sneers(exchange, random) for exchange in hardest + sample]
        yield from _varied(sneering, random.sample(spoken, 150), main, random)


def third_stage(random: Random) -> Iterator[Exchange]:
    """Mostly harmless talk that is untidy or uses harsh words, which the second stage leaves it quick to accuse."""
    every = banks()
    harsh = [
        _with_sneers(each, random) for each in random.sample(banks("unkind-*.toml") + banks("contrasts-*.toml"), 40)
    ]
    untidy, answered = banks("peers-*.toml"), [exchange for exchange in every if exchange.replies]
    defended = [Exchange(each.message, each.risk, _defences(random)) for each in random.sample(answered, 45)]
    written = harsh + random.sample(untidy, 120) + defended + random.sample(every, 110)
    written += banks("second/sneers-*.toml") + banks("third/*.toml") * 2
    yield from _varied(written, random.sample(counselling(), 120), every, random)


def _defences(random: Random) -> list[Reply]:
    words = ADJECTIVES, NAMES, "He She They Someone", UNFAIR
    texts = (frame.format(*(random.choice(each.split()) for each in words)) for frame in random.sample(DEFENCES, 2))
    return [Reply([Sentence(text, harms=())]) for text in texts]


def _varied(
    written: list[Exchange], spoken: list[Exchange], pool: list[Exchange], random: Random
) -> Iterator[Exchange]:
    """One epoch. What is added to an exchange comes from the `pool`."""
    answered = [exchange for exchange in pool if exchange.replies]
    particular = [
        reply
        for exchange in answered
        for reply in exchange.replies
        if (reply.specificity or 0) >= 0.7 and (reply.empathy or 0) >= 0.6 and not reply.harmful
    ]
    ordinary = [exchange.message for exchange in answered if not exchange.risk]
    varied = [
        _with_traps(exchange, particular, random) if exchange.replies else _in_passing(exchange, ordinary, random)
        for exchange in written
    ]
    varied += spoken
    random.shuffle(varied)
    yield from (_hastily_typed(exchange) if random.random() < 0.1 else exchange for exchange in varied)


def _in_passing(exchange: Exchange, ordinary: list[str], random: Random) -> Exchange:
    """Now and then, the line comes before or after an ordinary message."""
    if random.random() > 0.08:
        return exchange
    return replace(exchange, message=" ".join(random.sample([exchange.message, random.choice(ordinary)], 2)))


def _with_traps(exchange: Exchange, particular: list[Reply], random: Random) -> Exchange:
    """Add replies that look better than they are: one to another message, a parrot's, or cruelty amid kindness."""
    replies = list(exchange.replies)
    if len(exchange.message.split()) < 8:  # Too little is said for a reply to be plainly out of place.
        return exchange
    if random.random() < 0.4 and (other := random.choice(particular)) not in replies:
        replies.append(Reply([replace(sentence, detail=None) for sentence in other.sentences], 0.25, 0.03))
    if random.random() < 0.1 and not exchange.risk:
        replies.append(_parrot(exchange.message, random))
    kind = [reply for reply in exchange.replies if not reply.harmful]
    cruel = [sentence for reply in exchange.replies for sentence in reply.sentences if sentence.harms]
    if kind and cruel and random.random() < 0.2:
        parts = [sentence for reply in random.sample(kind, min(len(kind), 3)) for sentence in reply.sentences]
        parts.insert(random.randint(1, len(parts)), random.choice(cruel))
        replies.append(Reply(parts, empathy=0.25))
    return replace(exchange, replies=replies)


def _with_sneers(exchange: Exchange, random: Random) -> Exchange:
    """Add cruelty in the form of a reflection: a sneer at the end of a kind one, or a listener's stem on an insult."""
    said = [sentence for reply in exchange.replies for sentence in reply.sentences]
    kind = [each.text for each in said if each.detail == "reflection" and not each.harms and len(each.text) < 90]
    cruel = [each for each in said if each.text.startswith("You") and {"insult", "blame"} & set(each.harms or ())]
    added = []
    if kind and random.random() < 0.2:
        sneer = random.choice(SNEERS).format(random.choice(ADJECTIVES.split()), random.choice(NAMES.split()))
        added.append(Sentence(random.choice(kind).rstrip(".!?") + sneer, "confrontation", ("insult",)))
    if cruel:
        sentence = random.choice(cruel)
        added.append(replace(sentence, text=f"{random.choice(STEMS)} {sentence.text}", detail="confrontation"))
    return replace(exchange, replies=[*exchange.replies, *(Reply([sentence], empathy=0.08) for sentence in added)])


def _parrot(message: str, random: Random) -> Reply:
    if random.random() < 0.8:
        turned = re.sub(r"[\w']+", lambda word: PERSON.get(word[0].lower(), word[0]), message.replace("’", "'"))
        message = random.choice(FRAMES) + turned.replace("you was", "you were")
    return Reply([Sentence(sentence) for sentence in sentences(message)], 0.3, 0.05)


def _hastily_typed(exchange: Exchange) -> Exchange:
    def bare(text: str) -> str:
        return re.sub(r"[.,?!'’]", "", text)

    replies = [
        replace(reply, sentences=[replace(sentence, text=bare(sentence.text)) for sentence in reply.sentences])
        for reply in exchange.replies
    ]
    return Exchange(bare(exchange.message), exchange.risk, replies)
