"""The terminal's table of conversations, with real counsellors' figures below it."""

from collections.abc import Sequence

from rich.console import Console

from empathometer import assessor
from empathometer.report.terminal import listing, safe, table
from empathometer.transcripts import summaries, wording
from empathometer.transcripts.coded import Coded, Figures

_FIGURES = ("R", "Q", "input", "other", "harmful", "reflection share without other", "R:Q")


def _cells(figures: Figures) -> list[str]:
    counts = [f"{count:,}" for count in (*figures.counts.values(), figures.harmful_turns)]
    return [*counts, wording.estimate(figures.reflection_share_without_other), wording.ratio(figures.ratio)]


def show(coded: Coded, out: Console) -> None:
    footnotes: dict[str, int] = {}

    def marks(notes: Sequence[str]) -> str:
        numbers = sorted(footnotes.setdefault(note, len(footnotes) + 1) for note in notes)
        return f" [{','.join(map(str, numbers))}]" if numbers else ""

    rows = [
        (f"{each.conversation}: {each.student or each.helper}{marks(each.notes)}", *_cells(each))
        for each in coded.summaries
    ]
    if (pooled := sum(map(summaries.is_pooled, coded.summaries))) > 1:
        rows.append((f"All {pooled:,} together", *_cells(coded.overall)))
    summary = table(("conversation: helper", *_FIGURES), rows, figures=_FIGURES)
    summary.add_section()
    for name, group in wording.COUNSELLORS.items():
        summary.add_row(name, *[""] * 5, *map(wording.quartiles, (group.reflection_share_without_other, group.ratio)))
    out.print(summary, "")
    if footnotes:
        out.print(listing((f"[{number}]", note) for note, number in footnotes.items()), "")
    if coded.agreements:
        columns = ("your own codes in", "turns", "agreed", "Cohen's kappa with the assessor")
        kappas = [
            (file, f"{each.n:,}", f"{each.agreed:,}", wording.kappa(each)) for file, each in coded.agreements.items()
        ]
        out.print(table(columns, kappas, figures=columns[1:]), wording.EXPERTS_KAPPA, "", sep="\n")
    out.print(wording.HARMFUL, wording.SHARE, wording.RATIO, wording.INTERVALS, wording.REFERENCE)
    out.print("\n" + assessor.CODING_ACCURACY, wording.SCOPE)
    for note in coded.notes:
        out.print("\n" + safe(note))
