import zlib
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from core.frame import Box
from core.system.errors import UserError
from tests.training.datasets.making import write_crop, write_labels, write_scene
from training.datasets.mat_file import MAX_UNPACKED_BYTES
from training.datasets.reading import read_dataset
from training.datasets.washington_objects import read_corner
from training.datasets.washington_scenes import read_scene_labels

MUG = ("coffee_mug", 1, 3, 20, 5, 30)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "file"


def test_a_real_scene_with_frames_left_out_has_the_boxes_that_scipy_reads(kitchen_scene):
    dataset = read_dataset(kitchen_scene)
    cells = scipy.io.loadmat(kitchen_scene.with_suffix(".mat"), squeeze_me=True)["bboxes"]
    expected = [
        (f"kitchen_small_1_{number}.png", name, (left - 1, top - 1, right, bottom))
        for number in range(1, 181, 2)
        for name, _, top, bottom, left, right in np.atleast_1d(cells[number - 1]).tolist()
    ]
    assert [(s.files.color.name, s.label, s.box) for s in dataset.samples] == expected
    assert (len({s.key for s in dataset.samples}), dataset.skipped) == (319, [])


def test_the_real_object_layouts(data):
    masked = read_dataset(data / "washington-objects").samples
    assert Counter(sample.label for sample in masked) == {"apple": 131, "ball": 80}
    assert len({sample.group for sample in masked}) == 8
    assert all(sample.mask and sample.files.color for sample in masked)
    bare = read_dataset(data / "washington-depth-300").samples
    assert (len(bare), len({s.label for s in bare}), len({s.group for s in bare})) == (600, 51, 300)
    assert not any(sample.files.color for sample in bare)


def test_scenes_are_found_by_folder_by_mat_file_and_from_above(tmp_path):
    desk = write_scene(tmp_path / "desk/desk_1", [[MUG], [], [MUG, ("茶碗", 2, 1, 99, 1, 99)]])
    write_scene(tmp_path / "table/table_1", [[MUG]], first=10)
    samples = read_dataset(desk).samples
    assert [(s.label, s.box) for s in samples[1:]] == [
        ("coffee_mug", Box(4, 2, 30, 20)),
        ("茶碗", Box(0, 0, 64, 48)),
    ]
    assert read_dataset(desk.with_suffix(".mat")).samples == samples
    assert [s.group for s in read_dataset(tmp_path).samples] == ["desk_1"] * 3 + ["table_1"]
    desk.with_suffix(".mat").unlink()
    assert read_dataset(tmp_path).skipped == [f"{desk} has no desk_1.mat beside it."]


def test_bad_frames_and_boxes_are_skipped_and_named(tmp_path):
    outside, inverted = ("cap", 1, 100, 120, 5, 30), ("cap", 1, 20, 3, 5, 30)
    scene = write_scene(tmp_path / "desk_1", [[MUG, outside, inverted], [MUG], [MUG], [MUG]])
    cut = scene / "desk_1_2_depth.png"
    cut.write_bytes(cut.read_bytes()[:900])
    (scene / "desk_1_3.png").unlink()
    Image.new("RGB", (32, 24)).save(scene / "desk_1_4.png")
    dataset = read_dataset(scene)
    assert len(dataset.samples) == 1
    causes = ["no colour image", "lies outside", "lies outside", "cannot be read", "is 32x24"]
    for cause, reason in zip(causes, dataset.skipped, strict=True):
        assert cause in reason
        assert str(scene) in reason


def test_crops_are_ordered_and_placed_and_their_gaps_reported(tmp_path):
    for number, name in enumerate(["2_1", "1_10", "1_9", "1_3", "1_4"]):
        write_crop(tmp_path / "food_can/food_can_12", f"food_can_12_{name}", number)
    for part in ("1_3_depthcrop.png", "1_4_crop.png", "2_1_maskcrop.png", "2_1_loc.txt"):
        next(tmp_path.rglob(f"*12_{part}")).unlink()
    (tmp_path / "._food_can_12_1_9_crop.png").write_bytes(b"\0")
    dataset = read_dataset(tmp_path)
    assert [(s.label, s.group, s.files.index) for s in dataset.samples] == [
        ("food_can", "food_can_12", number) for number in (9, 10, 1)
    ]
    assert [s.files.intrinsics.cx for s in dataset.samples] == [319.5 - 283, 319.5 - 283, 31.5]
    assert ["no depth crop" in reason for reason in dataset.skipped] == [True, False]


def test_only_the_selected_samples_are_opened(tmp_path):
    for number in (1, 2):
        write_crop(tmp_path, f"ball_1_1_{number}", number)
    (tmp_path / "ball_1_1_2_crop.png").write_bytes(b"no picture")
    dataset = read_dataset(tmp_path, select=lambda samples: samples[:1])
    assert (len(dataset.samples), dataset.skipped) == (1, [])


@pytest.mark.parametrize(
    "text", ["\ufeff284,239\r\n", "284; 239", "x\ty\n\n284\t239\n,\n", '"284","239"', "284.0 239.0"]
)
def test_a_corner_as_people_save_it(scratch, text):
    scratch.write_bytes(text.encode())
    assert read_corner(scratch) == (283, 238)


@pytest.mark.parametrize("text", ["", "284", "284,239,1", "1,2\n3,4", "2.5,3", "1,2" + " " * 5000])
def test_an_unclear_corner_is_refused(scratch, text):
    scratch.write_text(text)
    with pytest.raises(UserError, match=scratch.name):
        read_corner(scratch)


@given(st.binary(max_size=30) | st.text("0123456789,;. \n+-", max_size=12).map(str.encode))
def test_any_location_file_gives_a_corner_or_a_message(scratch, content):
    scratch.write_bytes(content)
    with suppress(UserError):
        assert all(-1 <= value < 10_000 for value in read_corner(scratch))


@settings(max_examples=4)  # each read starts a process
@given(
    st.booleans(), st.lists(st.tuples(st.integers(0), st.integers(0, 255)), min_size=1, max_size=4)
)
def test_any_damaged_mat_file_gives_labels_or_a_message(scratch, compressed, changes):
    write_labels(scratch, [[MUG, MUG], []], do_compression=compressed, appendmat=False)
    content = bytearray(scratch.read_bytes())
    for place, value in changes:
        content[128 + place % (len(content) - 128)] = value
    for damaged in (content, content[: changes[0][0]]):
        scratch.write_bytes(damaged)
        with suppress(UserError):
            assert all(
                isinstance(box, Box) for frame in read_scene_labels(scratch) for _, box in frame
            )


@pytest.mark.parametrize("compressed", [False, True])
def test_a_mat_file_gives_each_frames_boxes(scratch, compressed):
    write_labels(scratch, [[MUG, MUG], []], do_compression=compressed, appendmat=False)
    assert read_scene_labels(scratch) == [[("coffee_mug", Box(4, 2, 30, 20))] * 2, []]


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (124, 0, "not a MATLAB file"),
        (132, 1 << 20, "cut short"),
        (164, 1 << 30, "damaged"),  # a billion cells
        (176, 0, "no variable bboxes"),
        (232, 99, "damaged"),  # an unknown type of number, on which SciPy crashes
    ],
)
def test_what_is_wrong_with_a_mat_file_is_named(scratch, place, value, cause):
    cells = np.empty((1, 1), object)
    cells[0, 0] = np.ones((1, 2))
    scipy.io.savemat(scratch, {"bboxes": cells}, appendmat=False)
    content = bytearray(scratch.read_bytes())
    content[place : place + 4] = value.to_bytes(4, "little")
    scratch.write_bytes(content)
    with pytest.raises(UserError, match=f"{scratch.name} cannot be read: .*{cause}"):
        read_scene_labels(scratch)


def test_a_mat_file_that_takes_too_long_is_given_up(scratch, monkeypatch):
    write_labels(scratch, [[MUG]], appendmat=False)
    monkeypatch.setattr("training.datasets.mat_file.MAX_SECONDS", 0)
    with pytest.raises(UserError, match="limit of 0 seconds"):
        read_scene_labels(scratch)


def test_a_mat_file_that_unpacks_without_end_is_refused(scratch):
    packed = zlib.compress(bytes(MAX_UNPACKED_BYTES + 1), 1)
    tag = np.array([15, len(packed)], "<u4").tobytes()
    scratch.write_bytes(bytes(124) + b"\x00\x01IM" + tag + packed)
    with pytest.raises(UserError, match="limit"):
        read_scene_labels(scratch)
