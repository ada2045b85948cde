"""How many people reached each total, counted from the published data that each measure's card names.

The counts are kept here so that a run can be rescored offline. Tests recount them from the files.
"""

from collections import Counter


def _counts(from_zero: str) -> Counter[int]:
    return Counter({total: int(count) for total, count in enumerate(from_zero.split())})


NORMS = {
    "teq": _counts(
        "1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 0 1 1 1 2 2 0 1 4 3 1 1 3 4 "
        "4 6 5 6 8 9 7 11 8 8 15 6 10 8 4 10 13 5 13 9 11 8 8 4 7 4 4 2 0"
    ),
    "perspective-taking": _counts(
        "1 2 1 1 2 8 10 20 27 41 58 66 106 113 159 175 160 165 169 145 138 115 82 59 65 36 20 19 10"
    ),
    "fantasy": _counts("0 2 2 6 8 6 19 33 56 49 53 68 74 125 121 138 127 122 121 138 143 122 109 97 67 44 46 45 32"),
    "empathic-concern": _counts(
        "4 1 1 3 3 4 6 6 8 23 19 32 35 45 81 92 134 146 181 170 167 141 167 120 125 74 84 46 55"
    ),
    "personal-distress": _counts(
        "18 15 18 21 39 48 41 95 104 126 136 181 189 148 166 135 126 105 81 43 51 31 21 14 6 5 6 0 4"
    ),
    "strange-stories": _counts("1 12 40 100 179 193 167 145 97 51 7"),
}
