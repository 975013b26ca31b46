"""Keeping what the user says of a box in the live view.

Each correction is a session of one frame. So it is one step of undo, and the trash takes it back.
"""

from contextlib import suppress
from dataclasses import dataclass

from core.frame import Frame, Region
from core.images import DamagedImage
from core.project.boxes import BoxInserter, NewBox
from core.project.encoded import EncodedFrame
from core.project.glimpses import glimpse, is_among
from core.project.history import Addition, Edit
from core.project.names import MAX_NAME_LENGTH, class_key, clean_name
from core.project.project import Project
from core.project.writer import SessionWriter
from core.samples import Sample
from core.system.wording import shortened

SAME_PLACE_IOU = 0.5


@dataclass(frozen=True)
class Claim:
    """That an object is of a class, or that it is not."""

    name: str | None  # None stands for any class
    holds: bool

    def __str__(self) -> str:
        if self.name is None:
            return "Ignore this"
        return f"This is {'' if self.holds else 'not '}“{clean_name(self.name)}”"

    def contradicts(self, other: "Claim") -> bool:
        if self.name is None or other.name is None:
            return self.holds or other.holds
        if class_key(self.name) == class_key(other.name):
            return self.holds != other.holds
        return self.holds and other.holds


IGNORE = Claim(None, holds=False)


@dataclass(frozen=True)
class Correction:
    session_id: int
    claim: Claim  # with its class's present name
    sample: Sample


def corrections(project: Project) -> list[Correction]:
    """Oldest first."""
    found = [
        Correction(each.session_id, Claim(each.denied, holds=False), each.sample)
        for each in project.counter_examples()
    ]
    for box in project.affirmed():
        found.append(Correction(box.session_id, Claim(box.sample.label, holds=True), box.sample))
    return sorted(found, key=lambda each: each.session_id)


def correct(project: Project, frame: Frame, region: Region, claim: Claim) -> None:
    """A claim that holds becomes a sample, and any other a counter-example."""
    step, new = Addition(str(claim)), NewBox.of(claim.name or "", region)
    writer = SessionWriter.start(project, shortened(str(claim), MAX_NAME_LENGTH), "corrected")
    if not claim.holds:
        with project.database.writing() as db:  # the row means nothing until its frame is there
            class_id = None if claim.name is None else BoxInserter(db).class_id(claim.name)
            db.execute(
                "INSERT INTO counter_examples VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (writer.session_id, class_id, new.key, *new.box, new.mask),
            )
    boxes = [new] if claim.holds else []
    writer.append([frame], lambda each: (EncodedFrame.from_camera(each), boxes), step)
    overrule(project, frame, region, claim, step)


def overrule(project: Project, frame: Frame, region: Region, claim: Claim, step: Addition) -> None:
    """The last word wins: corrections that say otherwise of this very view go to the trash."""
    outdated = [
        each.session_id
        for each in corrections(project)
        if claim.contradicts(each.claim) and _shows(each.sample, frame, region)
    ]
    if outdated:
        with project.database.writing() as db:
            edit = Edit(db)
            edit.set("sessions.state", outdated, "trashed")
            step.include(edit)


def _shows(sample: Sample, frame: Frame, region: Region) -> bool:
    """Both are seen through the stored box, as a box that was found afresh differs a little."""
    if sample.box and sample.box.iou(region.box) >= SAME_PLACE_IOU:
        with suppress(DamagedImage):
            if (stored := sample.files.load()).bounds == frame.bounds:
                place = sample.region(stored)
                return is_among(glimpse(frame, place), glimpse(stored, place)[None])
    return False
