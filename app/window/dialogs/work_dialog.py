"""A dialog that runs one cancellable task at a time, and shows its progress and its failure."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QWidget

from app.window.kit.layouts import column
from app.window.kit.progress import show_progress
from app.window.kit.tasks import Task, Work
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import plain_label, show_problem


class WorkDialog(QDialog):
    """Subclasses fill `form`, which is disabled during work, and connect `go`."""

    def __init__(self, title: str, verb: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(560)
        self._task: Task | None = None
        self.form = QWidget()
        self.message = plain_label(wrap=True, selectable=True)
        self._bar = QProgressBar(textVisible=False)
        self._bar.hide()
        buttons = QDialogButtonBox()
        self.go = buttons.addButton(verb, QDialogButtonBox.ButtonRole.ActionRole)
        self.go.setDefault(True)
        self._close = buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        buttons.rejected.connect(self.reject)
        column(self, self.form, self.message, self._bar, buttons, tall=self.form, margin=MARGIN)

    @property
    def busy(self) -> bool:
        return self._task is not None

    def run(self, work: Work, then: Callable[[Any], object], if_cancelled: str) -> Task:
        self._task = task = Task(work, self)
        self._show_busy()
        self._show_progress("", 0, 0)
        task.progressed.connect(self._show_progress)
        task.finished.connect(self._finish)
        task.succeeded.connect(then)
        task.failed.connect(lambda message: show_problem(self, message))
        task.cancelled.connect(lambda: self.message.setText(if_cancelled))
        return task

    def reject(self) -> None:
        """Cancels the work if there is any, and else closes."""
        if self._task is None:
            super().reject()
        else:
            self._task.cancel()

    def can_go(self) -> bool:
        return True

    def _finish(self) -> None:
        self._task = None
        self.message.clear()
        self._show_busy()

    def _show_busy(self) -> None:
        self.form.setEnabled(not self.busy)
        self.go.setEnabled(not self.busy and self.can_go())
        self._bar.setVisible(self.busy)
        self._close.setText("Cancel" if self.busy else "Close")

    def _show_progress(self, activity: str, done: int, total: int) -> None:
        self.message.setText(activity)
        show_progress(self._bar, done, total)
