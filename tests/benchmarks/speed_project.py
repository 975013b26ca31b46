"""Storing, importing and reviewing. The two-minute recording is among the window's stress runs."""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from core.frame import Region
from core.project.folder import SessionFolder
from core.project.project import Project
from core.project.recorder import Recorder
from tests.benchmarks.table import Row, median_ms
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset

SESSION_FRAMES, CLASSES = 100, 50


def measure(data, scratch):
    start = time.perf_counter()
    dataset = read_dataset(data / "washington-scenes/table/table_1")
    import_dataset(Project(scratch / "imported"), dataset)
    detail = f"{len(dataset.frames)} frames, each decoded and checked"
    yield Row("Importing table_1", time.perf_counter() - start, "s", detail=detail)

    views = []
    for checked in dataset.frames[20:50]:
        frame = checked.files.load()
        views.append((frame, [(each.label, masked(each, frame)) for each in checked.samples]))
    yield recording(Project(scratch / "recorded"), views)
    for samples in (5_000, 50_000):
        yield from reviewing(large_project(scratch / str(samples), views, samples), samples)


def masked(sample, frame):
    return Region(sample.box, frame.depth_mm[sample.box.slices] > 0)


def recording(project, views, frames=600):
    start, cpu_start = time.perf_counter(), time.process_time()
    recorder = Recorder(project, "speed")
    for view in islice(cycle(views), frames):
        recorder.add(*view, wait=True)
    rate = recorder.stop().saved / (time.perf_counter() - start)
    cpu_ms = (time.process_time() - cpu_start) / frames * 1000
    size = sum(path.stat().st_size for path in project.folder.rglob("*")) / frames / 1000
    detail = f"{cpu_ms:.1f} ms of CPU and {size:.0f} kB a frame"
    return Row("Recording real 640×480 frames, unpaced", rate, "fps", at_least=30, detail=detail)


def large_project(folder, views, samples):
    """The costliest shape, a frame for each sample. Its files are hard links to one session's."""
    project = Project(folder)
    recorder = Recorder(project, "session")
    for frame, labelled in islice(cycle(views), SESSION_FRAMES):
        recorder.add(frame, labelled[:1], wait=True)
    recorder.stop()
    first = project.sessions()[0].folder
    with project.database.writing() as db:
        db.executemany("INSERT INTO classes VALUES (NULL, ?)", [(str(n),) for n in range(CLASSES)])
        for session in range(2, samples // SESSION_FRAMES + 1):
            shutil.copytree(first, SessionFolder(folder, session).path, copy_function=os.link)
            copy_rows(db, session)
    return project


def copy_rows(db, session):
    values = {"session": session, "offset": (session - 1) * SESSION_FRAMES, "classes": CLASSES}
    for statement in (
        "INSERT INTO sessions SELECT :session, name, kind, created, state FROM sessions LIMIT 1",
        """INSERT INTO frames SELECT id + :offset, :session, number, time, color_suffix, width,
            height, fx, fy, cx, cy, digest FROM frames WHERE session_id = 1""",
        """INSERT INTO boxes SELECT NULL, frame_id + :offset, :session % :classes + 1, deleted,
            hex(randomblob(16)), x0, y0, x1, y1, mask FROM boxes
            WHERE frame_id IN (SELECT id FROM frames WHERE session_id = 1)""",
    ):
        db.execute(statement, values)


def reviewing(project, samples):
    command = [sys.executable, "-m", "tests.benchmarks.gallery_probe", project.folder]
    found = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    what = f"Opening {found['samples']:,} samples and showing the gallery"
    detail = f"{found['pictures']} pictures in view; {found['cpu_s']:.2f} s of CPU"
    yield Row(what, found["seconds"], "s", at_most=2, detail=detail)
    yield Row(
        f"{what}: more memory",
        found["memory_mb"],
        "MB",
        at_most=300,
        detail="peak, after paging through 20 screens",
    )
    listing_ms, classes_ms = median_ms(project.samples, project.classes, rounds=3)
    detail = f"{classes_ms:.0f} ms for the classes"
    yield Row(f"Listing {samples:,} samples for training", listing_ms, "ms", detail=detail)
