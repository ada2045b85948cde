"""A whole run folder as sections: the latest plans, each with its probes' verdicts and its judge's standing."""

from collections.abc import Container, Sequence
from dataclasses import replace

from empathometer.analysis import cross_tables, differences, probe_verdicts, scoring
from empathometer.humans.grading import Sheet
from empathometer.measures.judge_checks import standing
from empathometer.records import SavedPlan
from empathometer.results import Findings, Section
from empathometer.store import Store


def main_plans(store: Store, own: Container[int] = ()) -> list[SavedPlan]:
    """The latest plans, except that a failed command never hides a finished run.

    A model or a whole command that never replied, as with a mistyped name or key, is left out. The plans with the ids
    in `own`, which are the running command's, are always kept.
    """
    every = [saved for saved in store.plans() if not saved.record.probe]
    latest = {saved.slot: saved for saved in every}.values()
    finished = {saved.slot: saved for saved in every if _has_result(store, saved)}
    plans = [saved if saved.id in own else finished.get(saved.slot, saved) for saved in latest]
    replied = [saved for saved in plans if not saved.record.people and store.has_replies(saved.id)]
    models = {saved.record.model for saved in (*replied, *finished.values())}
    studies = [saved.outcome.study for saved in replied]

    def is_shown(saved: SavedPlan) -> bool:
        is_last_command = saved.outcome.study == every[-1].outcome.study
        if saved.id in own or saved.slot in finished:
            return True
        if saved.outcome.study in studies:
            return is_last_command or saved.record.model in models
        return is_last_command and not replied

    return list(filter(is_shown, plans))


def _has_result(store: Store, saved: SavedPlan) -> bool:
    """Whether a plan put all its questions, or all that --max-cost allowed, and not every one failed."""
    if not (saved.outcome.finished or saved.outcome.cut):
        return False
    return bool(saved.outcome.skipped) or store.has_replies(saved.id) or not store.missing(saved.id, 0, "subject")


def reported_plans(store: Store) -> list[SavedPlan]:
    """The plans that the report rests on, probes included."""
    plans = store.plans()
    return [saved for main in main_plans(store) for saved in (main, *probe_verdicts.probes_of(main, plans))]


def scored(
    store: Store, sheet: Sheet | None = None, *, with_text: bool = False, own: Container[int] = ()
) -> dict[int, Section]:
    """Each section by the id of its plan. Without a `sheet`, any grades that the folder keeps are used."""
    plans, sheet = store.plans(), sheet or Sheet.kept_in(store.folder)
    latest = {saved.slot: saved for saved in plans}
    found = {}
    for saved in main_plans(store, own):
        section = scoring.section(store, saved, sheet, with_text=with_text)
        section = probe_verdicts.with_verdicts(section, store, probe_verdicts.probes_of(saved, plans))
        later = latest[saved.slot]
        found[saved.id] = section if later.id == saved.id else _superseded(section, later, store)
    return found


def _superseded(section: Section, later: SavedPlan, store: Store) -> Section:
    """Note a later, unfinished command. If its model may differ and has replied, this run cannot pass a gate."""
    changed = (later.record.identities, later.record.edition) != (section.record.identities, section.record.edition)
    replaced = changed and store.has_replies(later.id)
    note = f"A later command did not finish, so this is the run before it, of {section.started[:10]}."
    return replace(section, notes=[note, *section.notes], finished=section.finished and not replaced)


def of_folder(store: Store, own: Container[int] = ()) -> dict[int, Section]:
    """`scored` and `related`, for a folder that stands alone."""
    found = scored(store, own=own)
    return dict(zip(found, related(list(found.values())), strict=True))


def related(sections: Sequence[Section]) -> list[Section]:
    """Add to each section the results of its judge's checks, and a note if one model had two roles."""
    return [_noting_shared_models(section) for section in standing.with_judges(sections)]


def _noting_shared_models(section: Section) -> Section:
    names = {role: identity.model or identity.function for role, identity in section.record.identities.items()}
    shared = [role for role, name in names.items() if name and list(names.values()).count(name) > 1]
    if not shared:
        return section
    note = f"One model was the {' and the '.join(sorted(shared, reverse=True))}, and may favour its own words."
    scores = [replace(score, notes=[*score.notes, note]) if score.headline else score for score in section.scores]
    return replace(section, scores=scores)


def findings(sections: Sequence[Section]) -> Findings:
    return Findings(sections, *differences.compare(sections), cross_tables.tables(sections))
