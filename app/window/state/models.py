"""The model in use: loading it, refitting it and changing it, while the live view goes on."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.kit.task_queue import TaskQueue
from app.window.state.projects import WATCH_MS, ProjectState
from app.window.state.workers.learning import Learning
from app.window.state.workers.pipeline import LivePipeline
from core.project.project import Project
from core.system.progress import Progress

if TYPE_CHECKING:
    from core.engines.engine import Engine
    from core.models.model import Model
    from core.recognition.recognizer import Recognizer
    from training.teach import Loaded

SETTLE_MS = WATCH_MS * 3 // 2  # an import that is still running shows a change within this


class ModelState(QObject):
    changed = Signal()
    news = Signal(str)

    def __init__(
        self, projects: ProjectState, pipeline: LivePipeline, device: str, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._projects, self._pipeline, self._device = projects, pipeline, device
        self.work = TaskQueue(self)
        self.work.changed.connect(self.changed)
        self.work.failed.connect(self._note_failure)
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self._follow_other_processes)
        self._start_afresh()
        projects.changed.connect(self._settling.start)
        projects.switched.connect(self._start_afresh)
        projects.edited.connect(self._follow_edit)
        projects.activated.connect(self._follow_activation)
        projects.settings_changed.connect(self._hand_over)

    def load(self) -> None:
        self.started, self.failure = True, ""
        self.work.add(self.learning.load, self._adopt_and_check)

    def catch_up(self, session_id: int | None = None) -> None:
        """Run new samples through the networks now, so that the next refit is quick."""
        can_wait = session_id is not None  # a lesson asks again and again
        if not (self.failure or (can_wait and self.work.busy)):
            self.work.add(partial(self.learning.catch_up, session_id))

    def refit(self) -> None:
        self._adopt_result_of(self.learning.refit)

    def use(self, model_id: int, keep_taught: bool = False) -> None:
        self._adopt_result_of(partial(self.learning.use, model_id, keep_taught))

    def delete(self, model_id: int) -> None:
        def delete(project: Project) -> None:
            from training.versions.cleanup import delete_version  # too slow for the GUI thread

            delete_version(project, model_id)

        self._projects.edit(delete, affects_model=False)

    def close(self) -> None:
        self._settling.stop()
        self.work.abandon()

    def _start_afresh(self) -> None:
        self.work.abandon()
        self.learning = Learning(self._projects.project, self._device)
        self.started = False
        self.failure = ""
        self.model: Model | None = None
        self.engine: Engine | None = None
        self._recognizer: Recognizer | None = None
        self._hand_over()

    def _adopt_result_of(self, work: Callable[[Progress], "Loaded"]) -> None:
        self.failure = ""
        self.work.add(work, self._adopt)

    def _adopt(self, loaded: "Loaded") -> None:
        from core.recognition.recognizer import Recognizer

        self.model, self.engine, self.failure = loaded.model, loaded.engine, ""
        self._recognizer = Recognizer(loaded.model, loaded.engine) if loaded.model else None
        self._hand_over()
        self._projects.refresh()
        self.changed.emit()
        if loaded.note:
            self.news.emit(loaded.note)

    def _adopt_and_check(self, loaded: "Loaded") -> None:
        self._adopt(loaded)
        self.work.add(self.learning.is_behind, lambda behind: self.refit() if behind else None)

    def _follow_edit(self) -> None:
        self._adopt_result_of(self.learning.follow_edit)

    def _follow_other_processes(self) -> None:
        if not self._projects.overview.behind or self.failure:
            return
        if not self.started or self.work.busy or self._pipeline.collector is not None:
            self._settling.start()
        else:
            self._follow_edit()

    def _hand_over(self) -> None:
        if self._recognizer is not None:
            self._recognizer.strictness = self._projects.settings.strictness
        self._pipeline.set_recognizer(self._recognizer)

    def _follow_activation(self, model_id: int) -> None:
        """A command or another window may have done it."""
        in_use = self.model.card.id if self.model else None
        if self.started and not self.work.busy and model_id != in_use:
            self._adopt_result_of(self.learning.load)

    def _note_failure(self, message: str) -> None:
        self.failure = message
        self.changed.emit()
