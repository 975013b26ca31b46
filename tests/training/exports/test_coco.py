import copy
import json
import os
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO

from core import images
from core.project.project import Project
from core.system.errors import UserError
from core.system.progress import Cancelled
from tests.core.project.making import contents
from tests.training.datasets.making import write_crop
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset
from training.exports import export_coco, export_yolo

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda values: st.lists(values, max_size=4),
    max_leaves=4,
)


@pytest.fixture
def out(project, tmp_path):
    return export_coco(project, tmp_path / "sortie 茶").folder


@pytest.fixture
def content(out):
    return json.loads((out / "annotations.json").read_bytes())


def read_with(out, content):
    (out / "annotations.json").write_text(json.dumps(content))
    return read_dataset(out)


def test_pycocotools_reads_the_same_boxes_masks_and_depth(project, out):
    coco = COCO(out / "annotations.json")
    assert len(coco.imgs) == 5
    for annotation, sample in zip(coco.anns.values(), project.samples(), strict=True):
        frame, image = sample.files.load(), coco.imgs[annotation["image_id"]]
        box, mask = sample.box, sample.region(frame).mask
        assert coco.cats[annotation["category_id"]]["name"] == sample.label
        assert annotation["bbox"] == [box.left, box.top, box.width, box.height]
        assert np.array_equal(images.read_color(out / image["file_name"]), frame.rgb)
        assert np.array_equal(images.read_raw_depth(out / image["depth_file_name"]), frame.depth_mm)
        if mask is not None:
            whole = coco.annToMask(annotation)
            assert np.array_equal(whole[box.slices], mask)
            assert whole.sum() == mask.sum() == annotation["area"]


def test_it_imports_into_another_project_and_adds_nothing_to_its_own(project, tmp_path):
    write_crop(tmp_path / "crops", "ball_1_1_1", 99, color=False)
    import_dataset(project, read_dataset(tmp_path / "crops"))
    dataset = read_dataset(export_coco(project, tmp_path / "out").folder)
    import_dataset(other := Project(tmp_path / "other"), dataset)
    assert contents(other.samples()) == contents(project.samples())
    assert [session.frames for session in other.sessions()] == [4, 1, 1]
    assert not import_dataset(project, dataset).new


def test_an_export_overwrites_nothing_and_a_cancelled_one_leaves_no_files(project, out, tmp_path):
    with pytest.raises(UserError, match="not an empty folder"):
        export_coco(project, out)

    def cancel(activity, done, total):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        export_coco(project, tmp_path / "cancelled", cancel)
    assert not list((tmp_path / "cancelled").iterdir())


def test_a_missing_image_is_reported(project, tmp_path):
    gone = project.samples()[0].files.color
    gone.unlink()
    exported = export_coco(project, tmp_path / "out")
    assert (exported.frames, exported.skipped) == (4, [f"{gone} is missing."])


@pytest.mark.parametrize(
    "name", ["../outside.png", "..\\outside.png", "/outside.png", "C:x.png", "link.png", "a\0.png"]
)
def test_no_file_outside_the_folder_is_read(out, content, name):
    (out / "link.png").symlink_to(out.parent / "outside.png")
    for field in ("file_name", "depth_file_name"):
        changed = copy.deepcopy(content)
        changed["images"][0][field] = name
        with pytest.raises(UserError, match="not inside its folder"):
            read_with(out, changed)


def test_repeated_ids_are_refused_and_dangling_ones_skipped(out, content):
    content["annotations"][0]["category_id"] = 999
    assert "not listed" in read_with(out, content).skipped[0]
    content["categories"][1]["id"] = content["categories"][0]["id"]
    with pytest.raises(UserError, match="to 2 categories"):
        read_with(out, content)


def test_the_second_file_has_what_labelling_tools_want(project, out):
    coco = COCO(out / "annotations/instances_default.json")
    assert all((out / "images" / image["file_name"]).is_file() for image in coco.imgs.values())
    for annotation, sample in zip(coco.anns.values(), project.samples(), strict=True):
        assert (annotation["iscrowd"], type(annotation["segmentation"])) == (0, list)
        if sample.mask:
            mask, drawn = images.read_mask(sample.mask), coco.annToMask(annotation)
            assert np.sum(drawn[sample.box.slices] != mask) < 0.1 * mask.sum()


@pytest.mark.parametrize("export", [export_coco, export_yolo])
def test_an_export_that_stopped_between_its_renames_is_replaced(project, tmp_path, export):
    def stop_at(rename_number, out):
        renames, rename = count(), Path.rename

        def stopping(*paths):
            if next(renames) == rename_number:
                raise KeyboardInterrupt
            return rename(*paths)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Path, "rename", stopping)
            with pytest.raises(KeyboardInterrupt):
                export(project, out)

    whole = sorted(path.name for path in export(project, tmp_path / "whole").folder.iterdir())
    for number in range(len(whole) + 1):
        stop_at(number, out := tmp_path / str(number))
        assert sorted(path.name for path in export(project, out).folder.iterdir()) == whole
    stop_at(len(whole), out := tmp_path / "used")
    (mine := out / "images/mine.txt").touch()
    os.utime(mine, (time.time() + 5,) * 2)
    with pytest.raises(UserError, match="not an empty folder"):
        export(project, out)
    assert mine.exists()


@pytest.mark.parametrize("text", ["", "[" * 100_000, '{"images": [{"id": 1}]}'], ids=len)
def test_other_json_is_refused_by_name(out, text):
    (out / "annotations.json").write_text(text)
    with pytest.raises(UserError, match=r"annotations\.json is not a COCO file"):
        read_dataset(out)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_one_wrong_value_gives_sound_samples_or_a_message(out, content, tmp_path_factory, data):
    first = {kind: content[kind][:2] for kind in ("images", "categories", "annotations")}
    changed = holder = copy.deepcopy(first)
    for depth in range(5):
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else [0, -1]))
        if not isinstance(holder[key], dict | list) or (depth > 1 and data.draw(st.booleans())):
            break
        holder = holder[key] if depth < 4 else holder
    holder[key] = data.draw(JSON_VALUES)
    dataset = None
    with suppress(UserError):
        dataset = read_with(out, changed)
    if dataset:
        import_dataset(project := Project(tmp_path_factory.mktemp("fuzzed")), dataset)
        assert contents(project.samples()) == contents(dataset.samples)
        assert project.sessions()
