"""The status bar's view of the background jobs."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from app.window.kit.theme import icon
from app.window.kit.widgets import menu_text, plain_tooltip
from core.project.project import Project
from training.jobs.folder import JobState
from training.jobs.queue import Job, JobQueue

POLL_MS = 1000
MAX_TEXT_WIDTH = 280
STATE_ICONS = {
    JobState.QUEUED: "timer-sand",
    JobState.RUNNING: "progress-clock",
    JobState.FINISHED: "check-circle-outline",
    JobState.STOPPED_EARLY: "check-circle-outline",
    JobState.CANCELLED: "cancel",
    JobState.FAILED: "alert-outline",
    JobState.INTERRUPTED: "alert-outline",
}


class JobsIndicator(QToolButton):
    """Shows the job that is running, or else the latest whose end the user has not seen."""

    finished = Signal()  # a job has ended
    open_requested = Signal(str)  # a job's id

    def __init__(self, project: Project, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAutoRaise(True)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setAccessibleName("Background jobs")
        self._menu = QMenu(self)
        self.clicked.connect(self._open)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self.set_project(project)

    def set_project(self, project: Project) -> None:
        self._queue = JobQueue(project)
        self._jobs = self._queue.jobs()
        self._show()

    def refresh(self) -> None:
        before, self._jobs = self._jobs, self._queue.jobs()
        if self._jobs != before:
            self._show()
            if _ended(self._jobs) - _ended(before):
                self.finished.emit()

    def _pending(self) -> list[Job]:
        """Those that want attention, the most pressing first."""
        ongoing = [job for job in self._jobs if job.state.ongoing]
        unseen = [job for job in self._jobs if job.wants_attention]
        return ongoing + unseen[::-1]

    def _show(self) -> None:
        pending = self._pending()
        self.setEnabled(bool(self._jobs))
        if not pending:
            self.setIcon(icon("tray-full"))
            self.setText("No jobs running")
            self.setToolTip("Look back at earlier training jobs.")
            return
        job, more = pending[0], f" (+{len(pending) - 1})" * (len(pending) > 1)
        self.setIcon(icon(STATE_ICONS[job.state]))
        self.setText(self._line(job) + more)
        self.setToolTip(plain_tooltip("\n".join(map(str, pending))))

    def _line(self, job: Job) -> str:
        metrics = self.fontMetrics()
        return menu_text(metrics.elidedText(str(job), Qt.TextElideMode.ElideMiddle, MAX_TEXT_WIDTH))

    def _open(self) -> None:
        pending = self._pending()
        if len(pending) == 1:
            self.open_requested.emit(pending[0].id)
            return
        self._menu.clear()
        for job in reversed(self._jobs):
            action = self._menu.addAction(icon(STATE_ICONS[job.state]), self._line(job))
            action.triggered.connect(lambda _=False, job=job: self.open_requested.emit(job.id))
        self._menu.popup(self.mapToGlobal(self.rect().topLeft()))


def _ended(jobs: list[Job]) -> set[str]:
    return {job.id for job in jobs if not job.state.ongoing}
