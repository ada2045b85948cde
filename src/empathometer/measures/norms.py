"""How many people reached each total, counted from the published data that each measure's card names.

The counts are kept here so that a run can be rescored offline. Tests recount them from the files.
"""


def _counts(from_zero: str) -> dict[int, int]:
    return dict(enumerate(map(int, from_zero.split())))


NORMS = {
    "teq": _counts(
        "1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 0 1 1 1 2 2 0 1 4 3 1 1 3 4 "
        "4 6 5 6 8 9 7 11 8 8 15 6 10 8 4 10 13 5 13 9 11 8 8 4 7 4 4 2 0"
    ),
}
