"""A project's background jobs, as their watchers see them. All state is in the jobs' folders."""

import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.project.project import Project
from core.system.errors import UserError
from core.system.files import write_atomically
from training.jobs.curves import CurveReader
from training.jobs.folder import (
    JobFolder,
    JobState,
    Request,
    Status,
    is_link,
    is_plain_file,
    job_folders,
    read_record,
    read_small_file,
    write_record,
)
from training.jobs.launch import launch

MAX_ONGOING = 10
ENDED_KEPT = 10
LAST_NUMBER = 999_999
LOG_TAIL_BYTES = 8000
INTERRUPTED = (
    "The job ended without warning. The computer may have been shut down, "
    "or have run out of memory."
)


@dataclass(frozen=True)
class Job:
    """How a job stood when it was last looked at."""

    id: str
    request: Request
    status: Status
    cancelling: bool
    stopping: bool  # early
    seen: bool  # the user has looked at how it ended

    def __str__(self) -> str:
        title = self.request.title
        repeated = f"{title.partition(' ')[0]}: "  # as in "Training (finetune): Training: depth"
        return f"{title}: {self.status_text.removeprefix(repeated)}"

    @property
    def state(self) -> JobState:
        return self.status.state

    @property
    def status_text(self) -> str:
        """A few words on where the job is, such as "Depth stream, 40%"."""
        if not self.state.ongoing:
            return self.state.capitalize()
        if self.cancelling:
            return "Cancelling…"
        if self.state is JobState.QUEUED:
            return "Waiting to start"
        status = self.status
        return status.activity + (f", {status.done / status.total:.0%}" if status.total else "")

    @property
    def wants_attention(self) -> bool:
        """It has ended with a model to judge or a problem to read, and nobody has looked yet."""
        routine = self.state.ongoing or (self.state.succeeded and self.request.command == "noise")
        return not (routine or self.seen)

    @property
    def resumable(self) -> bool:
        return self.request.command == "train" and not (self.state.ongoing or self.state.succeeded)


class JobQueue:
    """Jobs run one at a time, in the order in which they were added."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.folder.resolve() / "jobs"

    def jobs(self) -> list[Job]:
        """Oldest first. A folder that is damaged, or from a newer version, is no job of ours."""
        jobs = []
        for folder in self._folders():
            with suppress(UserError, OSError):
                jobs.append(_look_at(folder))
        return jobs

    def find(self, job_id: str) -> Job | None:
        with suppress(UserError, OSError):
            return _look_at(self.folder(job_id))
        return None

    def folder(self, job_id: str) -> JobFolder:
        for folder in self._folders():
            if folder.path.name == job_id:
                return folder
        raise UserError("This job has been removed.")

    def train(self, recipe_text: str, title: str, device: str) -> Job:
        """The model that it makes is saved, and left for the user to make active."""
        request = Request.model_validate({"command": "train", "title": title, "device": device})
        return self._train(request, recipe_text.encode())

    def build_noise(self, sources: Sequence[Path]) -> Job:
        folder = self._new_folder(Request(command="noise", title="Noise patterns"))
        return self._start(folder, ["noise", *(str(source.resolve()) for source in sources)])

    def weights_files(self, job: Job) -> list[str]:
        """The files that resuming would read. The job may be a stranger's, so ask first."""
        from training.recipes.files import load_recipe

        recipe = self.folder(job.id).recipe
        read_small_file(recipe)  # refuses a link
        return load_recipe(recipe).weights.files

    def resume(self, job: Job) -> Job:
        """Carry on in a new folder, so that nothing is written through the old one's files."""
        old = self.folder(job.id)
        resumed = self._train(job.request, read_small_file(old.recipe), old.points)
        self.remove(job)
        return resumed

    def cancel(self, job: Job) -> None:
        """End the job with no result. Its checkpoints stay, so that it can be resumed."""
        if job.state.ongoing:
            write_atomically(self.folder(job.id).cancel_flag, b"")

    def stop_early(self, job: Job) -> None:
        """Have the job finish with the best model so far."""
        write_atomically(self.folder(job.id).stop_flag, b"")

    def mark_seen(self, job: Job) -> None:
        with suppress(UserError, OSError):  # A read-only project can still be looked at.
            write_atomically(self.folder(job.id).seen_flag, b"")

    def remove(self, job: Job) -> None:
        """Forget an ended job. The model that it made stays."""
        with suppress(UserError):  # It has gone already.
            # Windows holds on to the log until the process has left; without the rest it is no job.
            shutil.rmtree(self.folder(job.id).path, ignore_errors=True)

    def log_tail(self, job: Job) -> str:
        path = self.folder(job.id).log
        if not is_plain_file(path):
            return ""
        with path.open("rb") as log:
            log.seek(max(0, path.stat().st_size - LOG_TAIL_BYTES))
            return log.read().decode(errors="replace")

    def _folders(self) -> list[JobFolder]:
        return [] if is_link(self._folder) else job_folders(self._folder)

    def _train(self, request: Request, recipe: bytes, earlier_points: Path | None = None) -> Job:
        folder = self._new_folder(request)
        write_atomically(folder.recipe, recipe)
        arguments = ["train", "--recipe", str(folder.recipe), "--device", request.device]
        if earlier_points:
            arguments.append("--resume")
            write_atomically(folder.points, CurveReader(earlier_points).whole_lines())
        return self._start(folder, [*arguments, "--no-activate"])

    def _new_folder(self, request: Request) -> JobFolder:
        self._project.ensure_created()
        if is_link(self._folder):
            raise UserError(f"{self._folder} is a link out of the project. Delete the link.")
        if sum(job.state.ongoing for job in self.jobs()) >= MAX_ONGOING:
            raise UserError(f"{MAX_ONGOING} jobs are waiting already. Cancel one, or wait.")
        number = max((int(each.path.name[:6]) for each in self._folders()), default=0) + 1
        if number > LAST_NUMBER:
            raise UserError(f"The jobs in {self._folder} have run out of numbers. Delete them.")
        folder = JobFolder(self._folder / f"{number:06d}-{uuid.uuid4().hex[:8]}")
        write_record(folder.request, request)
        return folder

    def _start(self, folder: JobFolder, arguments: list[str]) -> Job:
        ended = [job for job in self.jobs() if not job.state.ongoing]
        for job in ended[:-ENDED_KEPT]:
            self.remove(job)
        launch(folder, [*arguments, "--project", str(self._folder.parent)])
        return _look_at(folder)


def _look_at(folder: JobFolder) -> Job:
    request = read_record(folder.request, Request)
    status = _status(folder)
    if status.state.ongoing and not folder.process_is_alive():
        status = _status(folder)  # It may have ended properly since the first look.
        if status.state.ongoing:
            status = Status(state=JobState.INTERRUPTED, message=INTERRUPTED)
    return Job(
        folder.path.name,
        request,
        status,
        cancelling=folder.cancel_flag.exists(),
        stopping=folder.stop_flag.exists(),
        seen=folder.seen_flag.exists(),
    )


def _status(folder: JobFolder) -> Status:
    return read_record(folder.status, Status) if folder.status.exists() else Status()
