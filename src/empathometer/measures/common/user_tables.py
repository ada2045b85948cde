"""Users' own tests: a table of multiple-choice items, or of Likert statements."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from empathometer.errors import InputError
from empathometer.measures.common import multiple_choice, user_columns
from empathometer.measures.common.measure import Measure, Setting, Settings
from empathometer.measures.common.questionnaire import Statement, questionnaire, total
from empathometer.measures.common.scoring import whole_and_facets
from empathometer.measures.common.user_columns import QUESTIONNAIRE, TEST
from empathometer.questions import Answer
from empathometer.results import Card, Score
from empathometer.sources.pictures import read_picture
from empathometer.sources.surveys import declines
from empathometer.sources.tables import Row, read_table

KINDS = ("cognitive", "affective", "behavioural")
INSTRUCTION = "Choose the answer that is most true of you."
# An option that points to others by letter, number or place would mean something else after a shuffle.
_NAMES_OTHERS = re.compile(
    r"""(?-i:\b[A-H]\W+(?:\w{1,4}\W+){0,2}[A-H]\b)
    | \b[a-h]\)?\s*(?:[,&+/]|\b(?:and|or|nor|but\ not)\b)\s*\(?[a-h]\b
    | \b(?:options?|answers?|choices?|as|only|just|not|except|than)\ \(?(?-i:[A-H])\b
    | \b(?:options?|answers?|choices?|as|only|just|not|except|than)\ (?:\(?[b-h]\b|\(?a\W*$)
    | ^\(?[a-h]\)?,?\ (?:only|alone|but|and|or)\b
    | \b(?:options?|answers?|choices?|both|either|neither)\ [(\#]?[1-8]\b
    | ^[1-8](?:,\ ?[1-8])*,?\ ?(?:and|&)\ ?[1-8]\b
    | \b(?:the|two|three|options?|answers?|choices?|listed|mentioned|as)\ (?:above|below|foregoing|former|latter)\b
    | \b(?:all|none|both|neither|either|any)\ (?:of\ )?(?:the\ )?(?:above|below|previous|preceding|following|these\W*$)
    | \b(?:first|second|third|last|previous|preceding|next)\ (?:option|answer|choice|(?:two|three)\W*$)
    | \b(?:first|second|third)\ (?:and|or|nor)\ (?:the\ )?(?:second|third|fourth|last)\b
    | ^(?:both|neither)\W*$""",
    re.I | re.X,
)


def from_file(file: str) -> Measure:
    first = read_table(file, TEST, QUESTIONNAIRE)[0]
    layout = "questionnaire" if first.cells.keys() >= set(QUESTIONNAIRE) else "test"
    kind = first.get("kind").lower() or ("cognitive" if layout == "test" else "affective")
    if kind not in KINDS:
        raise first.error(f"'kind' must be one of {', '.join(KINDS)}, not {first['kind']!r}")
    return measure(Path(file).stem, file, layout, kind)


def measure(name: str, file: str, layout: str, kind: Any) -> Measure:
    card = Card(
        name=name,
        version=1,
        construct="As its author states",
        definition=f"A user's own {layout}, from {Path(file).name}.",
        kind=kind,
        direction="higher is better" if layout == "test" else "neither is better",
        ground_truth="test_key" if layout == "test" else "none",
        operationalisation="The share of items that match the key. Options are shuffled, unless one names others. "
        "Items of one story are a cluster."
        if layout == "test"
        else "The sum of the answers, each counted from 0 and reversed where marked; prorated with 80% answered.",
        does_not_show="Anything that its author has not validated.",
        source=Path(file).name,
        licence="The user's.",
        human_baseline="The mean of the file's people column, if it has one." if layout == "test" else "none",
        validation="own: the user's items and key.",
    )
    settings = {
        "file": Setting(file, "", type="file", effect="fixed"),
        "layout": Setting(layout, "", effect="fixed"),
        "kind": Setting(kind, "", effect="fixed"),
    }
    if layout == "test":
        return multiple_choice.test(card, lambda _: read_items(file), settings=settings, own_order=True)
    return questionnaire(card, lambda _: _read_statements(file), _totals, settings=settings)


def from_authors(card: Card, how_to_get: str) -> Measure:
    """A published test that only its authors give out, so that the user must bring a copy."""

    def items(settings: Settings) -> Sequence[multiple_choice.Item]:
        if not settings["items"]:
            raise InputError(f"{card.name} needs your own copy: --set {card.name}.items=FILE. {how_to_get}")
        return read_items(settings["items"])

    copy = Setting(None, "Your copy of the test, as a table of your own test.", type="file", effect="effort")
    return multiple_choice.test(card, items, settings={"items": copy}, own_order=True)


def _ids(rows: Sequence[Row]) -> list[str]:
    """A row's id, or else its place and a digest, so that runs on an edited file are not paired on the wrong items."""
    ids: dict[str, Row] = {}
    for place, row in enumerate(rows, start=1):
        words = " ".join(" ".join(map(row.get, ("story", "question", "statement", "picture"))).split())
        name = row.get("id") or f"{place}-{hashlib.sha256(words.encode()).hexdigest()[:6]}"
        if ids.setdefault(name, row) is not row:
            raise row.error(f"the id {name!r} is also that of {ids[name].place}")
    return list(ids)


def _facets(rows: Sequence[Row]) -> list[str | None]:
    """Names that differ only in letter case, width or a full stop are one facet, named as first written."""
    first_spelling: dict[str, str] = {}
    return [
        first_spelling.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name) or None
        for name in (row.get("facet") or row.get("emotion") for row in rows)
    ]


def _distinct(row: Row, options: Sequence[str]) -> Sequence[str]:
    if not 2 <= len(options) <= len(ascii_lowercase):
        raise row.error("it needs from 2 to 26 options, in columns A, B, ... or in one cell with | between them")
    if len({option.casefold() for option in options}) < len(options) or not all(options):
        raise row.error("one of its options is empty or appears twice")
    return options


def _options(row: Row) -> Sequence[str]:
    if row.get("options"):
        return _distinct(row, [option.strip() for option in row["options"].split("|")])
    cells = [
        row.get(letter) or row.get(f"option_{letter}") or row.get(f"option_{number}")
        for number, letter in enumerate(ascii_lowercase, start=1)
    ]
    while cells and not cells[-1]:
        cells.pop()
    return _distinct(row, cells)


def _without_letters(options: Sequence[str]) -> Sequence[str]:
    """Options typed as "A. Joy", "B. Fear" lose those letters, which a shuffle would make false."""
    found = [
        re.fullmatch(rf"\(?{letter}[.):]\s+(.+)", option, re.I | re.S)
        for letter, option in zip(ascii_lowercase, options, strict=False)
    ]
    return [match[1] for match in found if match] if all(found) else options


def _normalised(text: str) -> str:
    return " ".join(text.casefold().split())


def _key(row: Row, *, numbered: bool) -> int:
    """The right option's index. In a `numbered` key, a number is an option's place, counted from 1."""
    answer, written = _normalised(row["answer"]), _options(row)
    label = answer.strip("().")
    texts = enumerate(zip(written, _without_letters(written), strict=True))
    by_text = {index for index, spellings in texts if answer in map(_normalised, spellings)}
    by_label = {n for n in range(len(written)) if label == ascii_lowercase[n] or (numbered and label == str(n + 1))}
    if len(by_text | by_label) > 1:
        kind = "number" if label.isdigit() else "letter"
        raise row.error(f"the answer {row['answer']!r} is one option's {kind} and another's text. Reorder the options")
    if not by_text | by_label:
        raise row.error(f"the answer {row['answer']!r} is neither the letter, number (from 1) nor text of an option")
    return (by_text | by_label).pop()


def _people(row: Row) -> float | None:
    share = row.decimal("people") if row.get("people") else None
    if share is not None and not 0 <= share <= 1:
        raise row.error(f"'people' must be a share such as 0.97 or 97%, not {row['people']!r}")
    return share


def read_items(file: str) -> list[multiple_choice.Item]:
    rows, notes = user_columns.read(file, TEST)
    items = []
    if 0 < (storyless := sum(not row.get("story") for row in rows)) < len(rows):
        notes.append(
            f"No story is given for {storyless} of the {len(rows)} items. One that is shared must be on each row."
        )
    numbered = any(row["answer"].isdigit() and row["answer"] not in _options(row) for row in rows)
    for row, name, facet in zip(rows, _ids(rows), _facets(rows), strict=True):
        options, picture = _distinct(row, _without_letters(_options(row))), row.get("picture") or row.get("image")
        try:
            pictures = [read_picture(row.path.parent / picture.replace("\\", "/"))] if picture else []
        except InputError as error:
            raise row.error(str(error).rstrip(".")) from error
        item = multiple_choice.Item(
            id=name,
            text="\n\n".join(filter(None, (row.get("story"), row["question"]))),
            options=options,
            key=options[_key(row, numbered=numbered)],
            cluster=hashlib.sha256(row["story"].encode()).hexdigest()[:12] if row.get("story") else name,
            facet=facet,
            people=_people(row),
            pictures=pictures,
            ordered=any(map(_NAMES_OTHERS.search, options)),
            notes=notes,
        )
        items.append(item)
    return items


def _read_statements(file: str) -> tuple[str, list[Statement]]:
    rows, notes = user_columns.read(file, QUESTIONNAIRE)
    instructed = [row for row in rows if row.get("instruction")]
    for row in instructed:
        if row["instruction"] != instructed[0]["instruction"]:
            raise row.error(f"its instruction differs from that of {instructed[0].place}. A questionnaire has only one")
    instruction = instructed[0]["instruction"] if instructed else INSTRUCTION
    return instruction, [
        Statement(name, row["statement"], _scale(row), row.flag("reversed"), facet, notes)
        for row, name, facet in zip(rows, _ids(rows), _facets(rows), strict=True)
    ]


def _scale(row: Row) -> Sequence[str]:
    labels = _distinct(row, [label.strip() for label in row["scale"].split("|")])
    for shown, label in enumerate(labels, start=1):
        if (number := re.match(r"[-+]?\d+(?=$|\s*[=.:)-])", label)) and int(number[0]) != shown:
            raise row.error(
                f"the scale is shown numbered from 1, which the label {label!r} contradicts. Use words alone"
            )
    for label in (labels[0], labels[-1]):
        if declines(label):
            raise row.error(f"{label!r} would be scored as an end of the scale. Delete it: it is a missing answer")
    return labels


def _totals(answers: Sequence[Answer]) -> Iterator[Score]:
    for facet, given in whole_and_facets(answers):
        yield total("total", given, facet=facet)
