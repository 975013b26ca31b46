"""Telling the model that it is wrong about an object in view."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from app.window.state.boxes import BoxState
from app.window.state.live import LiveState
from app.window.state.projects import ProjectState
from core.frame import Frame, Region
from core.project.correcting import Claim, correct


@dataclass(frozen=True)
class Subject:
    """An object as it looked at one moment, since it may move while a name is typed."""

    track_id: int
    frame: Frame
    region: Region
    name: str | None  # the model's
    likeliest: tuple[str, ...]  # classes, the best first


class CorrectingState(QObject):
    noted = Signal(str)  # a correction has been saved; says what it was

    def __init__(self, projects: ProjectState, live: LiveState, boxes: BoxState) -> None:
        super().__init__(live)
        self._projects, self._live, self._boxes = projects, live, boxes

    def subject(self) -> Subject | None:
        snapshot, track = self._live.snapshot, self._boxes.subject()
        if track is None or track.lost or snapshot.tracked_in is None:
            return None
        naming = snapshot.namings.get(track.id)
        name, likeliest = (naming.label, tuple(naming.fused)) if naming else (None, ())
        return Subject(track.id, snapshot.tracked_in, track.region, name, likeliest)

    def correct(self, subject: Subject, claim: Claim) -> None:
        self._boxes.unname(subject.track_id)  # a typed name would hide the model's new answer
        self._projects.edit(
            lambda project: correct(project, subject.frame, subject.region, claim),
            then=lambda: self.noted.emit(str(claim)),
        )
