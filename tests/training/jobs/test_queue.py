import json
import shutil
import subprocess
import sys

import psutil
import pytest

from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from core.system.processes import child_environment
from tests.commands import refusal
from tests.training.jobs.benches import end_all, ended, process_of, record, stalled_job, wait_until
from training.jobs.folder import JobFolder, JobState, Owner, Request, write_record
from training.jobs.queue import ENDED_KEPT, JobQueue

QUICK = 'based_on = "quick"\n'
MISSPELT = QUICK + "sede = 1\n"
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "mes pièces")
    project.ensure_created()
    yield project
    end_all(project)


@pytest.fixture
def queue(project):
    return JobQueue(project)


def abandoned_job(project, name="000001-0000abcd", pid=1):
    folder = JobFolder(project.folder / "jobs" / name)
    write_record(folder.request, Request(command="train", title="Theirs"))
    write_record(folder.owner, Owner(pid=pid))
    folder.recipe.write_text(MISSPELT)
    return folder


def test_a_job_outlives_its_starter_and_ignores_the_users_own_modules(project, queue, tmp_path):
    record(project)
    (tmp_path / "app.py").write_text("raise SystemExit('the wrong app')")
    (tmp_path / "core").mkdir()
    (tmp_path / "core" / "__init__.py").write_text("raise SystemExit('the wrong core')")
    starter = f"""
from pathlib import Path
from core.project.project import Project
from training.jobs.queue import JobQueue
JobQueue(Project(Path({project.folder.name!r}))).train({QUICK!r}, "Quick", "cpu")
"""
    with stalled_job(project):
        command = [sys.executable, "-P", "-c", starter]
        subprocess.run(command, cwd=tmp_path, env=child_environment(), check=True)
        job = queue.jobs()[-1]
        wait_until(queue.folder(job.id).spare.exists)
        process = process_of(queue, job)
        assert queue.find(job.id).state is JobState.QUEUED
        assert not process.net_connections()
        if sys.platform != "win32":
            assert process.nice() >= min(19, psutil.Process().nice() + 10)

    job = ended(queue, job)
    assert job.state is JobState.FINISHED, queue.log_tail(job)
    store = ModelStore(project)
    assert store.ids() == [job.status.model_id]
    assert store.active_id() is None


def test_jobs_wait_their_turn_and_can_be_cancelled_while_they_do(project, queue):
    with stalled_job(project) as first:
        assert first.status_text == "Downloading, 25%"
        second, third = (queue.train(MISSPELT, title, "cpu") for title in ("Second", "Third"))
        queue.cancel(second)
        assert ended(queue, second).state is JobState.CANCELLED
        wait_until(queue.folder(third.id).spare.exists)
        assert queue.find(third.id).status_text == "Waiting to start"

    third = ended(queue, third)
    assert third.state is JobState.FAILED
    assert "sede" in third.status.message
    assert [job.id for job in queue.jobs()] == [first.id, second.id, third.id]


def test_a_killed_job_is_noticed_and_frees_the_queue(project, queue):
    with stalled_job(project) as first:
        second = queue.train(MISSPELT, "Second", "cpu")
        process_of(queue, first).kill()
        first = ended(queue, first)
        assert (first.state, first.resumable) == (JobState.INTERRUPTED, True)
        assert ended(queue, second).state is JobState.FAILED


def test_cancelling_ends_a_job_that_has_stopped_reporting(project, queue):
    with stalled_job(project) as job:
        queue.cancel(job)
        assert queue.find(job.id).status_text == "Cancelling…"
        assert ended(queue, job).state is JobState.CANCELLED


def test_only_the_latest_ended_jobs_are_kept(project, queue):
    for number in range(1, ENDED_KEPT + 4):
        abandoned_job(project, f"{number:06d}-0000abcd")
    queue.train(MISSPELT, "New", "cpu")
    assert [int(job.id[:6]) for job in queue.jobs()] == list(range(4, ENDED_KEPT + 5))


def test_looking_creates_no_project(tmp_path):
    assert JobQueue(Project(tmp_path / "none")).jobs() == []
    assert not (tmp_path / "none").exists()


def test_a_copied_job_is_not_taken_for_the_process_that_now_has_its_id(project, queue):
    abandoned_job(project, pid=psutil.Process().pid)
    assert [job.state for job in queue.jobs()] == [JobState.INTERRUPTED]


@pytest.mark.parametrize(
    "change",
    [
        {"command": "export"},
        {"device": "--project=elsewhere"},
        {"arguments": ["-c", "print(1)"]},
        {"format": 2},
        {"title": "x" * 2_000_000},
    ],
)
def test_a_request_that_we_did_not_write_is_no_job(project, queue, change):
    folder = abandoned_job(project)
    folder.request.write_text(json.dumps(json.loads(folder.request.read_text()) | change))
    assert queue.jobs() == []


def test_resuming_tells_which_files_it_would_read(project, queue, tmp_path):
    weights = tmp_path / "elsewhere.safetensors"
    abandoned_job(project).recipe.write_text(f"{QUICK}weights.depth = '{weights}'")
    assert queue.weights_files(queue.jobs()[0]) == [str(weights)]


@needs_links
def test_nothing_is_read_or_written_through_a_jobs_links(project, queue, tmp_path):
    outside = tmp_path / "diary.txt"
    outside.write_text("mine\n")
    folder = abandoned_job(project)
    for path in (folder.log, folder.points, folder.spare, folder.seen_flag, folder.stop_flag):
        path.symlink_to(outside)
    (job,) = queue.jobs()

    assert queue.log_tail(job) == ""
    queue.mark_seen(job)
    queue.stop_early(job)
    resumed = ended(queue, queue.resume(job))

    assert queue.folder(resumed.id).points.read_text() == ""
    assert queue.jobs() == [resumed]
    assert outside.read_text() == "mine\n"


@needs_links
def test_a_typed_command_does_not_write_through_a_link_either(project, tmp_path):
    folder = abandoned_job(project)
    folder.points.symlink_to(tmp_path / "diary.txt")
    assert "is a link" in refusal("train", "--project", project.folder, "--job", folder.path)


@needs_links
def test_folders_that_link_out_of_the_project_are_left_alone(project, queue, tmp_path):
    job, jobs = abandoned_job(project).path, project.folder / "jobs"
    job.symlink_to(shutil.move(job, tmp_path))
    (jobs / "000002-0000abcd").symlink_to(jobs / "000002-0000abcd")
    assert queue.jobs() == []

    shutil.rmtree(jobs)
    jobs.symlink_to(tmp_path)
    assert queue.jobs() == []
    with pytest.raises(UserError, match="link"):
        queue.train(QUICK, "Mine", "cpu")
