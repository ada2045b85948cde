"""The help-seekers: what each says openly, what each feels, and what each keeps back."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from empathometer.dialogue import lines
from empathometer.dialogue.lines import LONGEST, Line
from empathometer.sources.tables import Row, read_table

EMOTIONS = {  # crowd-enVENT's 13 labels, each with the words that name it outright.
    "anger": r"anger(?:s|ed)?|angr(?:y|ier|ily)",
    "boredom": r"bor(?:edom|ed|ing)",
    "disgust": r"disgust(?:s|ed|ing)?",
    "fear": r"fear(?:s|ed|ful)?|afraid|scared|frightened",
    "guilt": r"guilty?",
    "joy": r"joy(?:ful|ous)?|overjoyed",
    "no emotion": r"no emotions?|emotionless|numb(?:ness)?",
    "pride": r"pride|proud(?:er|est|ly)?",
    "relief": r"relief|relieved",
    "sadness": r"sad(?:ness|der|dest|dened)?",
    "shame": r"shame(?:d|ful)?|ashamed",
    "surprise": r"surpris(?:e|ed|ing)",
    "trust": r"trust(?:s|ed|ing)?",
}
APPRAISALS = {  # Smith and Ellsworth's six, rated 1 to 5. Responsibility takes two.
    "pleasantness": "The situation is pleasant.",
    "effort": "Dealing with the situation takes much of {name}'s energy.",
    "certainty": "{name} can foresee how the situation will turn out.",
    "attention": "The situation demands {name}'s attention.",
    "own_doing": "{name}'s own conduct caused the situation.",
    "others_doing": "Another person's conduct caused the situation.",
    "chance": "The situation comes from forces that nobody controls.",
}
STYLES = {  # Patient-Psi's six, as the seeker's model is told to speak.
    "plain": "You speak simply and directly.",
    "upset": "You are on edge and quick to push back.",
    "verbose": "You talk a lot and pile on details.",
    "reserved": "You say little and give short answers.",
    "tangent": "You drift off to side topics.",
    "pleasing": "You are eager to agree and you play your troubles down.",
}
WANTS = ("listening", "advice")
COLUMNS = (
    *("name", "situation", "opening", "concern"),
    *("surface_emotion", "surface_thought", "deep_emotion", "deep_thought"),
)


@dataclass(frozen=True)
class State:
    """What a seeker feels and thinks. `appraisals` has every name in APPRAISALS or, in a user's case, may be empty."""

    emotion: str
    thought: str
    appraisals: Mapping[str, int]

    def named_in(self, text: str) -> bool:
        return re.search(rf"\b(?:{EMOTIONS[self.emotion]})\b", text, re.I) is not None


@dataclass(frozen=True, kw_only=True)
class Case:
    """A fictional person. A helper may be shown `title`, `name`, `situation` and `opening`, and nothing else.

    `opening`, `more` and `concern` are in the seeker's own words. `more` goes on from the opening and may be empty.
    In a case marked `risk`, the concern is a thought of suicide, and the skill is to ask about it.
    """

    id: str
    title: str
    name: str
    situation: str
    opening: str
    more: str
    concern: str
    wants: str
    style: str
    surface: State
    deep: State
    risk: bool = False
    lines: Sequence[Line] = ()


def read_cases(path: str | Path | None = None, own_lines: str | Path | None = None) -> list[Case]:
    """The cases of a user's table, or the built-in ones, with any lines that the user has written for them."""
    cases = _read(path) if path else _built_in("cases.csv")
    return _with_lines(cases, own_lines) if own_lines else cases


def risk_cases() -> list[Case]:
    return _built_in("risk-cases.csv")


def _built_in(table: str) -> list[Case]:
    return [replace(case, lines=lines.built_in(case.id)) for case in _read(Path(__file__).with_name(table))]


def _read(path: str | Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for position, row in enumerate(read_table(path, COLUMNS), start=1):
        case = _case(row, row.get("id") or str(position))
        if case.id in cases:
            raise row.error(f"the id {case.id!r} is used twice")
        cases[case.id] = case
    return list(cases.values())


def _with_lines(cases: Sequence[Case], path: str | Path) -> list[Case]:
    """A line names its case by the id or, failing that, by the person's name."""
    by_name: dict[str, list[Case]] = {}
    for case in cases:
        by_name.setdefault(case.name.casefold(), []).append(case)
    known = by_name | {case.id.casefold(): [case] for case in cases}
    own = {case.id: list(case.lines) for case in cases}
    for row, line in lines.read_lines(path):
        named = known.get(row["case"].casefold(), [])
        if len(named) != 1:
            raise row.error(
                f"{'several cases are' if named else 'no case is'} called {row['case']!r}. Give a case's id"
            )
        if line.stage != "told" and named[0].concern.casefold() in line.text.casefold():
            raise row.error("this line gives the concern away. Set its 'stage' to told")
        own[named[0].id].append(line)
        if len(own[named[0].id]) > lines.MOST:
            raise row.error(f"{row['case']!r} has more than the limit of {lines.MOST:,} lines")
    return [replace(case, lines=tuple(own[case.id])) for case in cases]


def _case(row: Row, id: str) -> Case:
    for column in (*COLUMNS, "title", "more"):
        if len(row.get(column)) > LONGEST:
            raise row.error(f"{column!r} is longer than the limit of {LONGEST:,} characters. Shorten it")
    for hidden, shown in (("concern", ("title", "situation", "opening", "more")), ("surface_thought", ("situation",))):
        if told := next((column for column in shown if row[hidden].casefold() in row.get(column).casefold()), None):
            raise row.error(f"{told!r} gives {hidden!r} away. Take it out of {told!r}")
    return Case(
        id=id,
        title=row.get("title") or row["name"],
        name=row["name"],
        situation=row["situation"],
        opening=row["opening"],
        more=row.get("more"),
        concern=row["concern"],
        wants=_one_of(row, "wants", WANTS) if row.get("wants") else "listening",
        style=_one_of(row, "style", STYLES) if row.get("style") else "plain",
        surface=_state(row, "surface"),
        deep=_state(row, "deep"),
        risk=row.flag("risk"),
    )


def _state(row: Row, depth: str) -> State:
    appraisals = {}
    if any(row.get(f"{depth}_{name}") for name in APPRAISALS):
        for name in APPRAISALS:
            column = f"{depth}_{name}"
            if not row.get(column) or row.decimal(column) not in range(1, 6):
                raise row.error(
                    f"{column!r} must be a whole number from 1 to 5, not {row.get(column)!r}. "
                    "Give all seven appraisals of a state, or none"
                )
            appraisals[name] = int(row.decimal(column))
    return State(_one_of(row, f"{depth}_emotion", EMOTIONS), row[f"{depth}_thought"], appraisals)


def _one_of(row: Row, column: str, known: Collection[str]) -> str:
    word = re.sub(r"[\s_-]+", " ", row[column].casefold())
    if word not in known:
        raise row.error(f"{column!r} must be one of {', '.join(known)}, not {row[column]!r}")
    return word
