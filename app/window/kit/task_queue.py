"""Background work that must happen one piece at a time, in order."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from app.window.kit.tasks import Task, Work


class TaskQueue(QObject):
    changed = Signal()  # of `busy` or `progress`
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.progress: tuple[str, int, int] | None = None
        self._waiting: dict[Work, Callable[[Any], object] | None] = {}
        self._running: Task | None = None

    @property
    def busy(self) -> bool:
        return self._running is not None

    def add(self, work: Work, then: Callable[[Any], object] | None = None) -> None:
        """Work that is already waiting moves to the back, and is done once."""
        self._waiting.pop(work, None)
        self._waiting[work] = then
        if not self.busy:
            self._start_next()

    def abandon(self) -> None:
        """Cancel everything. No result or failure of it is delivered."""
        self._waiting.clear()
        if self._running is not None:
            self._running.cancel()
            self._running.blockSignals(True)
        self._running = self.progress = None

    def _start_next(self) -> None:
        self._running = self.progress = None
        if self._waiting:
            work = next(iter(self._waiting))
            self._running = task = Task(work, self)
            task.progressed.connect(self._note_progress)
            task.finished.connect(self._start_next)
            task.failed.connect(self.failed)
            if then := self._waiting.pop(work):
                task.succeeded.connect(then)
        self.changed.emit()

    def _note_progress(self, activity: str, done: int, total: int) -> None:
        self.progress = (activity, done, total)
        self.changed.emit()
