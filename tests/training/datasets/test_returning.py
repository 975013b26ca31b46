"""Labels that were exported, corrected in another tool, and imported again."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from core import images
from core.cameras.camera import Calibration
from core.frame import Box, Frame, Intrinsics
from core.project.project import Project
from core.project.recorder import Recorder
from core.system.errors import UserError
from tests.core.project.making import LENS, contents, counts, record, small_frame, small_region
from tests.training.datasets import label_files as tools
from tests.training.datasets.making import write_pair
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset
from training.exports import export_coco, export_yolo

POLYGONS = "annotations/instances_default.json"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    recorder = Recorder(project, "table")
    for number in range(3):
        rgb = np.tile(np.arange(64, dtype=np.uint8)[:, None] * 3 + 20 * number, (48, 1, 3))
        frame = Frame(rgb, small_frame(number).depth_mm, LENS, number)
        recorder.add(frame, [("mug", small_region()), ("cap", small_region(6))], wait=True)
    recorder.stop()
    return project


@pytest.fixture
def out(project, tmp_path):
    return export_coco(project, tmp_path / "out").folder


@pytest.fixture
def content(out):
    """As a tool keeps it."""
    content = json.loads((out / POLYGONS).read_bytes())
    kept = ("id", "file_name", "width", "height")
    content["images"] = [{key: image[key] for key in kept} for image in content["images"]]
    return content | {"info": {}}


def add(project, path, calibration=None, **options):
    return import_dataset(project, read_dataset(path, calibration, project=project), **options)


def bring_back(project, content, **options):
    path = tools.put(project.folder.with_name("back") / POLYGONS, json.dumps(content))
    return add(project, path.parents[1], **options)


def labels(project):
    return [[(box.sample.label, box.box) for box in frame.boxes] for frame in project.frames(1)]


def test_every_kind_of_correction_comes_back_as_one_step(project, content):
    before, (mug, cap) = project.samples(), labels(project)[0]
    first, _, third, fourth, *_ = content["annotations"]
    first["category_id"] = 2
    third["bbox"][2] += 1
    fourth["segmentation"] = [tools.lower_half(cap[1])]
    content["categories"].append({"id": 9, "name": "pen"})
    content["annotations"][4:] = [first | {"category_id": 9, "bbox": [1, 1, 3, 3]}]
    plan = bring_back(project, content)
    assert plan.corrections("Corrected") == [
        "Corrected the labels of 3 frames: 1 relabelled, 2 redrawn, 1 added, 2 deleted."
    ]
    assert labels(project) == [
        [("cap", mug[1]), cap, ("pen", Box(1, 1, 4, 4))],
        [cap, ("mug", mug[1]._replace(right=21))],
        [],
    ]
    relabelled, _, _, outlined, widened = project.samples()
    assert (relabelled.mask, widened.mask) == (before[0].mask, None)
    assert np.array_equal(images.read_mask(outlined.mask), tools.half_mask(cap[1]))
    assert not bring_back(project, content).changes_something()
    assert project.undo() == "Correct the labels of 3 frames"
    assert project.samples() == before


def test_edits_in_the_project_outlast_the_import_unless_told_otherwise(project, content):
    for frame in project.frames(1)[:2]:
        project.relabel([frame.boxes[0].id], "cup")
    content["annotations"][1]["category_id"] = content["annotations"][5]["category_id"] = 1
    plan = bring_back(project, content)
    assert (len(plan.revisions), plan.contested) == (1, 1)
    assert counts(project) == {"cup": 2, "cap": 2, "mug": 2}
    bring_back(project, content, replace_labels=True)
    assert [[name for name, _ in frame] for frame in labels(project)] == [
        ["mug", "mug"],
        ["cup", "cap"],
        ["mug", "mug"],
    ]


def test_a_label_that_cannot_be_read_is_not_a_deletion(project, content):
    content["annotations"][0]["category_id"] = 77
    plan = bring_back(project, content)
    assert (plan.changes_something(), len(plan.dataset.skipped)) == (False, 1)


def test_label_studios_two_shapes_are_one_object_whichever_is_renamed(project, content):
    boxes = [each | {"segmentation": []} for each in content["annotations"]]
    content["annotations"] += boxes
    content["info"] = {"contributor": "Label Studio"}
    for image in content["images"]:
        image["file_name"] = f"images/0a1b2c3d__{image['file_name']}"
    assert not bring_back(project, content).changes_something()
    content["annotations"][0]["category_id"] = boxes[2]["category_id"] = 2
    bring_back(project, content)
    assert counts(project) == {"cap": 5, "mug": 1}


def test_resized_pictures_come_back_and_flipped_ones_do_not(project, out, content, tmp_path):
    (tmp_path / "back/images").mkdir(parents=True)
    for image in content["images"]:
        picture = Image.open(out / "images" / image["file_name"]).resize((128, 128))
        if image is content["images"][1]:
            picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        image.update(width=128, height=128)
        image["file_name"] = image["file_name"].replace(".jpg", "_jpg.rf.12ab.jpg")
        picture.save(tmp_path / "back/images" / image["file_name"])
    for each in content["annotations"]:
        each["bbox"] = (np.multiply(each["bbox"], [2, 128 / 48] * 2)).round().tolist()
        each.update(segmentation=[], category_id=1)
    plan = bring_back(project, content)
    assert plan.corrections("Took") == ["Took the labels of 2 frames: 2 relabelled."]
    assert "no longer shows what was exported" in plan.dataset.skipped[0]


def test_renamed_pictures_are_known_by_their_content(project, out, content, tmp_path):
    (tmp_path / "back/images").mkdir(parents=True)
    for image in content["images"]:
        source, image["file_name"] = out / "images" / image["file_name"], f"{image['id']}.jpg"
        shutil.copy(source, tmp_path / "back/images" / image["file_name"])
    del content["annotations"][0]
    bring_back(project, content)
    assert counts(project) == {"cap": 3, "mug": 2}


def test_another_project_takes_nothing_by_name_alone(project, content, tmp_path):
    record(other := Project(tmp_path / "other"), ["pen"])
    with pytest.raises(UserError, match="no such picture"):
        bring_back(other, content)


def test_a_first_release_name_needs_the_very_picture_if_it_brings_depth(project, tmp_path):
    files, before = project.frames(1)[0].files, project.samples()
    tools.put(tmp_path / "set/labels/0001_000000.txt", "0 0.5 0.5 0.25 0.25")
    tools.put(tmp_path / "set/classes.txt", "mug")
    (tmp_path / "set/images").mkdir()
    Image.open(files.color).save(tmp_path / "set/images/0001_000000.png")
    assert add(project, tmp_path / "set").revisions
    project.undo()
    write_pair(None, tmp_path / "set/depth/0001_000000.png", 7)
    assert add(project, tmp_path / "set", Calibration(1000, LENS)).new
    assert project.samples()[:-1] == before


def test_a_file_put_back_into_the_export_gets_its_fields_from_there(project, out, content):
    content["annotations"][0]["category_id"] = 2
    tools.put(out / POLYGONS, json.dumps(content))
    add(other := Project(out.with_name("other")), out)
    assert counts(other) == {"cap": 4, "mug": 2}
    assert [each.files.time_s for each in other.frames(1)] == [0, 1, 2]
    add(project, out, Calibration(intrinsics=(lens := Intrinsics(70, 70, 31.5, 23.5))))
    assert counts(project) == counts(other)
    assert {sample.files.intrinsics for sample in project.samples()} == {lens}


def test_our_yolo_export_needs_no_calibration_and_comes_back(project, tmp_path):
    out = export_yolo(project, tmp_path / "out").folder
    add(other := Project(tmp_path / "other"), out)
    without_masks = [(*each[:2], None, *each[3:]) for each in contents(project.samples())]
    assert contents(other.samples()) == without_masks
    path = min(out.glob("labels/*/*.txt"))
    tools.put(path, f"1{path.read_text()[1:]}")
    (out / "frames.json").unlink()
    assert len(add(project, out).revisions) == 1
    assert all(sample.mask for sample in project.samples())


def test_another_dataset_with_new_labels_is_taken_on_request(tmp_path):
    project, calibration = Project(tmp_path / "project"), Calibration(1000, LENS)
    tools.darknet(tmp_path / "set", tools.Frames())
    add(project, tmp_path / "set", calibration)
    tools.put(tmp_path / "set/obj.names", "mug\nbowl")
    assert add(project, tmp_path / "set", calibration).contested == 2
    assert "bowl" not in counts(project)
    add(project, tmp_path / "set", calibration, replace_labels=True)
    assert counts(project) == {"bowl": 2, "mug": 2}


def test_yolo_labels_without_their_names_rename_nothing(project, tmp_path):
    out, before = export_yolo(project, tmp_path / "out").folder, labels(project)
    shutil.copytree(out / "labels", tmp_path / "back/labels")
    with pytest.raises(UserError, match="only numbers"):
        add(project, tmp_path / "back")
    assert labels(project) == before


def test_a_picture_with_too_many_labels_is_skipped(project, content):
    before = labels(project)
    content["annotations"] += content["annotations"][:1] * 2000
    (reason,) = bring_back(project, content).dataset.skipped
    assert ("over 2,000 labels" in reason, labels(project)) == (True, before)
