"""The job's own side: waits its turn, writes its progress, and obeys the flags in its folder."""

import math
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from core.system.errors import UserError
from core.system.files import write_atomically
from core.system.processes import end_tree
from core.system.progress import Cancelled
from training.jobs.folder import (
    MAX_SECONDS,
    JobFolder,
    JobState,
    Owner,
    Point,
    Request,
    Status,
    job_folders,
    read_record,
    write_record,
)
from training.monitoring.failures import explaining_shortages
from training.monitoring.reporter import Comparison, Reporter

REPORT_EVERY_S = 0.25
SPARE_BYTES = 64 * 1024
CANCEL_GRACE_S = 5.0


class JobReporter(Reporter):
    def __init__(self, folder: JobFolder) -> None:
        super().__init__()
        self._folder = folder
        self._status = Status(state=JobState.RUNNING)
        self._reported_at = -math.inf
        self._activity_start = (0.0, 0)  # its time, and how much was done already
        self._stopped_early = False

    def progress(self, activity: str, done: int, total: int) -> None:
        now = time.monotonic()
        if activity != self._status.activity:
            self._activity_start = (now, done)
        elif now - self._reported_at < REPORT_EVERY_S:
            return
        if self._folder.cancel_flag.exists():
            raise Cancelled
        self._reported_at = now
        left = self._seconds_left(now, done, total)
        self._update(activity=activity, done=int(done), total=int(total), seconds_left=left)
        write_record(self._folder.status, self._status)

    def point(self, stage: str, step: int, **values: float) -> None:
        if not math.isfinite(values.get("loss", 0)):
            del values["loss"]  # The trainer explains it; a curve cannot show it.
        point = Point(stage=stage, step=step, **values)
        with self._folder.points.open("a", encoding="utf-8") as points:
            points.write(point.model_dump_json(exclude_none=True) + "\n")

    def should_stop_early(self) -> bool:
        self._stopped_early = self._stopped_early or self._folder.stop_flag.exists()
        return self._stopped_early

    def conclude(
        self,
        summary: str,
        *,
        model_id: int | None = None,
        comparison: Comparison | None = None,
        saved_accuracy: Mapping[str, float] | None = None,
    ) -> None:
        self._update(message=summary, model_id=model_id, comparison=comparison)
        self._update(saved_accuracy=dict(saved_accuracy or {}))

    def succeed(self) -> None:
        state = JobState.STOPPED_EARLY if self._stopped_early else JobState.FINISHED
        self.end(state, self._status.message)

    def end(self, state: JobState, message: str) -> None:
        self._update(state=state, message=message, seconds_left=None)
        for spent in (self._folder.spare, self._folder.cancel_flag, self._folder.stop_flag):
            spent.unlink(missing_ok=True)
        write_record(self._folder.status, self._status)

    def _seconds_left(self, now: float, done: int, total: int) -> float | None:
        began, done_then = self._activity_start
        if not done_then < done <= total:
            return None
        return min((now - began) / (done - done_then) * (total - done), MAX_SECONDS)

    def _update(self, **changes: object) -> None:
        self._status = self._status.model_copy(update=changes)


@contextmanager
def working_as_job(path: Path) -> Iterator[Reporter]:
    """Run the block as the job in this folder, and record how it ends."""
    folder = JobFolder(path.resolve())
    _refuse_others_files(folder)
    reporter = JobReporter(folder)
    try:
        with explaining_shortages(), _enforcing_cancel(folder, reporter):
            write_record(folder.owner, Owner(pid=os.getpid()))
            write_atomically(folder.spare, os.urandom(SPARE_BYTES))
            if folder.points.is_symlink():
                raise UserError(f"{folder.points} is a link. Give the job a new folder.")
            _wait_for_turn(folder)
            reporter.progress("Starting", 0, 0)
            yield reporter
    except (Cancelled, KeyboardInterrupt):
        reporter.end(JobState.CANCELLED, "")
        raise UserError("The job was cancelled.") from None
    except (UserError, OSError) as error:
        reporter.end(JobState.FAILED, str(error))
        raise
    except Exception as error:
        reporter.end(JobState.FAILED, f"An unexpected error stopped the job: {error!r:.500}")
        raise
    reporter.succeed()


def _refuse_others_files(folder: JobFolder) -> None:
    """A job may replace an earlier job's files, and nothing else."""
    for path, kind in (folder.owner, Owner), (folder.request, Request):
        with suppress(UserError):
            read_record(path, kind)
            return
    for path in folder.owner, folder.status, folder.points, folder.spare:
        if path.exists():
            raise UserError(f"{path} already exists and is not a job's. Give the job a new folder.")


def _wait_for_turn(folder: JobFolder) -> None:
    """Each job waits for those before it, so the queue needs no window and no server."""
    for earlier in job_folders(folder.path.parent):
        while earlier.path.name < folder.path.name and earlier.process_is_alive():
            if folder.cancel_flag.exists():
                raise Cancelled
            time.sleep(REPORT_EVERY_S)


@contextmanager
def _enforcing_cancel(folder: JobFolder, reporter: JobReporter) -> Iterator[None]:
    """End a cancelled job that reports no progress, as in a stalled download.

    This is as safe as being killed, which every writer of the project has to survive anyway.
    """
    over = threading.Event()

    def watch() -> None:
        while not over.wait(REPORT_EVERY_S):
            if folder.cancel_flag.exists() and not over.wait(CANCEL_GRACE_S):
                reporter.end(JobState.CANCELLED, "")
                end_tree(os.getpid())

    watcher = threading.Thread(target=watch, name="cancel watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
