"""Every kind of dataset gets the checks that a folder of frames gets."""

import json

import numpy as np
import pytest

from core.cameras.camera import Calibration, NeedsCalibration
from core.project.project import Project
from core.system.errors import UserError
from tests.commands import refusal, run
from tests.core.cameras.folders.making import busy_frame, rotated, save, save_frame, warped
from tests.training.datasets.making import write_crop, write_labels, write_scene
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset

MUG = ("mug", 1, 5, 30, 5, 30)


def class_folder(root, depth):
    save_frame(root / "mug", depth)


def scene(root, depth):
    save(root / "shelf_1/shelf_1_1.bmp", busy_frame().rgb)
    save(root / "shelf_1/shelf_1_1_depth.png", depth)
    write_labels(root / "shelf_1.mat", [[MUG]])


def crop(root, depth):
    save(root / "widget_1_1_1_depthcrop.png", depth)


def coco(root, depth, name="mug", encoding="utf-8", **changes):
    save_frame(root, depth)
    image = {"id": 1, "file_name": "0_color.bmp", "depth_file_name": "0_depth.png"}
    image |= {"width": 640, "height": 480, "depth_scale": 1000}
    content = {
        "categories": [{"id": 1, "name": name}],
        "images": [image | {"intrinsics": vars(busy_frame().intrinsics)} | changes],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [5, 5, 30, 30]}],
    }
    (root / "annotations.json").write_text(json.dumps(content, ensure_ascii=False), encoding)


def told(scale=1000, **rest):
    return Calibration(scale, busy_frame().intrinsics, **rest)


@pytest.mark.parametrize("write", [class_folder, scene, crop, coco])
def test_rotated_depth_and_wrong_scales_are_refused_and_can_be_put_right(tmp_path, write):
    depth = busy_frame().depth_mm
    write(tmp_path / "set", rotated(depth))
    with pytest.raises(NeedsCalibration, match="is bit-rotated"):
        read_dataset(tmp_path / "set", told())
    with pytest.raises(NeedsCalibration, match="metres per unit, the scale is 1000"):
        read_dataset(tmp_path / "set", told(0.001, rotated_bits=True))
    (tmp_path / "set/camera.json").write_text('{"rotated_bits": true}')
    project = Project(tmp_path / "project")
    import_dataset(project, read_dataset(tmp_path / "set", told()))
    assert np.array_equal(project.samples()[0].files.load().depth_mm, depth)


@pytest.mark.parametrize("write", [class_folder, scene, coco])
def test_unaligned_depth_is_refused_unless_trusted(tmp_path, write):
    write(tmp_path, warped(busy_frame().depth_mm, 0.63, 8, 0))
    with pytest.raises(NeedsCalibration, match="not aligned"):
        read_dataset(tmp_path, told())
    assert len(read_dataset(tmp_path, told(trust_alignment=True)).samples) == 1


def test_own_data_in_a_washington_layout_is_asked_about(tmp_path):
    write_scene(tmp_path / "scenes/shelf_1", [[MUG]])
    write_crop(tmp_path / "crops", "widget_1_1_1", 1)
    for name in ("scenes", "crops"):
        with pytest.raises(NeedsCalibration, match="tells its depth scale and intrinsics"):
            read_dataset(tmp_path / name)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "чашка", "encoding": "cp1251"}, "not UTF-8"),
        ({"encoding": "utf-16"}, "not UTF-8"),
        ({"depth_scale": 0.001}, "0.001 is implausible"),
        ({"depth_scale": 1e308}, "depth_scale"),
        ({"intrinsics": {"fx": 1e308, "fy": 570, "cx": 320, "cy": 240}}, "intrinsics.fx"),
        ({"intrinsics": {"fx": 900, "fy": 900, "cx": 960, "cy": 540}}, "principal point"),
        ({"time": 1700000000250}, "not in seconds"),
        ({"width": 1280, "height": 960}, "is 640x480, but .* 1280x960"),
    ],
)
def test_bad_values_in_coco_are_refused_with_the_cause(tmp_path, changes, cause):
    coco(tmp_path, busy_frame().depth_mm, **changes)
    with pytest.raises(UserError, match=cause):
        read_dataset(tmp_path)


def test_an_exported_crop_comes_back_even_after_its_box_was_tightened(tmp_path):
    lens = {"fx": 570, "fy": 570, "cx": -80, "cy": 200}
    crop = {"file_name": "0_depth.png", "width": 64, "height": 48, "intrinsics": lens}
    coco(tmp_path, busy_frame().depth_mm[200:248, 400:464], **crop)
    assert vars(read_dataset(tmp_path).samples[0].files.intrinsics) == lens


def test_import_takes_corrections_and_says_what_it_used(tmp_path):
    depth = rotated(warped(busy_frame().depth_mm, 0.63, 8, 0))
    coco(tmp_path / "set", depth, depth_scale=0.001)
    command = ["import", tmp_path / "set", "--project", tmp_path / "project", "--rotated-bits"]
    assert "--trust-alignment" in refusal(*command)
    done = run(*command, "--trust-alignment", "--depth-scale", 1000)
    assert "depth scale 1000 (bits rotated back) from your values" in done.stderr
    assert f"intrinsics {busy_frame().intrinsics} from annotations.json" in done.stderr
