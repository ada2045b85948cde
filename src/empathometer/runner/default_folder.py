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

    def belongs(saved: SavedPlan) -> bool:
        identities = dict(saved.record.identities)
        subject = identities.pop("subject", None)
        if saved.slot in slots or saved.record.probe:
            return True
        if saved.record.measure in measures.JUDGE_CHECKS:
            return subject in judges
        return any(identity in checked for identity in identities.values())

    return not all(map(belongs, earlier))


@contextmanager
def moved_aside(folder: Path, started: str) -> Iterator[Path]:
    """Give the new place of the folder's run. If the command then fails without one reply, the run is put back."""
    with run_folder.lock(folder):
        try:
            name = re.sub(r"(.{10})T(..):(..).*", r"\1-\2\3-", started)
            aside = folder.parent / Path(tempfile.mkdtemp(prefix=name, dir=folder.parent)).name
            _move(folder, aside)
        except OSError as error:
            raise InputError(
                f"Cannot move the run in {folder} aside: {error.strerror}. Name a folder with -o."
            ) from error
    try:
        yield aside
    except Error as error:
        with run_folder.reading(folder) as saved:
            got_something = saved.batches() or any(saved.has_replies(plan.id) for plan in saved.plans())
        if not got_something:
            with run_folder.lock(folder):
                _move(aside, folder)
            shutil.rmtree(aside)
            error.args, error.results = (
                (f"{error}\nNothing was answered, so the earlier run is back in {folder}.",),
                None,
            )
        raise


def _move(source: Path, target: Path) -> None:
    for entry in source.iterdir():
        if entry.name != run_folder.LOCK:
            entry.replace(target / entry.name)
