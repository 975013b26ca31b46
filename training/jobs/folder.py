"""A job's folder: all that the job's process and its watchers know of each other.

The folder may have come with someone else's project. So it holds choices and never a command or
a path to write to, and nothing is written through a file that is already there.
"""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypeVar

import psutil
from pydantic import Field, ValidationError

from core.system.errors import UserError, explain
from core.system.files import write_atomically
from core.system.validated import Validated
from training.monitoring.reporter import Comparison

JOB_NAME = re.compile(r"[0-9]{6}-[0-9a-f]{8}")  # its place in the queue, and a unique tag
MAX_JOBS = 40
MAX_SECONDS = 1e9
MAX_RECORD_BYTES = 1_000_000
SHARING_RETRIES = 20
T = TypeVar("T")
R = TypeVar("R", bound=Validated)


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED_EARLY = "stopped early"
    CANCELLED = "cancelled"
    FAILED = "failed"
    INTERRUPTED = "interrupted"  # its process went without a word

    @property
    def ongoing(self) -> bool:
        return self in (JobState.QUEUED, JobState.RUNNING)

    @property
    def succeeded(self) -> bool:
        return self in (JobState.FINISHED, JobState.STOPPED_EARLY)


class Request(Validated):
    """What the user asked for."""

    format: Literal[1] = 1
    command: Literal["train", "noise"]
    title: str = Field(max_length=200)
    device: Literal["auto", "cpu", "cuda"] = "auto"


class Status(Validated):
    state: JobState = JobState.QUEUED
    activity: str = ""
    done: int = Field(default=0, ge=0, lt=2**63)
    total: int = Field(default=0, ge=0, lt=2**63)
    seconds_left: float | None = Field(default=None, ge=0, le=MAX_SECONDS)  # of this activity
    message: str = ""  # what came of the job, or why nothing did
    model_id: int | None = None
    comparison: Comparison | None = None
    saved_accuracy: dict[str, float] = Field(default_factory=dict)  # of each stage's part


class Point(Validated):
    stage: str
    step: int = Field(ge=0, le=10**12)
    loss: float | None = None
    accuracy: float | None = None
    validation_accuracy: float | None = None


class Owner(Validated):
    pid: int = Field(gt=0, lt=2**31)


class JobFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.request = path / "request.json"
        self.recipe = path / "recipe.toml"
        self.owner = path / "process.json"
        self.status = path / "status.json"
        self.points = path / "points.jsonl"
        self.log = path / "log.txt"
        self.spare = path / "spare"  # room kept for reporting a full disk
        self.cancel_flag = path / "cancel"
        self.stop_flag = path / "stop-early"
        self.seen_flag = path / "seen"

    def process_is_alive(self) -> bool:
        """Ids are reused and may be another machine's, so the process must name this folder."""
        try:
            words = psutil.Process(read_record(self.owner, Owner).pid).cmdline()
        except (UserError, OSError, psutil.Error):
            return False
        return any(Path(word).name == self.path.name for word in words)


def job_folders(parent: Path) -> list[JobFolder]:
    """The latest jobs in `parent` that have been started, oldest first."""
    paths = sorted(path for path in parent.glob("*") if JOB_NAME.fullmatch(path.name))
    folders = (JobFolder(path) for path in paths[-MAX_JOBS:] if not is_link(path))
    return [folder for folder in folders if folder.owner.is_file()]


def is_link(path: Path) -> bool:
    """A Windows junction is no symlink, and shows only by where it leads."""
    return path.is_symlink() or path.resolve() != path.parent.resolve() / path.name


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def read_small_file(path: Path) -> bytes:
    if not is_plain_file(path) or path.stat().st_size > MAX_RECORD_BYTES:
        raise UserError(f"{path} is missing, is a link, or is too large for a job's file.")
    return path.read_bytes()


def read_record(path: Path, kind: type[R]) -> R:
    try:
        return kind.model_validate_json(_patiently(lambda: read_small_file(path)))
    except ValidationError as error:
        raise UserError(f"{path} is damaged or from a newer version: {explain(error)}") from error


def write_record(path: Path, record: Validated) -> None:
    _patiently(lambda: write_atomically(path, record.model_dump_json().encode()))


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses a file for a moment while one process reads it and another replaces it."""
    for _ in range(SHARING_RETRIES):
        with suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()
