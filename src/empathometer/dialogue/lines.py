"""The lines that a seeker can say, written ahead. Those in banks/ are model-written: common.csv suits any case."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from empathometer.sources.tables import Row, read_table

FOLDER = Path(__file__).with_name("banks")
ANSWER = "answer"  # To a question particular to the case.
EXAMPLE = "example"  # A helper's line, shown afterwards as a better thing to have said.
REACTIONS = {  # Each follows "The helper has just ...".
    "understood": "put your feeling or its cause into words, accurately",
    "heard": "said back what you told them, or given you time",
    "misread": "named a feeling that you do not have",
    "advised": "given you advice",
    "flattered": "flattered you",
    "affirmed": "given you modest praise that you have earned",
    "hurt": "insulted or blamed you, or brushed you off",
    "comforted": "offered a stock phrase that would fit anyone",
    "sidetracked": "talked about themselves",
    "informed": "given you information or an opinion",
    "repeated": "only repeated what one of you had said",
    "unknown": "asked something to which you have no answer",
    "greeted": "greeted or thanked you",
    "goodbye": "said goodbye",
}
STAGES = {  # When a line may be said: at low or high trust before the concern is told, or after it.
    "": ("guarded", "open", "told"),
    "untold": ("guarded", "open"),
    "guarded": ("guarded",),
    "open": ("open",),
    "told": ("told",),
}
LONGEST = 2000  # Characters in a cell.
MOST = 1000  # Lines of one case.


class Line(NamedTuple):
    """`kind` is a common question, a reaction, ANSWER or EXAMPLE. `cues` are further questions that it answers."""

    text: str
    kind: str = ANSWER
    stage: str = ""
    cues: Sequence[str] = ()

    @property
    def is_answer(self) -> bool:
        return self.kind == ANSWER or self.kind in common_questions()

    def fits(self, stage: str) -> bool:
        return stage in STAGES[self.stage]


@cache
def common_questions() -> Mapping[str, Sequence[str]]:
    """What helpers ask everyone, each in several wordings."""
    return tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))


@cache
def built_in(name: str) -> tuple[Line, ...]:
    return tuple(line for _, line in read_lines(FOLDER / f"{name}.csv"))


def read_lines(path: str | Path) -> Iterator[tuple[Row, Line]]:
    for row in read_table(path, ("case", "line")):
        if max(len(row["line"]), len(row.get("cues"))) > LONGEST:
            raise row.error(f"a cell is longer than the limit of {LONGEST:,} characters. Shorten it")
        kind = re.sub(r"[\s_]+", "-", row.get("kind").casefold()) or ANSWER
        if kind not in (kinds := [ANSWER, EXAMPLE, *REACTIONS, *common_questions()]):
            raise row.error(f"'kind' must be empty or one of {', '.join(kinds)}, not {row['kind']!r}")
        stage = row.get("stage").casefold()
        if stage not in STAGES:
            raise row.error(f"'stage' must be empty or one of {', '.join(filter(None, STAGES))}, not {row['stage']!r}")
        cues = tuple(cue.strip() for cue in re.split(r"[|\n]|(?<=\?)", row.get("cues")) if cue.strip())
        yield row, Line(row["line"], kind, stage, cues)
