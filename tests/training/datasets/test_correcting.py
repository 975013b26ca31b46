"""Importing again with another calibration, and undoing imports."""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from core.cameras.camera import Calibration
from core.cameras.folders.layouts import list_frames
from core.frame import Box, Intrinsics, Region
from core.project.project import Fix, Project
from core.system.disk import DiskFull
from core.system.progress import quietly
from tests.commands import run
from tests.core.project.making import LENS, contents, counts, files_under, small_frame
from tests.disks import leave_room
from tests.training.datasets.making import write_crop, write_pair, write_scene
from training.datasets.checking import check
from training.datasets.dataset import Listing
from training.datasets.importing import import_dataset
from training.datasets.planning import plan_import
from training.datasets.reading import read_dataset

RIGHT = Calibration(1000, LENS)
OTHER_LENS = Intrinsics(70.0, 70.0, 30.0, 20.0)
WRONG = [Calibration(5000, LENS), Calibration(1000, OTHER_LENS), Calibration(10000, OTHER_LENS)]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def pairs(folder, numbers=range(3)):
    for n in numbers:
        write_pair(folder / f"mug/{n}_color.bmp", folder / f"mug/{n}_depth.png", n)
    return folder


def crops(folder, color=True):
    for n in range(3):
        write_crop(folder, f"ball_1_1_{n}", n, f"{n + 1},5", color)
    return folder


def depth_crops(folder):
    return crops(folder, color=False)


def scene(folder):
    return write_scene(folder / "desk_1", [[("mug", 1, 2, 20, 3, 30), ("cap", 1, 5, 9, 5, 9)]] * 3)


def add(project, path, calibration):
    return import_dataset(project, read_dataset(path, calibration))


def keys(samples):
    return [sample.key for sample in samples]


def misread(dataset, **changes):
    """The dataset as a reader without any check of plausibility would give it."""
    samples = [
        dataclasses.replace(each, files=dataclasses.replace(each.files, **changes))
        for each in dataset.samples
    ]
    return check(Listing("misread", samples), quietly)


@pytest.mark.parametrize("wrong", WRONG)
@pytest.mark.parametrize("layout", [pairs, crops, depth_crops, scene])
def test_a_correction_gives_what_a_right_import_would_in_one_step(project, tmp_path, layout, wrong):
    path = layout(tmp_path / "data")
    add(project, path, wrong)
    before, right = project.samples(), read_dataset(path, RIGHT)
    plan = import_dataset(project, right)
    assert (len(plan.corrected), plan.new) == (3, {})
    assert contents(project.samples()) == contents(right.samples)
    assert keys(project.samples()) == keys(right.samples)
    assert not set(keys(before)) & set(keys(right.samples))
    revision = project.revision()
    assert import_dataset(project, right).known == len(before)
    assert project.revision() == revision
    assert project.undo() == "Correct the calibration of 3 frames"
    assert project.samples() == before
    project.redo()
    assert contents(project.samples()) == contents(right.samples)


def test_edits_are_kept_and_the_replay_follows(project, tmp_path):
    def replayed():
        [session] = project.sessions()
        files = list_frames(session.folder).frames[0]
        return session.name, files.intrinsics, files.load().depth_mm.max()

    add(project, path := scene(tmp_path), WRONG[2])
    mug, cap = project.frames(1)[0].boxes
    project.relabel([cap.id], "hat")
    project.fix_boxes([Fix(mug.frame_id, "mug", Region(Box(1, 1, 9, 9)), mug.id)])
    project.delete_boxes([box.id for box in project.frames(1)[1].boxes])
    project.rename_session(1, "mine")
    before, farthest = project.samples(), small_frame(1).depth_mm.max()
    add(project, path, RIGHT)
    assert [(s.label, s.box) for s in project.samples()] == [(s.label, s.box) for s in before]
    assert not set(keys(before)) & set(keys(project.samples()))
    assert replayed() == ("mine", LENS, farthest)
    project.undo()
    assert replayed() == ("mine", OTHER_LENS, round(farthest / 10))


@pytest.mark.parametrize("undone", [False, True])
def test_after_emptying_the_trash_no_step_takes_the_last_copy_away(project, tmp_path, undone):
    add(project, pairs(tmp_path / "data"), WRONG[0])
    add(project, tmp_path / "data", RIGHT)
    if undone:
        project.undo()
    project.empty_trash()
    assert (project.redo() if undone else project.undo()) is None
    assert counts(project) == {"mug": 3}


def test_a_part_is_corrected_and_new_frames_join_it(project, tmp_path):
    add(project, pairs(tmp_path / "old"), WRONG[0])
    before = project.samples()
    add(project, path := pairs(tmp_path / "new", range(1, 5)), RIGHT)
    expected = contents(before[:1]) + contents(read_dataset(path, RIGHT).samples)
    assert (contents(project.samples()), len(project.sessions())) == (expected, 1)
    assert project.undo() == "Import 2 samples and correct the calibration of 2 frames"
    assert project.samples() == before


def test_a_correction_without_room_changes_nothing(project, tmp_path, monkeypatch):
    add(project, pairs(tmp_path / "data"), WRONG[0])
    before = files_under(project.folder)
    leave_room(monkeypatch, project.folder, 12_000)
    with pytest.raises(DiskFull):
        add(project, tmp_path / "data", RIGHT)
    assert files_under(project.folder) == before


def test_what_was_undone_or_deleted_as_wrong_can_be_imported_again(project, tmp_path):
    add(project, path := pairs(tmp_path / "data"), WRONG[1])
    project.delete_session(1)
    add(project, path, RIGHT)
    assert (project.undo(), counts(project)) == ("Import 3 samples", {})
    add(project, path, RIGHT)
    add(project, pairs(path, [7]), RIGHT)
    assert (project.undo(), counts(project)) == ("Import 1 sample", {"mug": 3})
    add(project, path, RIGHT)
    assert counts(project) == {"mug": 4}


def test_a_wrong_second_copy_is_pointed_out(project, tmp_path):
    add(project, path := pairs(tmp_path / "data"), WRONG[0])
    project.delete_session(1)
    add(project, path, RIGHT)
    project.restore_session(1)
    assert "(sessions/0001) has second copies" in add(project, path, RIGHT).left_out()[-1]


@pytest.mark.parametrize("color", [True, False])
def test_the_next_frame_of_a_still_scene_is_not_a_correction(project, tmp_path, color):
    for name, noise in (("one", 0), ("two", np.eye(48, 64, dtype=np.uint16))):
        write_crop(tmp_path / name, "ball_1_1_1", 1, color=color)
        depth = Image.fromarray(small_frame(1).depth_mm + noise)
        depth.save(tmp_path / name / "ball_1_1_1_depthcrop.png")
        assert not add(project, tmp_path / name, RIGHT).corrected
    assert counts(project) == {"ball": 2}


scales = st.floats(-3, 8).map(lambda exponent: 10**exponent)


@given(scales, st.booleans(), st.booleans())
def test_any_misreading_of_depth_is_corrected(scale, was_rotated, is_rotated):
    with tempfile.TemporaryDirectory() as folder:
        project, dataset = Project(Path(folder, "p")), read_dataset(pairs(Path(folder, "d")), RIGHT)
        import_dataset(project, misread(dataset, depth_scale=scale, rotated_bits=was_rotated))
        right = misread(dataset, rotated_bits=is_rotated)
        import_dataset(project, right)
        assert contents(project.samples()) == contents(right.samples)


def test_the_command_says_what_it_corrects(project, tmp_path):
    add(project, path := pairs(tmp_path / "data"), WRONG[2])
    command = ("import", path, "--depth-scale", 1000, "--intrinsics", "60,61,31.5,23.5")
    said = (
        " the calibration of 3 frames, keeping labels:\n"
        "  depth scale from 10000 to 1000 in 3 frames\n"
        "  intrinsics in 3 frames, from 70,70,30,20 to 60,61,31.5,23.5\n"
    )
    assert f"Would correct{said}" in run(*command, "--dry-run", "--project", project.folder).stdout
    assert f"Corrected{said}" in run(*command, "--project", project.folder).stdout
    assert not plan_import(project, read_dataset(path, RIGHT)).corrected
