"""The folder in which an unfinished run keeps what it needs to go on."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from core.project.project import Project
from core.samples import Sample
from core.system.drafts import lock_of, remove_with_lock
from core.system.errors import UserError
from core.system.files import is_inside, write_atomically
from core.system.validated import Validated
from training.recipes.request import TrainingRequest, digest

NOTE, CHECKPOINT = "run.json", "checkpoint.safetensors"
PATIENCE_S = 2  # with a folder that another process is only cleaning up
KEPT_RUNS = 3  # a checkpoint can take a gigabyte


class _Note(Validated):
    order: TrainingRequest
    samples: tuple[tuple[str, str], ...]  # each one's key and label


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Have a run's folder to ourselves. It is kept unless the block succeeds."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = _lock(folder).acquire(timeout=PATIENCE_S)
    except Timeout:
        raise UserError(f"The same training is already running, in {folder}.") from None
    with lock:
        folder.mkdir(exist_ok=True)
        yield
        remove_with_lock(folder)


def clear_leftovers(project: Project) -> None:
    """Of runs that have stopped, keep only what resuming needs."""
    runs = _runs(project)
    for name in {path.stem for path in runs.glob("*") if not path.is_symlink()}:
        folder = runs / name
        with suppress(OSError), _lock(folder):  # a running one is locked
            if folder.is_symlink():
                continue
            if not (folder / NOTE).exists():
                remove_with_lock(folder)
            for path in folder.glob("*"):
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                elif path.name not in (NOTE, CHECKPOINT):
                    path.unlink()


def run_folder(project: Project, request: TrainingRequest) -> Path:
    return inside(project, _runs(project) / digest(request.model_dump(mode="json")))


def inside(project: Project, folder: Path) -> Path:
    """A project from someone else must not make us write, or delete, elsewhere."""
    if not is_inside(folder, project.folder):
        raise UserError(f"{folder} links to a place outside the project. Delete the link.")
    return folder


def begin(folder: Path, request: TrainingRequest, samples: Sequence[Sample]) -> None:
    """Start afresh, and clear away the oldest runs that were never resumed."""
    shutil.rmtree(folder)
    note = _Note(order=request, samples=tuple((each.key, each.label) for each in samples))
    write_atomically(folder / NOTE, note.model_dump_json().encode())
    for old in _newest_first(folder.parent)[KEPT_RUNS:]:
        with suppress(Timeout), _lock(old):  # a running one is locked
            remove_with_lock(old)


def begun_with(folder: Path, samples: Sequence[Sample]) -> list[Sample] | None:
    """Those of `samples` that the interrupted run in `folder` had; None if there is no run."""
    if not (folder / NOTE).exists():
        return None
    present = {(sample.key, sample.label): sample for sample in samples}
    needed = _read(folder).samples
    if lost := sum(each not in present for each in needed):
        raise UserError(
            f"The run cannot be resumed: {lost:,} of its samples have since been deleted or "
            "renamed. Undo that, or start a new run."
        )
    return [present[each] for each in needed]


def latest_request(project: Project) -> TrainingRequest:
    folders = _newest_first(_runs(project))
    if not folders:
        raise UserError(f"{project.folder} has no interrupted run. Train without --resume.")
    request = _read(folders[0]).order
    if files := request.recipe.weights.files:  # the run may have come with someone else's project
        raise UserError(
            f"The interrupted run reads {' and '.join(files)}, which a project cannot ask for by "
            "itself. Repeat the command that started the run, and add --resume."
        )
    return request


def _read(folder: Path) -> _Note:
    try:
        return _Note.model_validate_json((folder / NOTE).read_bytes())
    except ValidationError as error:
        raise UserError(f"{folder / NOTE} is damaged. Start a new run.") from error


def _runs(project: Project) -> Path:
    return inside(project, project.folder / "cache" / "training")


def _newest_first(runs: Path) -> list[Path]:
    notes = sorted(runs.glob(f"*/{NOTE}"), key=lambda note: note.stat().st_mtime, reverse=True)
    return [note.parent for note in notes]


def _lock(folder: Path) -> FileLock:
    return FileLock(lock_of(folder), timeout=0)
