"""The fourth page: a job as it runs, and how it ended."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWizardPage

from app.window.kit.actions import push_button
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task, show_progress
from app.window.kit.tasks import Task
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import ElidedLabel, confirm, embolden, plain_label
from app.window.wizard.curves import CurvesView
from app.window.wizard.job_watcher import JobWatcher
from app.window.wizard.plan import Plan
from core.system.wording import duration, shortened
from training.jobs.curves import CurveReader
from training.jobs.folder import JobState
from training.jobs.queue import Job, JobQueue

GOES_ON = "You can close this wizard, or FusionSight itself: the job goes on."
UNTOUCHED = "The active model is untouched."


class ProgressPage(QWizardPage):
    restart_requested = Signal()

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._points: CurveReader | None = None
        self._watcher = JobWatcher(plan.queue, self)
        self._watcher.updated.connect(self._show)
        self.setTitle("Progress")

        self.headline = ElidedLabel()
        embolden(self.headline)
        self.bar = QProgressBar(textVisible=False)
        self.explanation = plain_label(wrap=True)
        self.curves = CurvesView()
        self.log = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        tip, stop = "Keep the best model so far.", partial(self._signal_job, plan.queue.stop_early)
        self.stop_button = push_button("&Stop early", stop, "flag-checkered", tip)
        tip = "End the job and make no model."
        self.cancel_button = push_button("Cancel &job", self._ask_to_cancel, "cancel", tip)
        tip = "Carry on from the last checkpoint."
        self.resume_button = push_button("&Resume", self._check_and_resume, "play", tip)
        tip, restart = "Go back to the first page.", self.restart_requested.emit
        self.restart_button = push_button("Start &over", restart, "restart", tip)
        tip = "What the job's process printed."
        self.log_button = push_button("&Log", self._watcher.poll, "text-box-outline", tip)
        self.log_button.setCheckable(True)

        layout = column(self, self.headline, self.bar, self.explanation, margin=MARGIN)
        layout.addWidget(self.curves, 100)
        layout.addWidget(self.log, 100)
        layout.addStretch(1)
        buttons = self.stop_button, self.cancel_button, self.resume_button, self.restart_button
        layout.addLayout(row(*buttons, None, self.log_button))

    def initializePage(self) -> None:
        plan = self._plan
        self._follow(plan.job)
        if plan.job is None:
            self.headline.setText("Starting")
            self.restart_button.hide()
            task = Task(lambda _: plan.start(), self)
            task.succeeded.connect(self._follow)
            task.failed.connect(self._show_refusal)

    def isComplete(self) -> bool:
        return self._plan.job is not None and self._plan.job.state.succeeded

    def nextId(self) -> int:
        job = self._plan.job
        return -1 if job and job.request.command == "noise" else super().nextId()

    def _follow(self, job: Job | None) -> None:
        self._points = CurveReader(self._plan.queue.folder(job.id).points) if job else None
        self.curves.show_stages({})
        self._watcher.watch(job)

    def _show_refusal(self, message: str) -> None:
        self.headline.setText("The job could not be started")
        self.explanation.setText(message)
        self.restart_button.show()

    def _show(self) -> None:
        job = self._plan.job = self._watcher.job
        if self._points and self._points.catch_up():
            self.curves.show_stages(self._points.stages)
            self._watcher.keep_polling()
        self.curves.show_saved(job.status.saved_accuracy if job else {})
        self.headline.setText(_headline(job) if job else "This job has been removed")
        self.explanation.setText(_explanation(job, self._plan.queue) if job else "")
        self._show_controls(job)
        if job and job.state.ongoing:
            show_progress(self.bar, min(job.status.done, job.status.total), job.status.total)
        elif job and not job.seen:
            self._plan.queue.mark_seen(job)
        if job and self.log_button.isChecked():
            self._show_log(job)
        self.completeChanged.emit()

    def _show_controls(self, job: Job | None) -> None:
        ongoing = bool(job and job.state.ongoing)
        has_curves = bool(self._points and self._points.stages)
        self.bar.setVisible(ongoing)
        self.curves.setVisible(has_curves and not self.log_button.isChecked())
        self.log.setVisible(self.log_button.isChecked())
        self.stop_button.setVisible(ongoing)
        self.cancel_button.setVisible(ongoing)
        self.resume_button.setVisible(bool(job and job.resumable))
        self.restart_button.setVisible(not ongoing)
        if job:
            running = job.state is JobState.RUNNING and not (job.stopping or job.cancelling)
            self.stop_button.setEnabled(running and has_curves)
            self.cancel_button.setEnabled(not job.cancelling)

    def _show_log(self, job: Job) -> None:
        text = self._plan.queue.log_tail(job) or "The job has printed nothing."
        if text != self.log.toPlainText():
            self.log.setPlainText(text)

    def _signal_job(self, signal: Callable[[Job], None]) -> None:
        if self._plan.job:
            signal(self._plan.job)
            self._watcher.poll()

    def _ask_to_cancel(self) -> None:
        cancel = partial(self._signal_job, self._plan.queue.cancel)
        confirm(self, "End this job without a result?", "End the job", cancel)

    def _check_and_resume(self) -> None:
        job, queue = self._plan.job, self._plan.queue
        if job is None:
            return

        def resume() -> None:
            task = run_task(self, lambda _: queue.resume(job), self._follow)
            self._disable_resume_during(task)

        def ask(files: list[str]) -> None:
            if files:
                listed = "\n".join(shortened(file, 300) for file in files)
                confirm(self, f"This job reads weights from:\n{listed}", "Resume", resume)
            else:
                resume()

        self._disable_resume_during(run_task(self, lambda _: queue.weights_files(job), ask))

    def _disable_resume_during(self, task: Task) -> None:
        self.resume_button.setEnabled(False)
        task.finished.connect(lambda: self.resume_button.setEnabled(True))


def _headline(job: Job) -> str:
    left = job.status.seconds_left
    timed = job.state is JobState.RUNNING and not job.cancelling
    return job.status_text + (f", about {duration(left)} left" if timed and left else "")


def _explanation(job: Job, queue: JobQueue) -> str:
    if job.state.succeeded:
        return shortened(job.status.message, 600)
    if not job.state.ongoing:
        return f"{shortened(job.status.message, 600)} {UNTOUCHED}".strip()
    if job.stopping:
        return "Stopping early. The best model so far is being finished and saved."
    others = queue.jobs() if job.state is JobState.QUEUED else []
    ahead = [f"Ahead of it: {each}\n" for each in others if each.state.ongoing and each.id < job.id]
    return f"{''.join(ahead[:1])}{GOES_ON}"
