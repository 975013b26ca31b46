"""Teaching and recording: starting them, watching them, and seeing that they end well."""

from enum import Enum, auto

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.kit.task_queue import TaskQueue
from app.window.state.boxes import BoxState
from app.window.state.live import LiveState
from app.window.state.models import ModelState
from app.window.state.projects import ProjectState
from core.pipeline.collectors import Collector, LessonCollector, SessionCollector

WATCH_MS = 250
DRAIN_S = 30.0
DRAIN_ON_CLOSE_S = 0.5


class Activity(Enum):
    WATCHING = auto()
    TEACHING = auto()
    RECORDING = auto()


class CollectingState(QObject):
    changed = Signal()
    ended = Signal(object)  # the Collector, once all of it is on disk
    problem = Signal(str)

    def __init__(
        self, projects: ProjectState, live: LiveState, boxes: BoxState, models: ModelState
    ) -> None:
        super().__init__(live)
        self._projects, self._live, self._boxes, self._models = projects, live, boxes, models
        self.current: Collector | None = None
        self._unfinished: list[Collector] = []
        self.saving = TaskQueue(self)
        self.saving.changed.connect(self.changed)
        self._watch = QTimer(self, interval=WATCH_MS)
        self._watch.timeout.connect(self._look_in)

    @property
    def activity(self) -> Activity:
        if self.current is None:
            return Activity.WATCHING
        is_lesson = isinstance(self.current, LessonCollector)
        return Activity.TEACHING if is_lesson else Activity.RECORDING

    def teach(self, track_id: int, name: str) -> None:
        if self.current is None:
            teaching = LessonCollector(self._projects.project, name, track_id)
            self._boxes.select(track_id, to_name=False)
            self._begin(teaching)
            self._boxes.name(track_id, name)
            self._models.catch_up()
            # A paused recording sends no frame, but the one on show is a view worth having.
            self._live.edit(lambda _, tracked: teaching.add(tracked.result))

    def record(self, recognised: bool = False) -> None:
        """With `recognised`, also the objects that the model names, as model-labelled."""
        if self.current is None:
            project = self._projects.project
            self._begin(
                SessionCollector(project, lambda: self._boxes.names, wants_names=recognised)
            )

    def stop(self) -> None:
        if (collector := self.current) is None:
            return
        self.current = self._live.pipeline.collector = None
        self._watch.stop()
        if isinstance(collector, LessonCollector):
            self._boxes.unname(collector.track_id)
        self.saving.add(
            lambda _: self._finish(collector, DRAIN_S), lambda _: self._conclude(collector)
        )

    def undo(self) -> None:
        """A lesson that is still on its way to the disk is the last thing that the user did."""
        if self.saving.busy:
            self.saving.add(lambda _: None, lambda _: self._projects.undo())
        else:
            self._projects.undo()

    def close(self) -> None:
        """Waits for the frames that are on their way to the disk."""
        self._watch.stop()
        self.saving.abandon()
        for collector in self._unfinished:
            self._finish(collector, DRAIN_ON_CLOSE_S)

    def _finish(self, collector: Collector, drain_s: float) -> None:
        self._live.pipeline.drain(collector, drain_s)
        collector.finish()

    def _begin(self, collector: Collector) -> None:
        self.current = self._live.pipeline.collector = collector
        self._unfinished.append(collector)
        self._watch.start()
        self.changed.emit()

    def _look_in(self) -> None:
        if self.current is not None and self.current.status().error:
            self.stop()
        elif (
            isinstance(self.current, LessonCollector) and self.current.lesson.session_id is not None
        ):
            self._models.catch_up(self.current.lesson.session_id)
        self.changed.emit()

    def _conclude(self, collector: Collector) -> None:
        self._unfinished.remove(collector)
        if error := collector.status().error:
            self.problem.emit(error)
        if collector.project is self._projects.project:
            if collector.has_samples:
                self._models.refit()
            self._projects.refresh()
        self.ended.emit(collector)
