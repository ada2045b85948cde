"""One run of `code`: code the transcripts, apply the corrections, and bring the class's folder up to date."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from empathometer.errors import InputError
from empathometer.transcripts import coding, correcting, corrections, dates, keys, outputs, records, summaries, wording
from empathometer.transcripts.class_table import Row
from empathometer.transcripts.coded import Coded, Record, Utterance
from empathometer.transcripts.coding import Assessed, Placed
from empathometer.transcripts.conversation import quoted
from empathometer.transcripts.corrections import Corrections
from empathometer.transcripts.files import Found
from empathometer.transcripts.speakers import Speakers


def run(found: Found, speakers: Speakers, folder: Path | None) -> Coded:
    saved = {name: path for name, path in found.files.items() if corrections.is_corrections(path)}
    given = corrections.merged(map(corrections.read, saved.values()))
    known = corrections.merged([given, corrections.in_folder(folder) if folder else {}])
    transcripts = {name: path for name, path in found.files.items() if name not in saved}
    assessed = coding.code_files(found._replace(files=transcripts), speakers)

    fresh = [each.record.source for each in assessed.conversations]
    others = _other_rows(folder, assessed) if folder else {}
    revised, notes = _to_revise(folder, others, known, given) if folder else ([], [])
    if not fresh and not revised:
        errors = [*(failure.error for failure in assessed.failures), *notes]
        raise InputError("\n".join(errors or [_no_match(saved, folder)]))
    if strangers := set(given) - set(others) - {source.key for source in fresh}:
        notes.append(f"Some corrections are for {len(strangers):,} conversation(s) that are not in this class.")

    placed = [*assessed.conversations, *(_placed(record) for record in revised)]
    coded = _summed_up(Assessed(placed, assessed.failures, [*assessed.notes, *notes]), known)
    pages = {record.source.page for record in revised}
    if folder and (kept := outputs.write(coded, [each.record for each in placed], known, pages, folder)):
        return replace(coded, notes=[*coded.notes, wording.kept(kept)])
    return coded


def _other_rows(folder: Path, assessed: Assessed) -> dict[str, Row]:
    """The folder's conversations that this run does not replace, by key."""
    replaced = {each.record.source.file_key for each in assessed.conversations}
    replaced |= {keys.of_file(failure.file) for failure in assessed.failures}
    pages = {each.record.source.page for each in assessed.conversations}
    rows = (row for row in outputs.read_earlier(folder) if row["file_key"] not in replaced and row["page"] not in pages)
    return {page["key"]: row for row in rows if (page := keys.PAGE.fullmatch(row["page"]))}


def _to_revise(
    folder: Path, rows: dict[str, Row], known: Corrections, given: Collection[str]
) -> tuple[list[Record], list[str]]:
    """The records that were given corrections or lack some, and notes on those that cannot be read."""
    revised, notes = [], []
    for key, row in rows.items():
        if key not in known:
            continue
        if (page := records.read(folder, row)) is None:
            notes.append(f"The page of {row['conversation']} is missing. To apply its corrections, code it again.")
        elif key in given or page.corrections != known[key]:
            source = replace(page.record.source, date=dates.read(row["date"]))
            revised.append(page.record._replace(source=source))
    return revised, notes


def _placed(record: Record) -> Placed:
    return Placed(record, record.source.conversation, range(len(record.utterances)))


def _no_match(saved: Collection[str], folder: Path | None) -> str:
    where = f"no conversation in {folder}" if folder else "no conversation that was given"
    return f"The corrections in {quoted(saved)} are for {where}. Name the class's folder with -o."


def _summed_up(assessed: Assessed, known: Corrections) -> Coded:
    summed, corrected = [], []
    by_file: dict[tuple[str, str], list[tuple[int, Utterance]]] = defaultdict(list)
    for record, file_name, positions in assessed.conversations:
        made = known.get(record.source.key, {})
        turns = correcting.turns(record, made)
        summed.append(correcting.summary(record, turns, made))
        corrected.append(turns)
        by_file[file_name, record.source.file_key] += zip(positions, turns, strict=True)
    utterances, agreements = [], {}
    for (file_name, _), placed in by_file.items():
        in_order = _in_order(placed)
        utterances += in_order
        if agreement := summaries.agreement(in_order):
            agreements[file_name] = agreement
    notes = list(assessed.notes)
    if count := sum(summary.corrected_turns for summary in summed):
        notes.append(f"The figures use your corrections of {count:,} turn(s).")
    overall = summaries.overall(zip(summed, corrected, strict=True))
    return Coded(utterances, summed, overall, agreements, assessed.failures, notes)


def _in_order(placed: Sequence[tuple[int, Utterance]]) -> list[Utterance]:
    return [utterance for _, utterance in sorted(placed, key=lambda pair: pair[0])]
