import shutil
from contextlib import closing

import numpy as np
import pytest

from core.cameras.camera import Calibration, CameraError, NeedsCalibration, Recording
from core.cameras.capture.sources import make_camera
from core.frame import Intrinsics
from tests.core.cameras.bag_writing import ALIGNED, COLOR, Recorder
from tests.core.cameras.folders.making import LENS, SIZE, numbers_in, truncate
from tests.core.cameras.reading import failure_of, take

OPTICAL = (-0.5, 0.5, -0.5, 0.5)  # from a frame that looks along x to one that looks along z


def color(number):
    return np.full((*SIZE, 3), (number, 100, 200), np.uint8)


def depth(number):
    return np.full(SIZE, 1000 + number, np.uint16)


def record(path, storage="SQLITE3", frames=6, lost=(), lens=LENS, **options):
    with Recorder(path, storage) as bag:
        if lens:
            bag.info(COLOR, lens, SIZE)
        for number in range(frames):
            bag.image(COLOR, color(number), number, **options)
            bag.image("/camera/infra1", depth(99), number, "infra")
            bag.image("/camera/depth", depth(99), number, "depth")
            if number not in lost:  # aligning takes time, so it is recorded after the next colour
                bag.image(ALIGNED, depth(number), number, late_ns=40_000_000, **options)
    return path


def numbers(path, say=lambda message: None, given=None):
    return [numbers_in(f) for f in take(make_camera(str(path), calibration=given), 99, say)]


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    ("name", "storage"),
    [("a.bag", ""), ("b #1", "SQLITE3"), ("茶", "MCAP")],
)
def test_each_container_plays_as_a_file_or_its_folder(tmp_path, name, storage, compressed):
    path = tmp_path / name
    if storage:  # the library cannot write to every name
        record(tmp_path / "made", storage, compressed=compressed).rename(path)
        [file] = path.glob("made.*")
    else:
        file, path = record(path, compressed=compressed), tmp_path
    said = []
    assert numbers(path, said.append) == numbers(file) == [(n, n) for n in range(6)]
    assert said == [f"Calibration: depth scale 1000 and intrinsics {LENS} from the recording."]


def test_seeking_and_a_colour_frame_without_depth(tmp_path):
    with closing(make_camera(str(record(tmp_path / "a.bag", frames=30, lost=[3])))) as camera:
        camera.open()
        assert isinstance(camera, Recording)
        assert camera.length == 30
        for wanted, found in ((0, 0), (3, 4), (2, 2), (29, 29), (0, 0)):
            camera.seek(wanted)
            frame = camera.read(1)
            assert (frame.index, *numbers_in(frame)) == (found,) * 3
            assert frame.time_s == pytest.approx(1.7e9 + found / 30, abs=1e-3)
        assert [reason[:14] for reason in camera.skipped] == ["Colour frame 3"]


def test_intrinsics_that_were_not_recorded_are_asked_for(tmp_path):
    path = record(tmp_path / "a.bag", lens=None)
    need = failure_of(make_camera(str(path)))
    assert "camera_info was not recorded" in need.cause
    assert "--depth-scale" not in str(need)
    assert len(numbers(path, given=Calibration(intrinsics=LENS))) == 6


def square(lens, shift_m=0.0):
    """22 cm wide and 0.5 m away before a wall, from a lens that is this far to the left."""
    rows, columns = np.indices(SIZE)
    x, y = (columns - lens.cx) / lens.fx * 0.5 - shift_m, (rows - lens.cy) / lens.fy * 0.5
    return np.where(np.maximum(abs(x), abs(y)) < 0.11, 500, 2000).astype(np.uint16)


@pytest.mark.parametrize("name", ["a.bag", "b"])
@pytest.mark.parametrize("has_links", [True, False])
def test_depth_in_its_own_view_is_aligned_by_the_recorded_transforms(tmp_path, name, has_links):
    wide = Intrinsics(40, 40, 30, 25)
    with Recorder(tmp_path / name) as bag:
        if has_links:
            bag.links(
                ("link", "depth", (0, 0, 0), OPTICAL),
                ("link", "side", (0, -0.06, 0), (0, 0, 0, 1)),
                ("side", "color", (0, 0, 0), OPTICAL),
            )
        bag.info(COLOR, LENS, SIZE)
        bag.info("/camera/depth", wide, SIZE, "depth")
        bag.image(COLOR, color(0))
        bag.image("/camera/depth", square(wide, 0.06 * has_links), frame="depth")
    given = Calibration(trust_alignment=None if has_links else True)
    if not has_links:
        need = failure_of(make_camera(str(tmp_path / name)))
        assert isinstance(need, NeedsCalibration)
        assert "align_depth" in need.cause
    [frame] = take(make_camera(str(tmp_path / name), calibration=given))
    near, true = frame.depth_mm == 500, square(LENS) == 500
    assert (near & true).sum() / (near | true).sum() > 0.85
    assert set(np.unique(frame.depth_mm)) <= {0, 500, 2000}


def test_one_of_several_cameras_is_chosen_by_its_topics(tmp_path):
    with Recorder(path := tmp_path / "a.bag") as bag:
        for number, camera in enumerate(["/left", "/right"]):
            bag.info(camera + COLOR, LENS, SIZE)
            bag.image(camera + COLOR, color(number))
            bag.image(camera + ALIGNED, depth(number))
    said = []
    assert numbers(path, said.append) == [(0, 0)]
    assert "a.bag:/right" in said[0]
    assert numbers(f"{path}:/right") == [(1, 1)]


def test_what_cannot_be_played_is_named_with_the_cause(tmp_path):
    with Recorder(path := tmp_path / "a.bag") as bag:
        bag.image(COLOR, color(0))
    assert "has no depth images. Its topics include: /camera/color/" in str(
        failure_of(make_camera(str(path)))
    )
    shutil.copy(path, tmp_path / "b.bag")
    with pytest.raises(CameraError, match="holds 2 recordings"):
        make_camera(str(tmp_path))
    for storage in ("SQLITE3", "MCAP"):
        [file] = record(tmp_path / storage, storage).glob(f"{storage}.*")
        truncate(file)
        assert f"{file} is not a whole" in str(failure_of(make_camera(str(file))))
    truncate(path)
    assert "rosbag reindex" in str(failure_of(make_camera(str(path))))


@pytest.mark.parametrize(
    "name", ["ros-bags/ros1.bag", "ros-bags/rosbag2_db3", "ros-mcap", "ros-mcap/rosbag2_mcap.mcap"]
)
def test_real_frames(data, name):
    first, _ = take(make_camera(str(data / "cases" / name)), 9)
    assert first.intrinsics.fx == pytest.approx(306.47, abs=0.01)
    assert np.median(first.depth_mm[first.depth_mm > 0]) == pytest.approx(888, abs=1)
