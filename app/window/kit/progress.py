"""Tasks as the user sees them: a progress bar, Cancel, and a message if they fail."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QWidget

from app.window.kit.layouts import column
from app.window.kit.tasks import Task, Work
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import ElidedLabel, show_problem

DIALOG_DELAY_MS = 300
BAR_STEPS = 1000  # a QProgressBar counts in 32 bits, which a download's bytes can overflow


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
        column(self, self._activity, self._bar, self._buttons, margin=MARGIN)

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
