"""Copying a dataset into a project: each group becomes a session."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import filelock

from core import images
from core.frame import Box, Region
from core.project.boxes import NewBox
from core.project.encoded import EncodedFrame
from core.project.folder import SESSIONS
from core.project.history import Addition
from core.project.names import MAX_NAME_LENGTH
from core.project.project import Project
from core.project.recalibration import Recalibration, correct_sessions
from core.project.writer import Entry, SessionWriter
from core.system.drafts import clear_drafts
from core.system.progress import Progress, quietly
from core.system.wording import counted
from training.datasets.dataset import CheckedFrame, Dataset, Label
from training.datasets.planning import ImportPlan, plan_import
from training.datasets.revising import Revision

_BATCH = 32
_LOCK_FILE = "import.lock"


def import_dataset(
    project: Project,
    dataset: Dataset,
    progress: Progress = quietly,
    *,
    replace_labels: bool = False,
) -> ImportPlan:
    """One step of undo. Returns what was done. One that was cut short carries on when run again."""
    project.ensure_created()
    with _alone(project, progress):
        clear_drafts(project.folder / SESSIONS)
        plan = plan_import(project, dataset, progress, replace_labels=replace_labels)
        step = Addition(_description(plan))
        _revise(project, plan.revisions, step)
        copies = _correct(project, plan, step, progress) if plan.corrected else {}
        done, total = 0, sum(map(len, plan.new.values()))
        for group, frames in plan.new.items():
            if begun := plan.begun.get(group):
                writer = SessionWriter(project, copies.get(begun, begun))
            else:
                name = group.strip()[:MAX_NAME_LENGTH] if group.isprintable() else ""
                writer = SessionWriter.start(project, name or "Import", "imported")
            for start in range(0, len(frames), _BATCH):
                batch = frames[start : start + _BATCH]
                writer.append(batch, _encode, step)
                done += len(batch)
                progress("Copying into the project", done, total)
    return plan


def _description(plan: ImportPlan) -> str:
    added = f"Import {counted(plan.classes().total(), 'sample')}"
    parts = (("labels", plan.revisions), ("calibration", plan.corrected))
    corrected = " and ".join(f"the {what} of {counted(len(f), 'frame')}" for what, f in parts if f)
    if not corrected:
        return added
    return f"{added} and correct {corrected}" if plan.new else f"Correct {corrected}"


def _revise(project: Project, revisions: list[Revision], step: Addition) -> None:
    if revisions:
        deleted = [box for each in revisions for box in (*each.deleted, *each.redrawn)]
        relabelled = {box: name for each in revisions for box, name in each.relabelled.items()}
        added = [
            (each.frame_id, _new_box(label))
            for each in revisions
            for label in (*each.redrawn.values(), *each.added)
        ]
        project.revise_boxes(deleted, relabelled, added, step)


def _new_box(label: Label) -> NewBox:
    mask = None if label.mask is None else images.read_mask(label.mask)
    return NewBox.of(label.name, Region(label.box, mask), model_labelled=label.model_labelled)


def _correct(
    project: Project, plan: ImportPlan, step: Addition, progress: Progress
) -> dict[int, int]:
    corrections: dict[int, dict[int, Recalibration]] = defaultdict(dict)
    for frame, match in plan.corrected:
        corrections[match.stored.session_id][match.stored.id] = partial(_encode, frame)
    return correct_sessions(project, corrections, step, progress)


@contextmanager
def _alone(project: Project, progress: Progress) -> Iterator[None]:
    """Two imports of the same data at once would each find it new."""
    lock = filelock.FileLock(project.folder / _LOCK_FILE, timeout=0.1)
    with project.database.explaining("written"):
        while not lock.is_locked:
            try:
                lock.acquire()
            except filelock.Timeout:
                progress("Waiting for another import", 0, 0)
    try:
        yield
    finally:
        lock.release()


def _encode(frame: CheckedFrame) -> Entry:
    boxes = []
    for sample in frame.samples:
        mask = None if sample.mask is None else images.read_mask(sample.mask)
        region = Region(sample.box or Box(0, 0, *frame.size), mask)
        boxes.append(NewBox.of(sample.label, region, sample.key, sample.model_labelled))
    return EncodedFrame.from_files(frame.files, frame.size), boxes
