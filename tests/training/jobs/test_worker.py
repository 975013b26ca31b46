import errno
import json
import math
import sqlite3

import pytest

from core.system.errors import UserError
from training.jobs.folder import JobFolder, JobState, Status, read_record
from training.jobs.worker import working_as_job
from training.monitoring import failures
from training.monitoring.reporter import Comparison


@pytest.fixture
def folder(tmp_path):
    return JobFolder(tmp_path / "job")


def status(folder):
    return read_record(folder.status, Status)


def test_a_job_writes_its_progress_its_curves_and_its_result(folder):
    comparison = Comparison(active_id=1, new={"fused": 1}, active={"fused": 0}, samples=4, split="")
    with working_as_job(folder.path) as reporter:
        reporter.progress("Depth stream", 3, 10)
        assert status(folder) == Status(
            state=JobState.RUNNING, activity="Depth stream", done=3, total=10
        )
        reporter.point("depth", 3, loss=0.5)
        reporter.point("depth", 4, loss=math.nan, accuracy=0.25)
        reporter.conclude("Made model 2.", model_id=2, comparison=comparison)

    end = status(folder)
    assert (end.state, end.message, end.model_id) == (JobState.FINISHED, "Made model 2.", 2)
    assert end.comparison == comparison
    assert list(map(json.loads, folder.points.read_text().splitlines())) == [
        {"stage": "depth", "step": 3, "loss": 0.5},
        {"stage": "depth", "step": 4, "accuracy": 0.25},
    ]


@pytest.mark.parametrize("name", ["status.json", "process.json", "points.jsonl", "spare"])
def test_a_job_does_not_write_over_a_file_of_the_users(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(UserError, match=f"{name} already exists"), working_as_job(tmp_path):
        pass
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "{}"}


def test_stopping_early_is_an_outcome_only_if_the_work_heard_of_it(folder):
    with working_as_job(folder.path) as reporter:
        assert not reporter.should_stop_early()
        folder.stop_flag.touch()
    assert status(folder).state is JobState.FINISHED

    with working_as_job(folder.path) as reporter:
        folder.stop_flag.touch()
        assert reporter.should_stop_early()
    assert status(folder).state is JobState.STOPPED_EARLY


def test_cancelling_ends_the_work_at_its_next_report(folder):
    def work():
        with working_as_job(folder.path) as reporter:
            folder.cancel_flag.touch()
            reporter.progress("Depth stream", 0, 10)

    with pytest.raises(UserError, match="cancelled"):
        work()
    assert status(folder).state is JobState.CANCELLED


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (UserError("The loss became NaN."), "The loss became NaN."),
        (OSError(errno.ENOSPC, "No space left on device"), failures.FULL_DISK),
        (sqlite3.OperationalError("database or disk is full"), failures.FULL_DISK),
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), failures.NO_GPU_MEMORY),
        (MemoryError(), failures.NO_MEMORY),
    ],
)
def test_expected_failures_are_put_plainly(folder, error, message):
    with pytest.raises(UserError) as raised, working_as_job(folder.path):
        raise error
    assert str(raised.value) == message
    assert (status(folder).state, status(folder).message) == (JobState.FAILED, message)


def test_pytorchs_own_lack_of_memory_is_recognised(folder):
    import torch

    with pytest.raises(UserError, match="ran out of memory"), working_as_job(folder.path):
        torch.empty(2**60, dtype=torch.uint8)


def test_a_bug_is_recorded_and_keeps_its_traceback(folder):
    with pytest.raises(KeyError), working_as_job(folder.path):
        raise KeyError("fusion")
    assert status(folder).state is JobState.FAILED
    assert "KeyError('fusion')" in status(folder).message
