"""The path from files to codes: read each, find its helpers, code their turns, and sum up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from empathometer import assessor
from empathometer.assessor.assessment import Assessment, Sentence
from empathometer.errors import InputError
from empathometer.transcripts import names, own_codes, readers, summaries
from empathometer.transcripts.coded import Coded, Failure, Summary, Utterance
from empathometer.transcripts.conversation import Conversation, quoted
from empathometer.transcripts.files import Found
from empathometer.transcripts.speakers import Speakers

Exchange = tuple[str, str]  # What the client said last, and the helper's turn.


class Talk(NamedTuple):
    """A conversation ready for the assessor. `asked` has a helper's turn with its context, and None for any other."""

    name: str
    file: Path
    conversation: Conversation
    helpers: Sequence[str]
    student: str
    asked: Sequence[Exchange | None]


def code_files(found: Found, speakers: Speakers) -> Coded:
    by_file, failures = _read(found.files, speakers)
    talks = [talk for in_file in by_file.values() for talk in in_file]
    if not talks:
        raise InputError("\n".join(failure.error for failure in failures))
    asked = list(dict.fromkeys(exchange for talk in talks for exchange in talk.asked if exchange))
    assessed = dict(zip(asked, assessor.read(asked), strict=True))
    utterances, summed, agreements = [], [], {}
    for name, in_file in by_file.items():
        placed: list[tuple[int, Utterance]] = []
        for talk in in_file:
            turns = list(_utterances(talk, assessed))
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
            student = speakers.student(path, conversation, helpers)
            talk = Talk(name, path, conversation, helpers, student, list(_in_context(conversation, helpers)))
            talks.setdefault(file_name, []).append(talk)
    return talks, failures


def _in_context(conversation: Conversation, helpers: Sequence[str]) -> Iterator[Exchange | None]:
    """As in training, a helper's turn follows the client's latest, whatever the helper has said since."""
    helping, before = set(map(names.words, helpers)), ""
    for said in conversation.turns:
        if names.words(said.label) in helping:
            yield before, said.text
        else:
            before = said.text
            yield None


def _utterances(talk: Talk, assessed: Mapping[Exchange, Assessment]) -> Iterator[Utterance]:
    for said, exchange in zip(talk.conversation.turns, talk.asked, strict=True):
        if exchange is None:
            yield Utterance(talk.name, said.speaker, said.text)
            continue
        found, (own_code, own_detail) = assessed[exchange], own_codes.read(said.own_code)
        sentences = found.sentences or [Sentence(said.text, found.code, found.detail)]
        if len(sentences) == 1:
            sentences = [sentences[0]._replace(text=said.text)]
        yield Utterance(
            talk.name, said.speaker, said.text, found.code, own_code, sentences, found.detail, own_detail, found.harms
        )


def _summary(talk: Talk, utterances: Sequence[Utterance]) -> Summary:
    turns = list(zip(talk.conversation.turns, talk.asked, strict=True))
    notes = [*talk.conversation.notes, *summaries.cautions(utterances)]
    if unknown := [said.own_code for said, asked in turns if asked and own_codes.is_unknown(said.own_code)]:
        notes.append(f"Your codes {quoted(unknown)} are unknown here, so kappa counts them as disagreements.")
    others = [said.label for said, asked in turns if not asked]
    if len(set(map(names.words, others))) > 1:
        notes.append(f"Several others speak, and none of them is coded: {quoted(others)}.")
    return Summary(
        **vars(summaries.figures(utterances)),
        conversation=talk.name,
        file=talk.file,
        id=talk.conversation.id,
        helper=", ".join(talk.helpers[:3]) + (", …" if len(talk.helpers) > 3 else ""),
        student=talk.student,
        title=talk.conversation.title,
        sentence_counts=summaries.counts(sentence.code for turn in utterances for sentence in turn.sentences),
        agreement=summaries.agreement(utterances),
        notes=notes,
    )
