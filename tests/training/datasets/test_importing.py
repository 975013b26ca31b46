import json
import shutil

import numpy as np
import pytest
from PIL import Image

from core.cameras.camera import Calibration, NeedsCalibration
from core.frame import Intrinsics
from core.project.project import Project
from core.system.errors import UserError
from tests.core.project.making import LENS, contents, counts, files_under, small_frame
from tests.training.datasets.making import write_crop, write_pair
from training.datasets.importing import import_dataset
from training.datasets.planning import plan_import
from training.datasets.reading import read_dataset

MILLIMETRES = Calibration(1000, LENS)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def folders(tmp_path):
    root = tmp_path / "données"
    write_pair(root / "Mug/1_color.PNG", root / "Mug/1_depth.png", 1)
    write_pair(root / "Mug/2_color.jpeg", root / "Mug/2_depth.png", 2)
    write_pair(root / "茶碗/blue/rgb/1.bmp", root / "茶碗/blue/depth/1.tiff", 3)
    write_pair(root / "茶碗/red/color/1.png", root / "茶碗/red/depth/1.png", 4)
    (root / ".DS_Store").write_bytes(b"\0")
    return root


def test_crops_take_the_intrinsics_of_their_whole_frames(tmp_path):
    write_pair(tmp_path / "mug/1_color.png", tmp_path / "mug/1_depth.png", 1)
    (sample,) = read_dataset(tmp_path, Calibration(1000, Intrinsics(525, 520, 320, 240))).samples
    assert sample.files.intrinsics == Intrinsics(525, 520, 31.5, 23.5)


def test_train_and_val_are_not_taken_for_classes(tmp_path):
    calibration = Calibration(1000, Intrinsics(525, 525, 320, 240))
    write_pair(tmp_path / "train/red/1_color.png", tmp_path / "train/red/1_depth.png", 1)
    assert [each.label for each in read_dataset(tmp_path, calibration).samples] == ["train"]
    write_pair(tmp_path / "val/red/1_color.png", tmp_path / "val/red/1_depth.png", 2)
    with pytest.raises(UserError, match="split into train and val"):
        read_dataset(tmp_path, calibration)


def test_a_folder_per_class_is_copied_without_loss(project, folders):
    dataset = read_dataset(folders, Calibration(2000, LENS))
    assert [s.group for s in dataset.samples] == ["Mug", "Mug", "茶碗/blue", "茶碗/red"]
    expected = contents(dataset.samples)
    assert import_dataset(project, dataset).classes() == {"Mug": 2, "茶碗": 2}
    shutil.rmtree(folders)
    assert contents(project.samples()) == expected
    assert [s.key for s in project.samples()] == [s.key for s in dataset.samples]
    assert np.array_equal(
        project.samples()[0].files.load().depth_mm, np.rint(small_frame(1).depth_mm / 2)
    )


@pytest.mark.parametrize("color", [True, False])
def test_crops_keep_their_masks_and_places(project, tmp_path, color):
    for number, corner in enumerate(["284,239", "100,7"]):
        write_crop(tmp_path / "crops", f"ball_1_1_{number}", number, corner, color)
    dataset = read_dataset(tmp_path / "crops")
    import_dataset(project, dataset)
    assert contents(project.samples()) == contents(dataset.samples)
    assert not project.sessions()[0].replayable


def test_calibration_is_asked_for_and_the_nearest_camera_file_wins(folders):
    with pytest.raises(NeedsCalibration, match="--depth-scale"):
        read_dataset(folders)
    camera = {"depth_scale": 1000, "intrinsics": [60, 61, 31.5, 23.5]}
    (folders / "camera.json").write_text(json.dumps(camera))
    (folders / "茶碗/red/camera.json").write_text('{"depth_scale": 2000}')
    files = [sample.files for sample in read_dataset(folders).samples]
    assert [each.depth_scale for each in files] == [1000, 1000, 1000, 2000]
    assert {each.intrinsics for each in files} == {LENS}


def test_importing_the_same_data_again_adds_nothing_even_after_edits(project, folders):
    import_dataset(project, read_dataset(folders, MILLIMETRES))
    project.relabel([project.listing()[0].id], "cup")
    project.delete_session(3)
    before = files_under(project.folder / "sessions"), project.revision()
    copy = shutil.copytree(folders, folders.with_name("copy"))
    again = import_dataset(project, read_dataset(copy, MILLIMETRES))
    assert (again.new, again.known, again.trashed) == ({}, 3, 1)
    assert (files_under(project.folder / "sessions"), project.revision()) == before
    project.empty_trash()
    assert import_dataset(project, read_dataset(copy, MILLIMETRES)).classes() == {"茶碗": 1}


def test_new_frames_join_their_session_and_copies_are_left_out(project, folders):
    import_dataset(project, read_dataset(folders, MILLIMETRES))
    for name in (3, 4):
        write_pair(folders / f"Mug/{name}_color.png", folders / f"Mug/{name}_depth.png", 9)
    dataset = read_dataset(folders, MILLIMETRES)
    assert len({sample.key for sample in dataset.samples}) == 6
    assert import_dataset(project, dataset).repeated == 1
    assert counts(project) == {"Mug": 3, "茶碗": 2}
    assert len(project.sessions()) == 3


def test_planning_writes_nothing(project, folders):
    assert plan_import(project, read_dataset(folders, MILLIMETRES)).classes().total() == 4
    assert not project.folder.exists()


def test_what_is_no_dataset_is_explained(folders, tmp_path):
    (tmp_path / "empty").mkdir()
    Image.new("L", (64, 48)).save(folders / "茶碗/red/depth/1.png")
    for path, cause in [
        (tmp_path / "absent", "does not exist"),
        (tmp_path / "empty", "no labelled frames"),
        (folders / "Mug", "frames but no labels"),
        (folders / "Mug/1_depth.png", "neither a folder"),
        (folders, "8-bit"),
    ]:
        with pytest.raises(UserError, match=cause):
            read_dataset(path, MILLIMETRES)
