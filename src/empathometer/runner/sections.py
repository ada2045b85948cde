"""A whole run folder as sections: the latest plans, each with its probes' verdicts and its judge's standing."""

import uuid
from collections.abc import Mapping, Sequence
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


def main_plans(store: Store) -> list[SavedPlan]:
    """The latest plans. A model of an earlier command that never replied, as a mistyped one does not, is left out."""
    plans = [saved for saved in scoring.latest(store.plans()) if "probe" not in saved.plan]
    real = {
        saved.plan["model"]
        for saved in plans
        if saved.outcome.get("finished")
        or saved.outcome.get("study") == plans[-1].outcome.get("study")
        or next(store.exchanges(saved.id), None)
    }
    return [saved for saved in plans if saved.plan["model"] in real]


def current(store: Store) -> list[SavedPlan]:
    """The plans that the report rests on, probes included."""
    latest = scoring.latest(store.plans())
    return [saved for main in main_plans(store) for saved in (main, *probing.probes_of(main, latest))]


def scored(store: Store, sheet: Sheet | None = None, *, with_text: bool = False) -> dict[int, Section]:
    """Each section by the id of its plan."""
    latest = scoring.latest(store.plans())
    return {
        saved.id: probing.with_verdicts(
            scoring.section(store, saved, sheet, with_text=with_text),
            store,
            probing.probes_of(saved, latest),
        )
        for saved in main_plans(store)
    }


def of_folder(store: Store) -> dict[int, Section]:
    """`scored` and `related`, for a folder that stands alone."""
    found = scored(store)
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
