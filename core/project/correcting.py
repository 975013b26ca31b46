"""Keeping what the user says of a box in the live view.

Each correction is a session of one frame. So it is one step of undo, and the trash takes it back.
"""

from dataclasses import dataclass

from core.frame import Frame, Region
from core.project.boxes import BoxInserter, NewBox
from core.project.encoded import EncodedFrame
from core.project.history import Addition
from core.project.names import MAX_NAME_LENGTH, clean_name
from core.project.project import Project
from core.project.writer import SessionWriter
from core.samples import Sample
from core.system.wording import shortened


@dataclass(frozen=True)
class Correction:
    session_id: int
    text: str  # with its class's present name
    sample: Sample


def corrections(project: Project) -> list[Correction]:
    """Oldest first."""
    found = [
        Correction(each.session_id, f"not {each.denied}" if each.denied else "ignore", each.sample)
        for each in project.counter_examples()
    ]
    for session in project.sessions():
        if session.kind == "corrected" and session.samples:
            sample = project.samples(session.id)[0]
            found.append(Correction(session.id, f"is {sample.label}", sample))
    return sorted(found, key=lambda each: each.session_id)


def affirm(project: Project, frame: Frame, region: Region, name: str) -> str:
    """The object is of this class, which gains a sample. Returns the name of the step of undo."""
    title = f"This is “{clean_name(name)}”"
    _finish(_start(project, title), title, frame, [NewBox.of(name, region)])
    return title


def deny(project: Project, frame: Frame, region: Region, name: str | None) -> str:
    """The object is not of this class. With None it is of no class, and is to be ignored."""
    title = "Ignore this" if name is None else f"This is not “{clean_name(name)}”"
    writer, new = _start(project, title), NewBox.of("", region)
    with project.database.writing() as db:  # the row means nothing until its frame is there
        class_id = None if name is None else BoxInserter(db).class_id(name)
        db.execute(
            "INSERT INTO counter_examples VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (writer.session_id, class_id, new.key, *new.box, new.mask),
        )
    _finish(writer, title, frame, [])
    return title


def _start(project: Project, title: str) -> SessionWriter:
    return SessionWriter.start(project, shortened(title, MAX_NAME_LENGTH), "corrected")


def _finish(writer: SessionWriter, title: str, frame: Frame, boxes: list[NewBox]) -> None:
    writer.append([frame], lambda each: (EncodedFrame.from_camera(each), boxes), Addition(title))
