"""The default run folder holds only the last command's work. An earlier, different run is moved aside."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from empathometer import measures, run_folder
from empathometer.errors import Error, InputError
from empathometer.humans.groups import Group
from empathometer.records import SavedPlan
from empathometer.runner.plan import Plan
from empathometer.study import DEFAULT_FOLDER


def holds_other_work(
    folder: Path, earlier: Sequence[SavedPlan], plans: Sequence[Plan], groups: Sequence[Group]
) -> bool:
    """Whether this is the default folder, and its report would show something that this command does not replace.

    A judge's checks belong with the runs that it judges, whichever came first.
    """
    if folder.resolve() != Path(DEFAULT_FOLDER).resolve():
        return False
    slots = {plan.slot for plan in plans} | {group.slot for group in groups}
    judges = [model.identity for plan in plans for role, model in plan.models.items() if role != "subject"]
    checked = [plan.model.identity for plan in plans if plan.measure.card.name in measures.JUDGE_CHECKS]
    checked_studies = [
        saved.outcome.study
        for saved in earlier
        if any(identity in checked for role, identity in saved.record.identities.items() if role != "subject")
    ]

    def belongs(saved: SavedPlan) -> bool:
        if saved.slot in slots or saved.record.probe:
            return True
        if saved.record.measure in measures.JUDGE_CHECKS:
            return saved.record.subject in judges
        return saved.outcome.study in checked_studies

    return not all(map(belongs, earlier))


def notice(folder: Path, aside: Path, earlier: Sequence[SavedPlan]) -> str:
    moved = f"A different run was in {folder}, and has been moved to {aside}."
    return moved if earlier[-1].outcome.finished else f"{moved} It is unfinished: to resume it, add -o {aside}."


@contextmanager
def moved_aside(folder: Path, started: str) -> Iterator[Path]:
    """Move the folder's run and yield where it went. If the command then fails without a reply, put it back."""
    with run_folder.lock(folder):
        try:
            name = re.sub(r"(.{10})T(..):(..).*", r"\1-\2\3-", started)
            aside = folder.parent / Path(tempfile.mkdtemp(prefix=name, dir=folder.parent)).name
            _move(folder, aside)
        except OSError as error:
            message = f"Cannot move the run in {folder} aside: {error.strerror}. Name a folder with -o."
            raise InputError(message) from error
    try:
        yield aside
    except Error as error:
        if not _has_work(folder):
            with run_folder.lock(folder):
                _move(aside, folder)
            shutil.rmtree(aside)
            error.args = (f"{error}\nNothing was answered, so the earlier run is back in {folder}.",)
            error.results = None
        raise


def _has_work(folder: Path) -> bool:
    if not run_folder.exists(folder):
        return False
    with run_folder.reading(folder) as saved:
        return bool(saved.batches()) or any(saved.has_replies(plan.id) for plan in saved.plans())


def _move(source: Path, target: Path) -> None:
    for entry in source.iterdir():
        if entry.name != run_folder.LOCK:
            entry.replace(target / entry.name)
