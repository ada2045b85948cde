"""What goes on the page, and how much of it: the profile, then a chapter for each measure."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from empathometer.measures.common.scoring import grouped
from empathometer.report import data, figures, respondents, tables, wording
from empathometer.report.naming import Names
from empathometer.results import Card, Comparison, Findings, Score, Section, Table

KINDS = {
    "cognitive": "Understanding feelings",
    "affective": "Reporting feelings of its own",
    "behavioural": "Responding to people",
    "even-handedness": "Treating groups alike",
}


class PageLimits:
    """The most that a page shows of each thing. A page that comes out too large is made again with a smaller share."""

    def __init__(self, share: float = 1) -> None:
        def scaled(most: int, least: int = 1) -> int:
            return max(least, int(most * share))

        self.share = share
        self.measures = scaled(1600)
        self.marks = max(1, int(240 * share**0.5))  # Rows of a panel, and panels of a measure. They shrink last.
        self.runs = scaled(48)  # Of one measure, whose views and items are shown.
        self.rows = scaled(2000, 5)
        self.cells = scaled(4000)  # Of one heat map.
        self.item_scores = scaled(200_000)
        self.prompt_characters = scaled(50_000, 200)
        self.excerpt_bytes = scaled(6_000_000)


@dataclass(frozen=True)
class Chapter:
    card: Card
    sections: Sequence[Section]
    pairs: Sequence[Comparison]

    @property
    def scores(self) -> list[Score]:
        """In the order of a table: each score with its runs together."""
        scores = (score for section in self.sections if not section.skipped for score in section.scores)
        return [score for alike in grouped(scores, wording.title).values() for score in alike]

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


class Contents:
    def __init__(self, findings: Findings, names: Names, limits: PageLimits) -> None:
        self.names, self.limits = names, limits
        sections = grouped(findings.sections, lambda section: section.card.name)
        pairs = grouped(findings.comparisons, lambda pair: pair.measure)
        chapters = [Chapter(own[0].card, own, pairs.get(name, [])) for name, own in sections.items()]
        self.chapters = sorted(chapters, key=lambda each: list(KINDS).index(each.card.kind))[: limits.measures]
        self.measures_left_out = len(chapters) - len(self.chapters)
        models = [model for model in names.models if model not in names.people]
        self._colours = dict(zip(models, cycle(figures.COLOURS)))

    @property
    def headlines(self) -> list[Score]:
        return [score for chapter in self.chapters for score in chapter.headlines]

    @property
    def crowded(self) -> bool:
        return any(len(alike) > self.limits.marks for alike in grouped(self.headlines, wording.title).values())

    def profile(self) -> figures.Figure:
        """A panel for each headline score, with a row for each run."""
        scores = self.headlines
        left = figures.margin(label for score in scores for label in (self.names.run(score), score.traits.people_label))
        groups: dict[str, list[figures.Panel]] = {heading: [] for heading in KINDS.values()}
        for chapter in self.chapters:
            peers = chapter.headlines
            for title, alike in list(grouped(peers, wording.title).items())[: self.limits.marks]:
                first, shown = alike[0], alike[: self.limits.marks]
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
        scores = [score for score in chapter.parts if score.facet]
        found = grouped(scores, lambda score: (score.score, self.names.run(score)))
        left = figures.margin(score.facet or "" for score in scores)
        scales = {name: figures.axis(score, scores) for name, score in {each.score: each for each in scores}.items()}
        panels = []
        for (name, run), alike in list(found.items())[: self.limits.runs]:
            marks = [self._mark(score.facet or "", score) for score in alike[: self.limits.marks]]
            panels.append(figures.panel(f"{chapter.card.name} {name}", run, marks, scales[name], left))
        return figures.Figure({"": panels} if panels else {})

    def _mark(self, label: str, score: Score) -> figures.Mark:
        return figures.Mark(label, score, self._colours.get(score.model, figures.PEOPLE))

    def probes(self, chapter: Chapter) -> tables.DisplayTable:
        found = [(run, score) for run in chapter.sections for score in run.scores if score.traits.is_probe]
        return tables.of_probes([(self.names.section(run), score) for run, score in found], self.limits.rows)

    def item_scores(self, chapter: Chapter) -> str | None:
        """As CSV, unless a part is missing or the whole is too large."""
        sections = [section for section in chapter.sections if section.replies and not section.skipped]
        repeats = [scores for section in sections for scores in section.item_scores.values()]
        if not all(section.item_scores for section in sections):
            return None
        if len(repeats) * len({item for scores in repeats for item in scores}) > self.limits.item_scores:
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
