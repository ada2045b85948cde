"""What goes on the page, and how much of it: the profile, then a chapter for each measure."""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from empathometer.report import data, figures, respondents, tables, wording
from empathometer.report.naming import Names
from empathometer.results import Card, Comparison, Findings, Score, Section, Table

KINDS = {
    "cognitive": "Understanding feelings",
    "affective": "Reporting feelings of its own",
    "behavioural": "Responding to people",
    "even-handedness": "Treating groups alike",
}


@dataclass(frozen=True)
class PageLimits:
    """The most that a page shows of each thing. A page that comes out too large is made again with a smaller share."""

    share: float = 1

    def _of(self, most: int, least: int = 1) -> int:
        return max(least, int(most * self.share))

    @property
    def measures(self) -> int:
        return self._of(1600)

    @property
    def marks(self) -> int:
        """Rows of a panel, and a measure's panels in the profile. They shrink last."""
        return max(1, int(240 * self.share**0.5))

    @property
    def runs(self) -> int:
        """Runs of one measure whose views and items are shown."""
        return self._of(48)

    @property
    def rows(self) -> int:
        return self._of(2000, 5)

    @property
    def cells(self) -> int:
        """Of one heat map."""
        return self._of(4000)

    @property
    def item_scores(self) -> int:
        return self._of(200_000)

    @property
    def prompt_letters(self) -> int:
        return self._of(50_000, 200)

    @property
    def excerpt_bytes(self) -> int:
        return self._of(6_000_000)


@dataclass(frozen=True)
class Chapter:
    card: Card
    sections: Sequence[Section]
    pairs: Sequence[Comparison]

    @property
    def scores(self) -> list[Score]:
        """In the order of a table: each score with its runs together."""
        return [score for alike in by_name(_scores(self.sections)).values() for score in alike]

    @property
    def headlines(self) -> list[Score]:
        return [score for score in self.scores if score.headline]

    @property
    def evidence(self) -> list[tuple[Section, Table]]:
        """For each flag of each run, the first table that explains it."""
        found: dict[tuple[int, str], tuple[Section, Table]] = {}
        for section in self.sections:
            for view in section.views:
                if isinstance(view, Table) and view.explains:
                    found.setdefault((id(section), view.explains), (section, view))
        return list(found.values())

    @property
    def parts(self) -> list[Score]:
        return [score for score in self.scores if not score.headline and not score.traits.is_probe]


def _scores(sections: Iterable[Section]) -> list[Score]:
    return [score for section in sections if not section.skipped for score in section.scores]


def by_name(scores: Iterable[Score]) -> dict[str, list[Score]]:
    found = defaultdict(list)
    for score in scores:
        found[wording.title(score)].append(score)
    return found


class Contents:
    def __init__(self, findings: Findings, names: Names, room: PageLimits) -> None:
        self.names, self.room = names, room
        sections, pairs = defaultdict(list), defaultdict(list)
        for section in findings.sections:
            sections[section.card.name].append(section)
        for pair in findings.comparisons:
            pairs[pair.measure].append(pair)
        chapters = [Chapter(own[0].card, own, pairs[name]) for name, own in sections.items()]
        self.chapters = sorted(chapters, key=lambda each: list(KINDS).index(each.card.kind))[: room.measures]
        self.measures_left_out = len(chapters) - len(self.chapters)
        models = [model for model in names.models if model not in names.people]
        self._colours = dict(zip(models, cycle(figures.COLOURS)))

    @property
    def headlines(self) -> list[Score]:
        return [score for chapter in self.chapters for score in chapter.headlines]

    @property
    def crowded(self) -> bool:
        return any(len(alike) > self.room.marks for alike in by_name(self.headlines).values())

    def profile(self) -> figures.Figure:
        """A panel for each headline score, with a row for each run."""
        scores = self.headlines
        left = figures.margin(label for score in scores for label in (self.names.run(score), score.traits.people_label))
        groups: dict[str, list[figures.Panel]] = {heading: [] for heading in KINDS.values()}
        for chapter in self.chapters:
            peers = chapter.headlines
            for title, alike in list(by_name(peers).items())[: self.room.marks]:
                first, shown = alike[0], alike[: self.room.marks]
                marks = [self._mark(self.names.run(score), score) for score in shown] + _people(shown)
                subtitle: str = first.direction or chapter.card.direction
                if not any(mark.colour == figures.PEOPLE for mark in marks):
                    subtitle += "; no figure for people"
                elif first.traits.people_had_other_task:
                    subtitle += "; people had another task"
                panel = figures.panel(title, subtitle, marks, figures.axis(first, peers), left)
                groups[KINDS[first.traits.kind or chapter.card.kind]].append(panel)
        return figures.Figure({heading: panels for heading, panels in groups.items() if panels})

    def facets(self, chapter: Chapter) -> figures.Figure:
        """A panel for each score and run, with a row for each facet."""
        scores, found = [score for score in chapter.parts if score.facet], defaultdict(list)
        for score in scores:
            found[score.score, self.names.run(score)].append(score)
        left = figures.margin(score.facet or "" for score in scores)
        scales = {name: figures.axis(score, scores) for name, score in {each.score: each for each in scores}.items()}
        panels = []
        for (name, run), alike in list(found.items())[: self.room.runs]:
            marks = [self._mark(score.facet or "", score) for score in alike[: self.room.marks]]
            panels.append(figures.panel(f"{chapter.card.name} {name}", run, marks, scales[name], left))
        return figures.Figure({"": panels} if panels else {})

    def _mark(self, label: str, score: Score) -> figures.Mark:
        return figures.Mark(label, score, self._colours.get(score.model, figures.PEOPLE))

    def probes(self, chapter: Chapter) -> tables.Sheet:
        found = [(run, score) for run in chapter.sections for score in run.scores if score.traits.is_probe]
        return tables.of_probes([(self.names.section(run), score) for run, score in found], self.room.rows)

    def item_scores(self, chapter: Chapter) -> str | None:
        """As CSV, unless a part is missing or the whole is too large."""
        sections = [section for section in chapter.sections if section.replies and not section.skipped]
        sittings = [scores for section in sections for scores in section.item_scores.values()]
        if not all(section.item_scores for section in sections):
            return None
        if len(sittings) * len({item for scores in sittings for item in scores}) > self.room.item_scores:
            return None
        file = io.StringIO()
        data.write_csv(respondents.rows(sections), file)
        return file.getvalue()


def _people(scores: Sequence[Score]) -> list[figures.Mark]:
    """People's figure is on the items that each run answered. Where those differ, the row shows the fullest set."""
    known = [score for score in scores if score.people is not None]
    if not known:
        return []
    score = max(known, key=lambda each: each.n)
    people = replace(score, value=score.people, low=score.people_low, high=score.people_high, flags=())
    return [figures.Mark(score.traits.people_label, people, figures.PEOPLE)]
