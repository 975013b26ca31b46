"""The two ways in which tracked frames are saved."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from core.frame import Frame
from core.pipeline.result import SceneView
from core.project.lesson import Lesson
from core.project.project import Project
from core.project.recorder import Recorder, RecorderStatus


class Teaching:
    """Distinct views of one object, taken only while its box is following it."""

    patience = 0

    def __init__(self, project: Project, name: str, track_id: int) -> None:
        self.project, self.track_id = project, track_id
        self.lesson = Lesson(project, name)

    @property
    def has_samples(self) -> bool:
        return self.status().saved > 0

    def add(self, frame: Frame, view: SceneView) -> None:
        for track in view.tracks:
            if track.id == self.track_id and track.kind == "followed" and not track.lost:
                self.lesson.offer(frame, track.region)

    def missed(self) -> None:
        """No matter: most frames would be skipped as near-duplicates anyway."""

    def status(self) -> RecorderStatus:
        return self.lesson.status()

    def finish(self) -> None:
        self.lesson.finish()


class Recording:
    """Every frame, with each box that has a name and has not lost its object."""

    patience = 30

    def __init__(self, project: Project, names: Callable[[], Mapping[int, str]]) -> None:
        self.project = project
        self.has_samples = False
        self._names = names
        self._missed = 0
        self._recorder = Recorder(project, time.strftime("Session %Y-%m-%d %H:%M:%S"))

    def add(self, frame: Frame, view: SceneView) -> None:
        names = self._names()
        labelled = [(names[t.id], t.region) for t in view.tracks if t.id in names and not t.lost]
        if self._recorder.add(frame, labelled) and labelled:
            self.has_samples = True

    def missed(self) -> None:
        self._missed += 1

    def status(self) -> RecorderStatus:
        status = self._recorder.status()
        return replace(status, dropped=status.dropped + self._missed)

    def finish(self) -> None:
        self._recorder.stop()
