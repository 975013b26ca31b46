"""Keeping a page up to date with one job."""

from PySide6.QtCore import QObject, QTimer, Signal

from training.jobs.queue import Job, JobQueue

POLL_MS = 300


class JobWatcher(QObject):
    updated = Signal()  # `job` is fresh, and None if the job has been removed

    def __init__(self, queue: JobQueue, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None
        self._queue = queue
        self._closed = False
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.poll)

    def watch(self, job: Job | None) -> None:
        self.job = job
        self.keep_polling()
        self.poll()

    def keep_polling(self) -> None:
        """Poll at least once more, even if the job has ended."""
        self._timer.start()

    def close(self) -> None:
        """For good, so that a page which nobody sees does not count the job's end as seen."""
        self._closed = True

    def poll(self) -> None:
        if self._closed:
            self._timer.stop()
            return
        self.job = self._queue.find(self.job.id) if self.job else None
        if not (self.job and self.job.state.ongoing):
            self._timer.stop()
        self.updated.emit()
