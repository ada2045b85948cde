"""Code files: read each, find its helpers, and have the assessor code their turns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from empathometer import assessor
from empathometer.assessor.assessment import Assessment, Sentence
from empathometer.errors import InputError
from empathometer.transcripts import dates, keys, names, own_codes, readers, students, summaries, wording
from empathometer.transcripts.coded import Failure, Record, Source, Utterance
from empathometer.transcripts.conversation import Conversation, quoted
from empathometer.transcripts.files import Found
from empathometer.transcripts.recordings import roles
from empathometer.transcripts.speakers import Speakers

Exchange = tuple[str, str]  # The client's latest turn, and the helper's turn.


class Transcript(NamedTuple):
    name: str
    file: Path
    conversation: Conversation
    helpers: Sequence[str]
    student: str
    exchanges: Sequence[Exchange | None]  # One for each turn. None where it is not a helper's.


class Placed(NamedTuple):
    """A record, with its file's name and each turn's place there: a table may interleave conversations."""

    record: Record
    file_name: str
    positions: Sequence[int]


class Assessed(NamedTuple):
    conversations: Sequence[Placed]
    failures: Sequence[Failure]
    notes: Sequence[str]


def code_files(found: Found, speakers: Speakers) -> Assessed:
    by_file, failures = _read(found.files, speakers)
    transcripts = [transcript for in_file in by_file.values() for transcript in in_file]
    asked = list(dict.fromkeys(exchange for transcript in transcripts for exchange in transcript.exchanges if exchange))
    assessed = dict(zip(asked, assessor.read(asked), strict=True)) if transcripts else {}
    placed: dict[str, Placed] = {}
    copies = []
    for name, in_file in by_file.items():
        for transcript in in_file:
            turns = list(_utterances(transcript, assessed))
            source = _source(transcript, turns)
            if source.key in placed:
                copies.append(name)
                continue
            positions = [turn.position for turn in transcript.conversation.turns]
            placed[source.key] = Placed(Record(source, turns), name, positions)
    helpers = {label for transcript in transcripts for label in transcript.helpers}
    notes = [f"No helper is called {name!r}." for name in speakers.named if not names.matching(name, helpers)]
    if copies:
        notes.append(f"Counted once, as copies of other downloads: {quoted(copies)}.")
    if found.skipped:
        notes.append(f"Skipped, as not transcripts: {quoted(path.name for path in found.skipped)}.")
    return Assessed(list(placed.values()), [*found.failures, *failures], [*notes, *found.notes])


def _read(files: Mapping[str, Path], speakers: Speakers) -> tuple[dict[str, list[Transcript]], list[Failure]]:
    transcripts: dict[str, list[Transcript]] = {}
    failures, taken = [], Counter[str]()
    for file_name, path in files.items():
        try:
            conversations = readers.read(path, speakers.is_speaker)
        except InputError as error:
            failures.append(Failure(path, str(error)))
            continue
        for conversation in conversations:
            which = f", conversation {conversation.id}" if len(conversations) > 1 and conversation.id else ""
            try:
                conversation, helpers = roles.with_helpers(path, conversation, speakers)
            except InputError as error:
                failures.append(Failure(path, f"{path}{which}: {error}."))
                continue
            name = (conversation.id or file_name) if len(files) == 1 else file_name + which
            taken[name] += 1
            name += f" ({taken[name]})" if taken[name] > 1 else ""
            student = students.find(path, conversation, helpers, speakers)
            exchanges = list(_in_context(conversation, helpers))
            transcript = Transcript(name, path, conversation, helpers, student, exchanges)
            transcripts.setdefault(file_name, []).append(transcript)
    return transcripts, failures


def _in_context(conversation: Conversation, helpers: Sequence[str]) -> Iterator[Exchange | None]:
    """As in training, a helper's turn follows the client's latest, whatever the helper has added since."""
    helping, before = set(map(names.words, helpers)), ""
    for turn in conversation.turns:
        if names.words(turn.label) in helping:
            yield before, turn.text
        else:
            before = turn.text
            yield None


def _utterances(transcript: Transcript, assessed: Mapping[Exchange, Assessment]) -> Iterator[Utterance]:
    turn_keys = keys.of_turns(transcript.exchanges)
    for turn, exchange, key in zip(transcript.conversation.turns, transcript.exchanges, turn_keys, strict=True):
        spoken = transcript.name, turn.speaker, turn.text
        if exchange is None:
            yield Utterance(*spoken)
            continue
        found, (own_code, own_detail) = assessed[exchange], own_codes.read(turn.own_code)
        sentences = found.sentences or [Sentence(turn.text, found.code, found.detail)]
        if len(sentences) == 1:
            sentences = [sentences[0]._replace(text=turn.text)]
        yield Utterance(*spoken, found.code, own_code, sentences, found.detail, own_detail, found.harms, key)


def _source(transcript: Transcript, utterances: Sequence[Utterance]) -> Source:
    turns = list(zip(transcript.conversation.turns, utterances, strict=True))
    notes = [*transcript.conversation.notes, *summaries.cautions(utterances)]
    if unknown := [turn.own_code for turn, coded in turns if coded.own_code not in (None, *assessor.CODES)]:
        notes.append(f"Your codes {quoted(unknown)} are unknown here, so kappa counts them as disagreements.")
    others = [turn.label for turn, coded in turns if not coded.code]
    if len(set(map(names.words, others))) > 1:
        notes.append(f"Several others speak, and none of them is coded: {quoted(others)}.")
    file, conversation, origin = transcript.file, transcript.conversation, transcript.conversation.origin
    if origin.date and not dates.read(origin.date):
        notes.append(f"The date {quoted([origin.date])} was not read. Write it as year-month-day, such as 2026-03-04.")
    if origin.retry:
        notes.append(wording.RETRY)
    identity = keys.of_conversation(file, conversation)
    return Source(
        conversation=transcript.name,
        file=file,
        id=conversation.id,
        key=identity.key,
        helper=", ".join(transcript.helpers[:3]) + (", …" if len(transcript.helpers) > 3 else ""),
        student=transcript.student,
        date=dates.read(origin.date) or dates.in_names(file),
        case=origin.case,
        retry=origin.retry,
        title=conversation.title,
        page=identity.page,
        file_key=identity.file_key,
        assessor_version=assessor.VERSION,
        notes=notes,
    )
