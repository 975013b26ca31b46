import shutil

import numpy as np
import pytest

from core.cameras.camera import NeedsCalibration
from core.cameras.folders.layouts import list_frames
from tests.core.cameras.folders.making import save_depth, save_frames, save_tum

FULL = (480, 640)
DAYS = {1: 1305031102.0, 2: 1311868164.0, 3: 1341847980.0}
PUBLISHED = {1: "517.3,516.5,318.6,255.3", 2: "520.9,521,325.1,249.7", 3: "535.4,539.2,320.1,247.6"}
HEADER = "# depth maps\n# file: 'rgbd_dataset_freiburg{}_desk.bag'\n"
WASHINGTON = "570.3,570.3,319.5,239.5"


@pytest.mark.parametrize(
    ("folder", "name", "count", "lens", "median_m"),
    [
        ("washington-scenes/table/table_1", "Washington Scenes,", 125, WASHINGTON, 0.72),
        ("washington-scenes-v2/scene_01", "Washington Scenes v2", 30, WASHINGTON, 1.04),
        ("tum-depth", "TUM Freiburg 1", 78, PUBLISHED[1], 0.94),
    ],
)
def test_real_datasets_need_no_calibration(data, folder, name, count, lens, median_m):
    listing = list_frames(data / folder)
    assert (len(listing.frames), listing.skipped) == (count, [])
    assert f"{lens} from {name}" in listing.calibrated.note
    frame = listing.frames[1].load()
    assert str(frame.intrinsics) == lens
    assert np.median(frame.depth_mm) / 1000 == pytest.approx(median_m, abs=0.01)


def test_real_millimetres_under_the_names_of_a_dataset_are_asked_about(data, tmp_path):
    for source, name in (("tum-desk", "freiburg1_rpy"), ("cases/stills-keep-old-name", "scene_01")):
        shutil.copytree(data / source, tmp_path / name, ignore=shutil.ignore_patterns("*.json"))
    for folder in (data / "cases/tum-format-millimetres", *tmp_path.iterdir()):
        with pytest.raises(NeedsCalibration, match="tells its depth scale and intrinsics"):
            list_frames(folder)


@pytest.mark.parametrize("camera", PUBLISHED)
@pytest.mark.parametrize("evidence", ["header", "name", "day"])
def test_each_camera_of_tum_is_told_apart(tmp_path, camera, evidence):
    folder = tmp_path / (f"rgbd_dataset_freiburg{camera}_xyz" if evidence == "name" else "mine")
    times = [DAYS[camera] if evidence == "day" else 1.32e9]
    save_tum(folder, times, times, FULL, HEADER.format(camera) * (evidence == "header"))
    listing = list_frames(folder)
    frame = listing.frames[0].load()
    assert (str(frame.intrinsics), frame.depth_mm[0, 0]) == (PUBLISHED[camera], 1000)
    assert f"TUM Freiburg {camera}" in listing.calibrated.note
    assert evidence in listing.calibrated.note


@pytest.mark.parametrize(
    ("time_s", "header", "scale"),
    [(0.5, "", 5000), (1.32e9, "", 5000), (1.7e9, HEADER, 5000), (DAYS[1], HEADER, 1000)],
    ids=["the format", "the era", "a copied header", "a converted copy"],
)
def test_what_is_only_like_tum_is_asked_about(tmp_path, time_s, header, scale):
    save_tum(tmp_path, [time_s], [time_s], header=header.format(1))
    save_depth(next((tmp_path / "depth").iterdir()), scale=scale)
    with pytest.raises(NeedsCalibration, match="--depth-scale"):
        list_frames(tmp_path)


@pytest.mark.parametrize(
    ("folder", "color", "depth", "scale"),
    [
        ("mine", "0000{}-color.png", "0000{}-depth.png", 10000),
        ("scene_15", "0000{}-color.png", "0000{}-depth.png", 10000),
        ("scene_01", "0000{}-color.png", "0000{}-depth.png", 1000),
        ("scene_01", "{}_color.png", "{}_depth.png", 10000),
        ("shelf_1", "shelf_1_1{}.png", "shelf_1_1{}_depth.png", 1000),
        ("mine", "table_1_1{}.png", "table_1_1{}_depth.png", 1000),
    ],
)
def test_what_is_only_like_washington_is_asked_about(tmp_path, folder, color, depth, scale):
    with pytest.raises(NeedsCalibration, match="--depth-scale"):
        list_frames(save_frames(tmp_path / folder, color, depth, scale=scale))
