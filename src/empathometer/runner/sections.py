"""A whole run folder as sections: the latest plans, each with its probes' verdicts and its judge's standing."""

import uuid
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

from empathometer.results import Section
from empathometer.runner import judges, probing, scoring
from empathometer.runner.sheets import Sheet
from empathometer.store import SavedPlan, Store


def note_study(store: Store, plans: Sequence[int], study: Mapping[str, Any]) -> None:
    """Keep the study that these plans came from, and the folder's lineage, by which a copy of it is known."""
    folder = lineage(store) or uuid.uuid4().hex
    for plan in plans:
        store.note_outcome(plan, study=None)  # An outcome is patched, which would mix two studies.
        store.note_outcome(plan, study=study, lineage=folder)


def lineage(store: Store) -> str | None:
    return next((plan.outcome["lineage"] for plan in store.plans() if "lineage" in plan.outcome), None)


def main_plans(store: Store, own: Container[int] = ()) -> list[SavedPlan]:
    """The latest plans, except that a failed command never hides a finished run. A command always sees its `own`.

    A model or a whole command that never replied, as with a mistyped name or key, is left out.
    """
    every = [saved for saved in store.plans() if "probe" not in saved.plan]
    finished = {saved.slot: saved for saved in every if _has_result(store, saved)}
    plans = [saved if saved.id in own else finished.get(saved.slot, saved) for saved in scoring.latest(every)]
    replied = [saved for saved in plans if "people" not in saved.plan and store.has_replies(saved.id)]
    models = {saved.plan["model"] for saved in (*replied, *finished.values())}
    studies = [saved.outcome.get("study") for saved in replied]

    def is_real(saved: SavedPlan) -> bool:
        study = saved.outcome.get("study")
        is_last = study == every[-1].outcome.get("study")
        if saved.id in own or saved.slot in finished:
            return True
        return (is_last or saved.plan["model"] in models) if study in studies else is_last and not replied

    return list(filter(is_real, plans))


def _has_result(store: Store, saved: SavedPlan) -> bool:
    """Whether a plan put all its questions, or all that --max-cost allowed, and not every one failed."""
    if not (saved.outcome.get("finished") or saved.outcome.get("cut")):
        return False
    return (
        bool(saved.outcome.get("skipped")) or store.has_replies(saved.id) or not store.missing(saved.id, 0, "subject")
    )


def current(store: Store) -> list[SavedPlan]:
    """The plans that the report rests on, probes included."""
    plans = store.plans()
    return [saved for main in main_plans(store) for saved in (main, *probing.probes_of(main, plans))]


def scored(
    store: Store, sheet: Sheet | None = None, *, with_text: bool = False, own: Container[int] = ()
) -> dict[int, Section]:
    """Each section by the id of its plan."""
    plans = store.plans()
    latest = {saved.slot: saved for saved in plans}
    found = {}
    for saved in main_plans(store, own):
        section = scoring.section(store, saved, sheet, with_text=with_text)
        section = probing.with_verdicts(section, store, probing.probes_of(saved, plans))
        later = latest[saved.slot]
        found[saved.id] = section if later.id == saved.id else _before(section, later, store)
    return found


def _before(section: Section, later: SavedPlan, store: Store) -> Section:
    """Once what may be another model has answered under the same label, this run must not pass a gate for it."""
    changed = later.plan["identities"] != section.record["identities"] or later.edition != section.record.get(
        "edition", 0
    )
    replaced = changed and store.has_replies(later.id)
    note = f"A later command did not finish, so this is the run before it, of {section.record['started'][:10]}."
    return replace(section, notes=[note, *section.notes], finished=section.finished and not replaced)


def of_folder(store: Store, own: Container[int] = ()) -> dict[int, Section]:
    """`scored` and `related`, for a folder that stands alone."""
    found = scored(store, Sheet.kept_in(store.folder), own=own)
    return dict(zip(found, related(list(found.values())), strict=True))


def related(sections: Sequence[Section]) -> list[Section]:
    return [_with_roles(section) for section in judges.with_judges(sections)]


def _with_roles(section: Section) -> Section:
    who = {role: each.get("model") or each.get("callable") for role, each in section.record["identities"].items()}
    shared = [role for role, name in who.items() if name and list(who.values()).count(name) > 1]
    if not shared:
        return section
    note = f"One model was the {' and the '.join(sorted(shared, reverse=True))}, and may favour its own words."
    scores = [replace(score, notes=[*score.notes, note]) if score.headline else score for score in section.scores]
    return replace(section, scores=scores)
