"""What survey tools put in their exports beside people's answers."""

import re
from collections.abc import Sequence

from empathometer.sources.tables import column_name

# How survey tools, R, SPSS and Excel write a missing answer. Qualtrics' code is -99. Small negatives may be a scale's.
_EMPTY = re.compile(r"|na|nan|#?null!?|#n/a|<na>|[.–—-]+|missing|skipped|(-9|-?9{2,4}|-(66|77|88|9\d|99\d))(\.0+)?")
_DECLINED = re.compile(
    r"(i )?(would |i'd )?((prefer|rather|choose) not|(do not|don't) (want|wish)|declined?|refused?)"
    r"( to)?( (say|answer|respond|disclose|state))?"
    r"|no (answer|response)|not (answered|applicable)|n/a|(i )?(do not|don't) know"
)
# Qualtrics' statuses of responses that no participant gave, by the codes of its numeric export.
_NOT_PEOPLE = {
    "1": "Survey Preview",
    "2": "Survey Test",
    "8": "Spam",
    "9": "Survey Preview Spam",
    "12": "Imported Spam",
    "17": "Offline Survey Preview",
    "40": "EX Spam",
    "256": "Synthetic",
}
# Columns that repeat a question's text and hold no answer to it: Google's and Microsoft's quizzes, then Qualtrics.
_ABOUT_A_QUESTION = re.compile(
    r"\[(score|feedback)\]$|^(points|feedback)_|_display_order(_|$)|_(text|(first|last)_click|page_submit|click_count)$"
)


def declines(text: str) -> bool:
    """Whether the text is a choice such as "Prefer not to say"."""
    return bool(_DECLINED.fullmatch(" ".join(text.casefold().replace("’", "'").split()).rstrip(".")))


def is_missing(cell: str) -> bool:
    return bool(_EMPTY.fullmatch(cell.casefold())) or declines(cell)


def is_about_a_question(heading: str) -> bool:
    return bool(_ABOUT_A_QUESTION.search(column_name(heading)))


def is_import_row(cells: Sequence[str]) -> bool:
    """Whether this is the third header row of a Qualtrics export, which holds its internal ids."""
    return any(cell.startswith("{") and "ImportId" in cell for cell in cells)


def is_label_row(cells: Sequence[str]) -> bool:
    """Whether the row has a word that Qualtrics or SurveyMonkey writes in its second header row."""
    return bool({"Response Type", "Response ID", "Response"} & set(cells))


def status_of_non_people(headers: Sequence[Sequence[str]], rows: Sequence[Sequence[str]]) -> list[str]:
    """For each row, the status that shows it to be a preview, a test or spam. Empty for a participant."""
    named = [(index, column_name(cell)) for header in headers for index, cell in enumerate(header)]
    columns = {index for index, name in named if name in ("status", "response_type")}
    # In a file that is not from Qualtrics, a status of 1 or 2 means something else.
    qualtrics = any(name in ("response_type", "responseid") for _, name in named) or any(map(is_import_row, headers))
    statuses = {name.casefold(): name for name in (*_NOT_PEOPLE.values(), "Preview Spam", "Offline Preview", "Preview")}
    if qualtrics:
        statuses |= _NOT_PEOPLE
    found = ([statuses.get(cell.casefold()) for index, cell in enumerate(row) if index in columns] for row in rows)
    return [next(filter(None, each), "") for each in found]
