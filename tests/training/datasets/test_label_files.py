"""Reading COCO, YOLO, Pascal VOC and BOP."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_masks
from pydantic import ValidationError

from core import images
from core.cameras.camera import Calibration, NeedsCalibration
from core.frame import Box, Intrinsics
from core.system.errors import UserError
from tests.core.project.making import LENS, small_frame
from tests.training.datasets import label_files as tools
from tests.training.datasets.label_files import NAMES, OBJECTS, Frames, half_mask, put
from training.datasets.label_files.coco_format import RunLengths
from training.datasets.outlines import filled, polygons_of
from training.datasets.reading import read_dataset

EXPECTED = [(NAMES[number], box) for number, box in OBJECTS]
WITH_MASKS = [tools.cvat, tools.label_studio, tools.roboflow]
WITH_BOXES = [tools.ultralytics, tools.darknet, tools.voc, tools.cvat_voc]
masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40))


def read(path):
    return read_dataset(path, Calibration(1000, LENS))


def labels(dataset):
    return [(sample.label, sample.box) for sample in dataset.samples]


@pytest.mark.parametrize("write", WITH_MASKS + WITH_BOXES)
def test_each_tools_layout_gives_the_same_samples(tmp_path, write):
    write(tmp_path, Frames())
    dataset = read(tmp_path)
    assert (labels(dataset), dataset.skipped) == (EXPECTED * 2, [])
    for number, checked in enumerate(dataset.frames):
        frame = checked.files.load()
        assert np.array_equal(frame.rgb, small_frame(number).rgb)
        assert np.array_equal(frame.depth_mm, small_frame(number).depth_mm)
        for sample in checked.samples:
            mask = half_mask(sample.box) if write in WITH_MASKS else None
            assert np.array_equal(sample.region(frame).mask, mask)
    with pytest.raises(NeedsCalibration, match="depth scale and intrinsics"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("write", "part"),
    [
        (tools.cvat, "annotations/instances_default.json"),
        (tools.ultralytics, "data.yaml"),
        (tools.ultralytics, "labels"),
        (tools.voc, "Annotations"),
    ],
)
def test_the_labels_themselves_can_be_chosen(tmp_path, write, part):
    write(tmp_path, Frames())
    assert labels(read(tmp_path / part)) == EXPECTED * 2


def test_a_real_cvat_layout(data):
    lens = Intrinsics(570.3, 570.3, 319.5, 239.5)
    dataset = read_dataset(data / "cases/cvat-coco", Calibration(1000, lens))
    assert labels(dataset) == [("soda_can", (0, 330, 54, 454)), ("soda_can", (30, 300, 103, 414))]


def test_bop_has_its_own_calibration_and_leaves_out_what_is_hidden(tmp_path):
    scene = tools.bop(tmp_path / "boxes", Frames())
    cameras = json.loads((scene / "scene_camera.json").read_text())
    cameras["1"] = {"cam_K": [70, 0, 30, 0, 70, 20, 0, 0, 1], "depth_scale": 0.5}
    put(scene / "scene_camera.json", json.dumps(cameras))
    dataset = read_dataset(tmp_path / "boxes")
    assert labels(dataset) == [(f"obj_00000{number + 1}", box) for number, box in OBJECTS] * 2
    calibrations = [(each.files.depth_scale, each.files.intrinsics.fx) for each in dataset.frames]
    assert calibrations == [(1000, 60), (2000, 70)]
    (scene / "scene_gt_info.json").unlink()
    with pytest.raises(UserError, match="has poses, but neither"):
        read_dataset(scene)

    tools.bop_with_masks(tmp_path / "masks", Frames())
    sample = read_dataset(tmp_path / "masks").samples[0]
    assert (sample.box, images.read_mask(sample.mask).all()) == ((4, 18, 24, 30), True)


def test_depth_of_another_split_is_not_borrowed(tmp_path):
    tools.ultralytics(tmp_path, Frames())
    shutil.rmtree(tmp_path / "depth/val")
    dataset = read(tmp_path)
    assert len(dataset.frames) == 1
    assert "val/0.png has no depth image" in dataset.skipped[0].replace("\\", "/")


def test_roboflows_augmented_and_stretched_pictures_are_put_right_or_explained(tmp_path):
    tools.roboflow(tmp_path, Frames(range(3)))
    first, second = sorted((tmp_path / "train").glob("*.png"))
    second.rename(copy := first.with_name("frame-0-color_png.rf.abc.png"))
    path = tmp_path / "train/_annotations.coco.json"
    put(path, path.read_text().replace(second.name, copy.name))
    assert ["is one of 2 pictures" in each for each in read(tmp_path).skipped] == [True, True]
    shutil.rmtree(tmp_path / "train")
    Image.new("RGB", (64, 64)).save(next((tmp_path / "valid").glob("*.png")))
    path = tmp_path / "valid/_annotations.coco.json"
    put(path, path.read_text().replace('"height": 48', '"height": 64'))
    with pytest.raises(UserError, match="without the Resize step"):
        read(tmp_path)
    put(tmp_path / "README.roboflow.txt", "* Resize to 64x64 (Stretch)")
    sample = read(tmp_path).samples[0]
    assert (sample.files.load().rgb.shape, sample.box) == ((48, 64, 3), (4, 4, 24, 22))


@pytest.mark.parametrize(
    ("row", "marked"),
    [
        ("1 0.5 0.5 0.25 0.5", False),
        ("\ufeff\r\n1.0\t0,5\t0,5\t0,25\t0,5\r\n", False),
        ("1,0.5,0.5,0.25,0.5,", False),
        ("1 0.5 0.5 0.25 0.5 0.93", True),
        ("1 0.375 0.25 0.625 0.25 0.625 0.75", False),
    ],
)
def test_a_yolo_row_in_any_usual_form(tmp_path, row, marked):
    tools.ultralytics(tmp_path, Frames(range(1)))
    put(tmp_path / "labels/train/0.txt", row)
    [sample] = read(tmp_path).samples
    assert (sample.label, sample.box, sample.model_labelled) == (NAMES[1], (24, 12, 40, 36), marked)


@pytest.mark.parametrize(
    ("write", "name", "text", "cause"),
    [
        (tools.darknet, "obj_train_data/0.txt", "0 20 20 8 8", "line 1, is not in fractions"),
        (tools.darknet, "obj_train_data/0.txt", "\n7 .5 .5 .1 .1", "line 2, has the class 7"),
        (tools.darknet, "obj_train_data/0.txt", "0 nan .5 .1 .1", "is not a class's number"),
        (tools.ultralytics, "data.yaml", "names: [a", "is not YAML"),
        (tools.ultralytics, "data.yaml", "names: {a: b}", "one for each number"),
        (tools.voc, "Annotations/0.xml", "<annotation>", "cannot be read as XML"),
        (tools.voc, "Annotations/0.xml", "<annotation><object/></annotation>", "no bndbox"),
        (tools.bop, "test/000048/scene_gt.json", '{"0": [{}]}', "obj_id"),
    ],
)
def test_bad_labels_are_named_with_their_cause(tmp_path, write, name, text, cause):
    write(tmp_path, Frames(range(1)))
    put(tmp_path / name, text)
    with pytest.raises(UserError, match=cause) as raised:
        read(tmp_path)
    assert (tmp_path / name).name in str(raised.value)


@given(masks, st.integers(0, 3), st.integers(0, 3))
def test_run_lengths_agree_with_pycocotools(mask, before, after):
    whole = np.pad(mask, (before, after))
    box = Box(0, 0, *mask.shape[::-1]).moved(before, before)
    theirs = coco_masks.encode(np.asfortranarray(whole, np.uint8))
    read_back = RunLengths(size=whole.shape, counts=theirs["counts"].decode())
    assert np.array_equal(read_back.mask(), whole)
    assert RunLengths.of(mask, box, Box(0, 0, *whole.shape[::-1])) == read_back


@pytest.mark.parametrize("counts", ["5", "1N", "oooooooooo0", ""])
def test_compressed_counts_must_cover_the_picture(counts):
    with pytest.raises(ValidationError):
        RunLengths(size=(48, 64), counts=counts)


@given(masks.filter(np.any))
def test_any_mask_has_polygons_within_its_box(mask):
    box = Box(0, 0, *mask.shape[::-1]).moved(7, 9)
    polygons = polygons_of(mask, box)
    points = np.concatenate(polygons).reshape(-1, 2)
    assert min(map(len, polygons)) >= 6
    assert ((points >= box[:2]) & (points <= box[2:])).all()
    assert (filled(polygons, box) & mask).any()
