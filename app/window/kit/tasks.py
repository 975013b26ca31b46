"""Running slow work off the GUI thread, with progress, cancelling and its outcome."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QVBoxLayout, QWidget

from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import ElidedLabel, show_problem
from core.system.errors import UserError
from core.system.progress import Cancelled, Progress

Work = Callable[[Progress], Any]

POLL_MS = 15
DIALOG_DELAY_MS = 300
BAR_STEPS = 1000  # a QProgressBar counts in 32 bits, which a download's bytes can overflow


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


def run_task(parent: QWidget, work: Work, then: Callable[[Any], object] | None = None) -> Task:
    """Pass the result to `then`; show an expected failure in a message box."""
    task = Task(work, parent)
    task.failed.connect(lambda message: show_problem(parent, message))
    if then is not None:
        task.succeeded.connect(then)
    return task


def run_with_dialog(
    parent: QWidget, title: str, work: Work, then: Callable[[Any], object] | None = None
) -> Task:
    """`run_task`, with a progress bar and Cancel once the work proves slow."""
    task = run_task(parent, work, then)
    ProgressDialog(task, title, parent)
    return task


def show_progress(bar: QProgressBar, done: int, total: int) -> None:
    bar.setRange(0, BAR_STEPS if total else 0)
    bar.setValue(BAR_STEPS * done // total if total else 0)


class ProgressDialog(QDialog):
    def __init__(self, task: Task, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(420)
        self._task = task
        self._activity = ElidedLabel(title)
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(SPACING)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        for widget in (self._activity, self._bar, self._buttons):
            layout.addWidget(widget)

        self._delay = QTimer(self, singleShot=True, interval=DIALOG_DELAY_MS)
        self._delay.timeout.connect(self.show)
        self._delay.start()
        task.progressed.connect(self._show_progress)
        task.finished.connect(self._finish)

    def reject(self) -> None:
        """Stay until the work has really stopped."""
        self._task.cancel()
        self._activity.setText("Cancelling…")
        self._buttons.setEnabled(False)

    def _show_progress(self, activity: str, done: int, total: int) -> None:
        self._activity.setText(activity)
        show_progress(self._bar, done, total)

    def _finish(self) -> None:
        self._delay.stop()
        self.accept()
        self.deleteLater()
