"""The two ways in which the pipeline's results are saved as samples."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from core.pipeline.result import Result
from core.project.lesson import Lesson
from core.project.project import Project
from core.project.recorder import Recorder, RecorderStatus


class LessonCollector:
    """Distinct views of one object, taken only while its box is following it."""

    patience = 0  # frames by which tracking may fall behind the camera before one is missed
    wants_names = False

    def __init__(self, project: Project, name: str, track_id: int) -> None:
        self.project, self.track_id = project, track_id
        self.lesson = Lesson(project, name)

    @property
    def has_samples(self) -> bool:
        return self.status().saved > 0

    def add(self, result: Result, wait: bool = False) -> None:
        for _, region in result.labelled({self.track_id: self.lesson.label}):
            self.lesson.offer(result.frame, region, wait=wait)

    def missed(self) -> None:
        """No matter: most frames would be skipped as near-duplicates anyway."""

    def status(self) -> RecorderStatus:
        return self.lesson.status()

    def finish(self) -> None:
        self.lesson.stop()


class SessionCollector:
    """Every frame, with each box that has a label and has not lost its object.

    If it `wants_names`, it is given named results, and also keeps what the model has named.
    """

    patience = 30

    def __init__(
        self,
        project: Project,
        labels: Callable[[], Mapping[int, str]],
        title: str = "",
        *,
        wants_names: bool = False,
    ) -> None:
        self.project, self.wants_names = project, wants_names
        self.recorder = Recorder(project, title or time.strftime("Session %Y-%m-%d %H:%M:%S"))
        self.has_samples = False
        self._labels = labels
        self._missed = 0

    def add(self, result: Result, wait: bool = False) -> None:
        labels = self._labels()
        labelled = result.labelled(labels)
        by_model = result.recognised(but=labels) if self.wants_names else []
        if self.recorder.add(result.frame, labelled, by_model, wait=wait) and (
            labelled or by_model
        ):
            self.has_samples = True

    def missed(self, frames: int = 1) -> None:
        self._missed += frames

    def status(self) -> RecorderStatus:
        status = self.recorder.status()
        return replace(status, dropped=status.dropped + self._missed)

    def finish(self) -> None:
        self.recorder.stop()


Collector = LessonCollector | SessionCollector
