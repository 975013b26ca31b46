"""Running slow work off the GUI thread, with progress, cancelling and its outcome."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from core.system.errors import UserError
from core.system.progress import Cancelled, Progress

Work = Callable[[Progress], Any]

POLL_MS = 15


class _Run:
    """The side of a task that its thread sees. It holds no Qt object, so it may outlive them."""

    def __init__(self, work: Work) -> None:
        self.cancelling = threading.Event()
        self.progress: tuple[str, int, int] | None = None
        self.outcome: Future[Any] = Future()
        threading.Thread(target=self._perform, args=(work,), name="task", daemon=True).start()

    def _perform(self, work: Work) -> None:
        try:
            self.outcome.set_result(work(self._report))
        except Exception as error:
            self.outcome.set_exception(error)

    def _report(self, activity: str, done: int, total: int) -> None:
        if self.cancelling.is_set():
            raise Cancelled
        self.progress = (activity, done, total)


class Task(QObject):
    """Starts `work(progress)` at once. Every signal arrives later, on the GUI thread.

    `finished` comes first, and then one of `succeeded`, `failed` and `cancelled`. An unexpected
    exception is raised again on the GUI thread instead. The task deletes itself afterwards.
    Deleting its parent cancels it, and nothing more is delivered.
    """

    progressed = Signal(str, object, object)
    finished = Signal()
    succeeded = Signal(object)
    failed = Signal(str)  # the message of a UserError or OSError
    cancelled = Signal()

    def __init__(self, work: Work, parent: QObject) -> None:
        super().__init__(parent)
        self._run = run = _Run(work)
        self._reported: tuple[str, int, int] | None = None
        self.destroyed.connect(lambda: run.cancelling.set())
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def cancel(self) -> None:
        """The work stops at its next report of progress. Safe after the task has ended."""
        self._run.cancelling.set()

    def _poll(self) -> None:
        progress = self._run.progress
        if progress is not None and progress != self._reported:
            self._reported = progress
            self.progressed.emit(*progress)
        if self._run.outcome.done():
            self._timer.stop()
            self.deleteLater()
            self.finished.emit()
            self._deliver()

    def _deliver(self) -> None:
        try:
            result = self._run.outcome.result()
        except Cancelled:
            self.cancelled.emit()
        except (UserError, OSError) as error:
            self.failed.emit(str(error))
        else:
            self.succeeded.emit(result)
