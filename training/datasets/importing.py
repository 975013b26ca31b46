"""Copying a dataset into a project: each group becomes a session."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import filelock

from core import images
from core.frame import Box, Region
from core.progress import Progress, quietly
from core.project.boxes import NewBox
from core.project.encoded import EncodedFrame
from core.project.history import Addition
from core.project.names import MAX_NAME_LENGTH
from core.project.project import Project
from core.project.writer import Entry, SessionWriter
from core.wording import counted
from training.datasets.dataset import CheckedFrame, Dataset

_BATCH = 32
_LOCK_FILE = "import.lock"


@dataclass
class ImportPlan:
    """What an import adds to a project, and what it leaves out."""

    dataset: Dataset
    new: dict[str, list[CheckedFrame]] = field(default_factory=dict)  # by group
    begun: dict[str, int] = field(default_factory=dict)  # the sessions that hold part of a group
    known: int = 0  # samples that the project has already
    trashed: int = 0  # samples that are in its trash
    repeated: int = 0  # samples of frames that the dataset holds twice

    def classes(self) -> Counter[str]:
        """How many samples each class gains."""
        frames = (frame for group in self.new.values() for frame in group)
        return Counter(sample.label for frame in frames for sample in frame.samples)

    def found(self) -> str:
        dataset = self.dataset
        classes = counted(len({sample.label for sample in dataset.samples}), "class")
        return (
            f"Found {counted(len(dataset.samples), 'sample')} of {classes} "
            f"in {counted(len(dataset.frames), 'frame')} ({dataset.layout})."
        )

    def left_out(self) -> list[str]:
        """Why sound samples are not added. The unsound ones are in `dataset.skipped`."""
        reasons = (
            (self.known, "Already in the project: {}."),
            (self.trashed, "In the project's trash: {}. Restore them, or empty it and try again."),
            (self.repeated, "Copies of other frames in the dataset: {}."),
        )
        return [text.format(counted(number, "sample")) for number, text in reasons if number]


def plan_import(project: Project, dataset: Dataset) -> ImportPlan:
    plan = ImportPlan(dataset)
    stored = project.frame_digests()
    imported = {session.id for session in project.sessions() if session.kind == "imported"}
    seen = set()
    for frame in dataset.frames:
        group = frame.samples[0].group
        if frame.digest in stored:
            session_id, trashed = stored[frame.digest]
            plan.trashed += trashed * len(frame.samples)
            plan.known += (not trashed) * len(frame.samples)
            if session_id in imported and frame.digest not in seen:
                plan.begun.setdefault(group, session_id)
        elif frame.digest in seen:
            plan.repeated += len(frame.samples)
        else:
            plan.new.setdefault(group, []).append(frame)
        seen.add(frame.digest)
    return plan


def import_dataset(project: Project, dataset: Dataset, progress: Progress = quietly) -> ImportPlan:
    """Returns what was done. An import that was cut short carries on where it stopped."""
    project.ensure_created()
    with _alone(project, progress):
        plan = plan_import(project, dataset)
        step = Addition(f"Import {counted(plan.classes().total(), 'sample')}")
        done, total = 0, sum(map(len, plan.new.values()))
        for group, frames in plan.new.items():
            if group in plan.begun:
                writer = SessionWriter(project, plan.begun[group])
            else:
                name = group.strip()[:MAX_NAME_LENGTH] if group.isprintable() else ""
                writer = SessionWriter.start(project, name or "Import", "imported")
            for start in range(0, len(frames), _BATCH):
                batch = frames[start : start + _BATCH]
                writer.append(batch, _encode, step)
                done += len(batch)
                progress("Copying into the project", done, total)
    return plan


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
        boxes.append(NewBox.of(sample.label, region, sample.key))
    return EncodedFrame.from_files(frame.files, frame.size), boxes
