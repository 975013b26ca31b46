"""The model versions, and loading, refitting or changing the one in use as the live view runs."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.kit.task_queue import TaskQueue
from app.window.state.projects import WATCH_MS, ProjectState
from app.window.state.versions import Versions, read_versions
from app.window.state.workers.learning import Learning
from app.window.state.workers.pipeline import LivePipeline
from core.system.progress import Progress

if TYPE_CHECKING:
    from core.engines.engine import Engine
    from core.models.model import Model
    from core.pipeline.recognizer import Recognizer
    from training.evaluation.weak_spots import WeakSpot
    from training.teach import Loaded

SETTLE_MS = WATCH_MS * 3 // 2  # an import that is still running shows a change within this


class ModelState(QObject):
    """It follows the project and never calls back: the versions that it makes, it lists itself."""

    changed = Signal()
    listed = Signal()  # `versions` has changed
    news = Signal(str)
    weakened = Signal(str)  # by a refit; says what to do about it

    def __init__(
        self, projects: ProjectState, pipeline: LivePipeline, device: str, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._projects, self._pipeline, self._device = projects, pipeline, device
        self.work, self.listing = TaskQueue(self), TaskQueue(self)
        self.work.changed.connect(self.changed)
        self.work.failed.connect(self._note_failure)
        self.listing.failed.connect(self._note_failure)
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self._follow_other_processes)
        self._start_afresh()
        projects.polled.connect(self._list_versions)
        projects.switched.connect(self._start_afresh)
        projects.edited.connect(self._follow_edit)
        projects.settings_changed.connect(self._set_recognizer)

    def load(self, then: Callable[[], object] = lambda: None) -> None:
        def take(loaded: "Loaded") -> None:
            self._take_model(loaded)
            self.work.add(self.learning.is_behind, lambda behind: self.refit() if behind else None)
            then()

        self.started, self.failure = True, ""
        self.work.add(self.learning.load, take)

    def catch_up(self, session_id: int | None = None) -> None:
        """Run new samples through the networks now, so that the next refit is quick."""
        can_wait = session_id is not None  # a lesson asks again and again
        if not (self.failure or (can_wait and self.work.busy)):
            self.work.add(partial(self.learning.catch_up, session_id))

    def refit(self) -> None:
        self._switch_to_result_of(self.learning.refit)

    def use(self, model_id: int, keep_taught: bool = False) -> None:
        self._switch_to_result_of(partial(self.learning.use, model_id, keep_taught))

    def close(self) -> None:
        self._settling.stop()
        self.work.abandon()
        self.listing.abandon()

    def _start_afresh(self) -> None:
        self.close()
        self.versions = Versions()
        self._followed_id: int | None = None  # the active version, when it was last acted on
        self.learning = Learning(self._projects.project, self._device)
        self.started = False
        self.failure = ""
        self.model: Model | None = None
        self.confusions: list[WeakSpot] = []
        self.engine: Engine | None = None
        self._recognizer: Recognizer | None = None
        self._set_recognizer()
        self.listed.emit()

    def _switch_to_result_of(self, work: Callable[[Progress], "Loaded"]) -> None:
        self.failure = ""
        self.work.add(work, self._take_model)

    def _take_model(self, loaded: "Loaded") -> None:
        from core.pipeline.recognizer import Recognizer
        from training.evaluation.weak_spots import confusions, new_weak_spots

        before, after = self.model, loaded.model
        self.confusions = confusions(after.heads) if after else []
        self.model, self.engine, self.failure = loaded.model, loaded.engine, ""
        self._recognizer = Recognizer(loaded.model, loaded.engine) if loaded.model else None
        self._set_recognizer()
        self._list_versions()
        self.changed.emit()
        if loaded.note:
            self.news.emit(loaded.note)
        if before and after and after.card.automatic and after.card.id > before.card.id:
            for spot in new_weak_spots(before.heads, after.heads)[:1]:
                self.weakened.emit(spot.text)

    def _follow_edit(self) -> None:
        self._switch_to_result_of(self.learning.follow_edit)

    def _follow_other_processes(self) -> None:
        if not self.versions.behind or self.failure:
            return
        if not self.started or self.work.busy or self._pipeline.collector is not None:
            self._settling.start()
        else:
            self._follow_edit()

    def _set_recognizer(self) -> None:
        if self._recognizer is not None:
            self._recognizer.strictness = self._projects.settings.strictness
        self._pipeline.set_recognizer(self._recognizer)

    def _list_versions(self) -> None:
        self.listing.add(self._read_versions, self._take_versions)

    def _read_versions(self, _: Progress) -> Versions:
        return read_versions(self._projects.project, self.versions)

    def _take_versions(self, versions: Versions) -> None:
        if versions is not self.versions:
            self.versions = versions
            self._settling.start()
            self.listed.emit()
        if versions.active_id != self._followed_id and not self.work.busy:
            self._follow_activation(versions.active_id)

    def _follow_activation(self, model_id: int | None) -> None:
        """A command or another window may have done it."""
        self._followed_id = model_id
        in_use = self.model.card.id if self.model else None
        if self.started and model_id not in (None, in_use):
            self._switch_to_result_of(self.learning.load)

    def _note_failure(self, message: str) -> None:
        self.failure = message
        self.changed.emit()
