"""Small projects to run jobs in, and ways of waiting for those jobs."""

import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

from core.cameras.demo import Simulation
from core.project.project import Project
from core.project.recorder import Recorder
from core.system.processes import child_environment
from training.exports.coco import export_coco
from training.jobs.folder import JobFolder, Owner, Request, read_record, write_record
from training.jobs.queue import JobQueue
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest
from training.train import train

PATIENCE_S = 280
# A job that reports once, and is then as silent as a stalled download until its input closes.
STALLED_JOB = """
import sys, pathlib
from training.jobs.worker import working_as_job
with working_as_job(pathlib.Path(sys.argv[1])) as reporter:
    reporter.progress("Downloading", 1, 4)
    print(flush=True)
    sys.stdin.read()
"""


def record(project, kinds=("mug", "ball"), seed=0, frames=6):
    simulation = Simulation(seed, kinds=kinds, size=(320, 240))
    recorder = Recorder(project, f"Table {seed}")
    for step in range(frames):
        frame, objects = simulation.render(step)
        recorder.add(frame, [(each.kind, each.region) for each in objects], wait=True)
    recorder.stop()
    return project


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def ended(queue, job):
    wait_until(lambda: not queue.folder(job.id).process_is_alive())
    return queue.find(job.id)


def process_of(queue, job):
    return psutil.Process(read_record(queue.folder(job.id).owner, Owner).pid)


def end_all(project):
    queue = JobQueue(project)
    for job in queue.jobs():
        queue.cancel(job)
    for job in queue.jobs():
        ended(queue, job)


@contextmanager
def stalled_job(project):
    """Holds the head of the queue until the block ends."""
    folder = JobFolder(project.folder / "jobs" / "000001-0000abcd")
    write_record(folder.request, Request(command="train", title="<b>Held</b> & up"))
    with subprocess.Popen(
        [sys.executable, "-c", STALLED_JOB, folder.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=child_environment(),
    ) as process:
        process.stdout.readline()
        yield JobQueue(project).find(folder.path.name)


def train_quickly(project, activate=True):
    return train(
        project, TrainingRequest(recipe=load_recipe("quick")), device="cpu", activate=activate
    )


def dataset(folder, kinds=("mug", "ball"), seed=5):
    """Another table's frames, labelled, as a user would have them on disk."""
    export_coco(record(Project(folder / "source"), kinds, seed), folder / "other table")
    return folder / "other table"
