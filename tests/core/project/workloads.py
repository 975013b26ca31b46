"""Work that other processes do to a project, while a test kills them or takes their disk away.

Each calls `report` with what a user would by then have been told is safe.
"""

import itertools
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

from core.project.lesson import Lesson
from core.project.project import Project
from core.project.recorder import Recorder
from core.system.errors import UserError
from tests.core.project.editing import random_edit
from tests.core.project.making import counts, record, small_frame, small_region
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset
from training.exports import export_coco


def keep_recording(project, report):
    recorder = Recorder(project, "endless")
    for number in itertools.count():
        recorder.add(small_frame(number), [("mug", small_region())], wait=True)
        report(recorder.status().saved)
        if recorder.status().error:
            return recorder.stop()
        time.sleep(0.002)
    return None


def keep_teaching(project, report):
    saved = 0
    for first in itertools.count(step=3):
        lesson = Lesson(project, "mug")
        for number in range(first, first + 3):
            lesson.offer(small_frame(number), small_region(), wait=True)
        saved += lesson.stop().saved
        report(saved)


def importing(project, report, path):
    def progress(activity, done, total):
        if not activity.startswith("Comparing"):
            report(done)

    import_dataset(project, read_dataset(path), progress)


def keep_editing(project, report, seed):
    rng = random.Random(seed)
    while True:
        random_edit(project, rng)
        report(project.revision())


def keep_erasing(project, report):
    while True:
        project.delete_session(record(project, ["mug"], frames=2))
        project.empty_trash()
        report(project.revision())


def record_until_the_disk_is_full(disk):
    """Run as root of a mount namespace of its own, where a small disk can be made."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], check=True)
    project, filler = Project(disk / "project"), disk / "filler"

    def fill(saved):
        if saved and not filler.exists():
            subprocess.run(["dd", "if=/dev/zero", f"of={filler}"], capture_output=True, check=False)

    status = keep_recording(project, fill)
    readable = len([sample.files.load() for sample in project.samples()])
    filler.unlink()
    record(project, ["cap"])
    return {"error": status.error, "saved": status.saved, "readable": readable}


def import_until_the_disk_is_full(folder):
    record(source := Project(folder / "source"), ["mug"], frames=200)
    dataset = read_dataset(export_coco(source, folder / "coco").folder)
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=33m", "tmpfs", disk], check=True)
    project = Project(disk / "project")
    errors = [
        failure_of(lambda: import_dataset(project, dataset)),
        failure_of(lambda: export_coco(source, disk / "coco")),
        keep_recording(project, lambda saved: None).error,
    ]
    outcome = {
        "errors": errors,
        "free": shutil.disk_usage(disk).free,
        "samples": len(project.samples()),
        "files": len(list(disk.rglob("*.png"))),
    }
    project.delete_class(project.classes()[0].id)
    project.empty_trash()
    return outcome | {"left": [str(path) for path in disk.rglob("*.png")]}


def stall_in(export, project, out, stalled):
    def progress(activity, done, total):
        if done == 2:
            stalled.send(None)
            time.sleep(60)

    export(project, out, progress)


def record_to_a_read_only_disk(disk):
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], check=True)
    project = Project(disk / "project")
    record(project, ["mug"])
    subprocess.run(["mount", "-o", "remount,bind,ro", disk], check=True)
    status = keep_recording(project, lambda saved: None)
    creating = failure_of(Project(disk / "new").ensure_created)
    return {"error": status.error, "counts": counts(project), "creating": creating}


def failure_of(action):
    try:
        action()
    except UserError as error:
        return str(error)
    return None


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]))))
