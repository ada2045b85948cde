"""The path from files to codes: read each, find its helpers, code their turns, and sum up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from empathometer import coder
from empathometer.errors import InputError
from empathometer.transcripts import names, own_codes, readers, summaries
from empathometer.transcripts.coded import Coded, Failure, Sentence, Summary, Utterance
from empathometer.transcripts.conversation import Conversation, quoted
from empathometer.transcripts.files import Found
from empathometer.transcripts.speakers import Speakers

BATCH = 256


class Talk(NamedTuple):
    """A conversation ready for the coder. `asked` has a helper's turn with its context, and None for any other."""

    name: str
    file: Path
    conversation: Conversation
    helpers: Sequence[str]
    asked: Sequence[coder.Turn | None]


def code_files(found: Found, speakers: Speakers) -> Coded:
    by_file, failures = _read(found.files, speakers)
    talks = [talk for in_file in by_file.values() for talk in in_file]
    if not talks:
        raise InputError("\n".join(failure.error for failure in failures))
    codes = _code([turn for talk in talks for turn in talk.asked if turn])
    utterances, summed, agreements = [], [], {}
    for name, in_file in by_file.items():
        placed: list[tuple[int, Utterance]] = []
        for talk in in_file:
            turns = list(_utterances(talk, codes))
            summed.append(_summary(talk, turns))
            placed += zip((said.position for said in talk.conversation.turns), turns, strict=True)
        in_order = [utterance for _, utterance in sorted(placed, key=lambda pair: pair[0])]
        utterances += in_order
        if agreement := summaries.agreement(in_order):
            agreements[name] = agreement
    helpers = {label for talk in talks for label in talk.helpers}
    notes = [f"No helper is called {name!r}." for name in speakers.named if not names.matching(name, helpers)]
    if found.passed_over:
        notes.append(f"Passed over, as not transcripts: {quoted(path.name for path in found.passed_over)}.")
    return Coded(utterances, summed, summaries.figures(utterances), agreements, failures, notes)


def _read(files: Mapping[str, Path], speakers: Speakers) -> tuple[dict[str, list[Talk]], list[Failure]]:
    talks: dict[str, list[Talk]] = {}
    failures, taken = [], Counter[str]()
    for file_name, path in files.items():
        try:
            conversations = readers.read(path, speakers.knows)
        except InputError as error:
            failures.append(Failure(path, str(error)))
            continue
        for conversation in conversations:
            which = f", conversation {conversation.id}" if len(conversations) > 1 and conversation.id else ""
            try:
                helpers = speakers.helpers(path, conversation)
            except InputError as error:
                failures.append(Failure(path, f"{path}{which}: {error}."))
                continue
            name = (conversation.id or file_name) if len(files) == 1 else file_name + which
            taken[name] += 1
            name += f" ({taken[name]})" if taken[name] > 1 else ""
            talk = Talk(name, path, conversation, helpers, list(_in_context(conversation, helpers)))
            talks.setdefault(file_name, []).append(talk)
    return talks, failures


def _in_context(conversation: Conversation, helpers: Sequence[str]) -> Iterator[coder.Turn | None]:
    """As in training, a helper's turn follows the client's latest, whatever the helper has said since."""
    helping, before = set(map(names.words, helpers)), ""
    for said in conversation.turns:
        if names.words(said.label) in helping:
            yield coder.Turn(said.text, before)
        else:
            before = said.text
            yield None


def _sentences(turn: coder.Turn) -> list[coder.Turn]:
    """A turn of one sentence is its own sentence, so that the two cannot be coded differently."""
    texts = coder.sentences(turn.text)
    return [turn._replace(text=text) for text in texts] if len(texts) > 1 else [turn]


def _code(turns: Sequence[coder.Turn]) -> dict[coder.Turn, str]:
    asked = list(dict.fromkeys(part for turn in turns for part in (turn, *_sentences(turn))))
    loaded, console = coder.load(), Console(stderr=True)
    quiet = len(asked) <= BATCH or not console.is_terminal
    starts = track(range(0, len(asked), BATCH), "Coding", console=console, transient=True, disable=quiet)
    return dict(
        zip(asked, (code for start in starts for code in loaded.code(asked[start : start + BATCH])), strict=True)
    )


def _utterances(talk: Talk, codes: Mapping[coder.Turn, str]) -> Iterator[Utterance]:
    for said, turn in zip(talk.conversation.turns, talk.asked, strict=True):
        if turn is None:
            yield Utterance(talk.name, said.speaker, said.text)
        else:
            sentences = [Sentence(part.text, codes[part]) for part in _sentences(turn)]
            yield Utterance(talk.name, said.speaker, said.text, codes[turn], own_codes.read(said.own_code), sentences)


def _summary(talk: Talk, utterances: Sequence[Utterance]) -> Summary:
    turns = list(zip(talk.conversation.turns, talk.asked, strict=True))
    notes = [*talk.conversation.notes, *summaries.cautions(utterances)]
    if unknown := [said.own_code for said, asked in turns if asked and own_codes.is_unknown(said.own_code)]:
        notes.append(f"Your codes {quoted(unknown)} are not among {', '.join(coder.CODES)}, so kappa leaves them out.")
    others = [said.label for said, asked in turns if not asked]
    if len(set(map(names.words, others))) > 1:
        notes.append(f"Several others speak, and none of them is coded: {quoted(others)}.")
    return Summary(
        **vars(summaries.figures(utterances)),
        conversation=talk.name,
        file=talk.file,
        id=talk.conversation.id,
        helper=", ".join(talk.helpers[:3]) + ", …" * (len(talk.helpers) > 3),
        sentence_counts=summaries.counts(sentence.code for turn in utterances for sentence in turn.sentences),
        agreement=summaries.agreement(utterances),
        notes=notes,
    )
