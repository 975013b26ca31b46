import json
import multiprocessing
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from core.cameras.folders.layouts import list_frames
from core.project.project import Project
from core.system.disk import RESERVE_BYTES
from core.system.errors import UserError
from tests.core.project import workloads
from tests.core.project.making import contents, counts, record, small_frame, snapshot
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset
from training.exports import export_coco, export_yolo

ROOT = Path(__file__).parents[3]
SEEDS = range(8)  # for each of five kinds of work
IMPORTED_FRAMES = 150
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture(scope="module")
def processes():
    """Children of a server that has the imports already, so that they start at once."""
    if sys.platform == "win32":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    return context


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    record(source := Project(folder / "source"), ["mug"], IMPORTED_FRAMES)
    return export_coco(source, folder / "coco").folder


def work(workload, project, reported, started, *arguments):
    started.send(None)
    workload(project, lambda value: setattr(reported, "value", value), *arguments)


@pytest.fixture
def kill_during(processes, project):
    """Returns what the workload last reported. Every other kill waits for a first report."""

    def kill(workload, seed, *arguments):
        reported, (ours, theirs) = processes.RawValue("q", 0), processes.Pipe()
        child = processes.Process(
            target=work, args=(workload, project, reported, theirs, *arguments)
        )
        child.start()
        assert ours.poll(60)
        while seed % 2 and not reported.value and child.is_alive():
            time.sleep(0.001)
        time.sleep(random.Random(f"{workload.__name__} {seed}").uniform(0, 0.15))
        child.kill()
        child.join()
        assert child.exitcode != 1, "the workload failed by itself"
        assert_sound(project)
        return reported.value

    return kill


def assert_sound(project):
    contents(project.samples())
    for session in project.sessions():
        assert len([files.load() for files in list_frames(session.folder).frames]) >= session.frames
    project.ensure_created()
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("workload", [workloads.keep_recording, workloads.keep_teaching])
def test_every_frame_reported_saved_survives_a_kill(project, kill_during, workload, seed):
    saved = kill_during(workload, seed)
    frames = [sample.files.load() for sample in project.samples()]
    assert len(frames) >= saved >= seed % 2
    for frame in frames:
        original = small_frame(round((frame.time_s - 1000) * 30))
        assert np.array_equal(frame.depth_mm, original.depth_mm)
    record(project, ["cap"])
    assert counts(project)["cap"] == 3


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_import_carries_on_where_it_stopped(project, kill_during, exported, seed):
    copied = kill_during(workloads.importing, seed, exported)
    assert len(project.samples()) >= copied
    dataset = read_dataset(exported)
    import_dataset(project, dataset)
    assert [sample.key for sample in project.samples()] == [s.key for s in dataset.samples]
    assert len(project.sessions()) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kill_leaves_only_whole_edits(project, kill_during, seed):
    record(project, ["mug", "cap", "bowl"], undoable=False)
    record(project, ["mug"], first=10, undoable=False)
    before = snapshot(project)
    revision = kill_during(workloads.keep_editing, seed, seed)
    assert project.revision() >= revision
    while project.undo():
        pass
    assert snapshot(project) == before


@pytest.mark.parametrize("seed", SEEDS)
def test_emptying_the_trash_can_be_finished_after_a_kill(project, kill_during, seed):
    record(project, ["cap"])
    kill_during(workloads.keep_erasing, seed)
    contents(project.samples())
    project.empty_trash()
    assert counts(project)["cap"] == 3
    folders = list((project.folder / "sessions").iterdir())
    assert len(folders) <= 2  # the first, and one that was still being recorded


def test_emptying_the_trash_clears_a_killed_recordings_unfinished_pictures(project):
    record(project, ["mug"])
    depth = project.sessions()[0].folder / "depth"
    for name in ".000003.png", ".DS_Store":
        (depth / name).touch()
        os.utime(depth / name, (1e9, 1e9))
    (depth / ".000004.png").touch()  # which is still being written
    project.empty_trash()
    assert {path.name for path in depth.glob(".*")} == {".000004.png", ".DS_Store"}
    assert_sound(project)


def write_everything(project, number, exported):
    record(project, ["Mug" if number % 2 else "mug ", f"own {number}"], 20, 1000 * (number + 1))
    import_dataset(project, read_dataset(exported))
    for step in range(10):
        project.rename_session(project.sessions()[0].id, f"{number} {step}")


def test_several_processes_create_and_write_one_project(project, processes, exported):
    with ProcessPoolExecutor(3, processes) as pool:
        writers = [pool.submit(write_everything, project, number, exported) for number in range(3)]
        while not all(writer.done() for writer in writers):
            assert all(sample.files.depth.is_file() for sample in project.samples()[-3:])
            time.sleep(0.01)
    for writer in writers:
        writer.result()
    assert [info.count for info in project.classes()] == [60 + IMPORTED_FRAMES, 20, 20, 20]
    assert len(list(iter(project.undo, None))) == 3 + 1 + 30  # recordings, import, renames
    assert_sound(project)


def test_a_vanished_drive_stops_the_recording_and_keeps_what_was_written(project, tmp_path):
    away = tmp_path / "unplugged"

    def unplug(saved):
        if saved and not away.exists():
            project.folder.rename(away)

    status = workloads.keep_recording(project, unplug)
    assert f"The project {project.folder} cannot be written" in status.error
    assert "drive" in status.error
    assert len(contents(Project(away).samples())) >= status.saved > 0
    assert not project.folder.exists()


def on_a_private_disk(workload, folder):
    can_mount = shutil.which("unshare") and not subprocess.call([*PRIVATE_MOUNTS, "true"])
    if not can_mount:
        pytest.skip("needs Linux's mount namespaces, to make a small disk")
    command = [*PRIVATE_MOUNTS, sys.executable, "-m", workloads.__name__, workload.__name__, folder]
    return json.loads(subprocess.check_output(command, cwd=ROOT))


def test_a_full_disk_stops_the_recording_and_keeps_what_was_written(tmp_path):
    outcome = on_a_private_disk(workloads.record_until_the_disk_is_full, tmp_path)
    assert "full" in outcome["error"]
    assert outcome["readable"] == outcome["saved"] > 0


def test_a_read_only_project_can_be_read_and_says_why_it_cannot_be_written(tmp_path):
    outcome = on_a_private_disk(workloads.record_to_a_read_only_disk, tmp_path)
    assert outcome["counts"] == {"mug": 3}
    assert "read-only" in outcome["error"]
    assert "read-only" in outcome["creating"]


def test_an_import_stops_at_the_reserve_where_deleting_still_works(tmp_path):
    outcome = on_a_private_disk(workloads.import_until_the_disk_is_full, tmp_path)
    assert all("is full" in error for error in outcome["errors"])
    assert outcome["free"] >= RESERVE_BYTES
    assert outcome["files"] == outcome["samples"] > 0
    assert outcome["left"] == []


@pytest.mark.parametrize("export", [export_coco, export_yolo])
def test_a_killed_export_does_not_block_the_next(project, processes, tmp_path, export):
    record(project, ["mug"])
    out, (ours, theirs) = tmp_path / "out", processes.Pipe()
    child = processes.Process(target=workloads.stall_in, args=(export, project, out, theirs))
    child.start()
    assert ours.poll(60)
    with pytest.raises(UserError, match="Another export"):
        export(project, out)
    child.kill()
    child.join()
    assert list(out.glob(".*/**/*.png"))
    (out / ".DS_Store").touch()
    assert export(project, out).frames == 3
    assert list(out.glob(".*")) == [out / ".DS_Store"]


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_killed_correction_is_whole_or_absent(project, kill_during, tmp_path, seed):
    record(project, ["mug"], 60)
    before = contents(project.samples())
    labels = export_coco(project, tmp_path / "coco").folder / "annotations.json"
    labels.write_text(labels.read_text().replace('"depth_scale":1000', '"depth_scale":2000'))
    dataset = read_dataset(labels)
    kill_during(workloads.importing, seed, labels)
    assert contents(project.samples()) in (before, contents(dataset.samples))
    import_dataset(project, dataset)
    assert contents(project.samples()) == contents(dataset.samples)
    assert not list((project.folder / "sessions").glob(".*"))
