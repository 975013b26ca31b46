"""Frames as other tools name and store them."""

import numpy as np
import OpenEXR
import pytest

from core import images
from core.cameras.camera import Calibration, CameraError
from core.cameras.folders.layouts import list_frames
from core.frame import Intrinsics
from core.project.encoded import EncodedFrame
from core.system.errors import UserError
from tests.core.cameras.folders.making import (
    LENS,
    MILLIMETRES,
    SIZE,
    numbers_in,
    save_color,
    save_depth,
    save_frames,
    truncate,
)

METRES = np.linspace(0.5, 2, 48 * 64, dtype=np.float32).reshape(SIZE)


def pairs_in(listing):
    return [numbers_in(files.load()) for files in listing.frames]


def save_exr(path, **channels):
    OpenEXR.File({}, channels).write(str(path))
    return path


@pytest.mark.parametrize(
    ("color", "depth"),
    [
        ("JPEGImages/{}.png", "depth/{}.png"),
        ("images/{}.png", "depths/{}.png"),
        ("color_images/color_{}.png", "aligned_depth_to_color/{}.png"),
        ("{}.png", "depth/{}.png"),
        ("{}-opaque-rgb-img.png", "{}-opaque-depth-img.png"),
        ("shot_Color_{}.png", "shot_Depth_{}.png"),
        ("frame00{}.png", "depth00{}.png"),
        ("rgb/image_{}.png", "depth/depth_{}.png"),
    ],
)
def test_the_names_of_other_tools(tmp_path, color, depth):
    listing = list_frames(save_frames(tmp_path, color, depth), MILLIMETRES)
    assert (pairs_in(listing), listing.skipped) == ([(0, 0), (1, 1), (2, 2)], [])


@pytest.mark.parametrize("names", ["rgb/{}.png depth/{}.png", "a_Color_{}.png a_Depth_{}.png"])
@pytest.mark.parametrize(
    "spell",
    [
        lambda ms: f"{ms / 1000:.6f}",
        lambda ms: f"{ms}",
        lambda ms: f"{ms}.12304687500000",
        lambda ms: f"{ms}000",
        lambda ms: f"{ms}000000",
    ],
)
def test_times_in_names_pair_frames_in_any_unit(tmp_path, names, spell):
    color, depth = names.split()
    start = 1633341234567
    for number in range(3):
        save_color(tmp_path / color.format(spell(start + 100 * number)), number)
        save_depth(tmp_path / depth.format(spell(start + 100 * number + 104)), number + 1)
    listing = list_frames(tmp_path, MILLIMETRES)
    assert pairs_in(listing) == [(1, 1), (2, 2)]
    seconds = [files.time_s - start / 1000 for files in listing.frames]
    assert seconds == pytest.approx([0.1, 0.2], abs=1e-3)


@pytest.mark.parametrize("size_from", ["metadata", "preview", "length"])
def test_a_raw_dump_is_read_in_place_of_its_preview(tmp_path, size_from):
    size = SIZE if size_from == "length" else (50, 70)
    depth = np.random.default_rng(0).integers(500, 900, size, np.uint16)
    depth.astype("<u2").tofile(raw := tmp_path / "1_Depth.raw")
    save_color(tmp_path / "1_Color.png", size=size)
    if size_from == "preview":
        save_color(tmp_path / "1_Depth.png", size=size)
    if size_from == "metadata":
        text = "Frame Info: \r\nFormat,Z16\r\nResolution x,70\r\nResolution y,50\r\n"
        (tmp_path / "1_Depth_metadata.csv").write_text(text)
    listing = list_frames(tmp_path, MILLIMETRES)
    assert np.array_equal(listing.frames[0].load().depth_mm, depth)
    assert listing.skipped == []
    truncate(raw)
    with pytest.raises(CameraError, match=r"1_Depth\.raw cannot be read: its .* bytes are not"):
        list_frames(tmp_path, MILLIMETRES)


def test_colour_may_be_a_raw_dump_too(tmp_path):
    np.full((*SIZE, 3), (7, 8, 9), np.uint8).tofile(tmp_path / "1_Color.raw")
    save_depth(tmp_path / "1_Depth.png", 7)
    assert pairs_in(list_frames(tmp_path, MILLIMETRES)) == [(7, 7)]
    (tmp_path / "1_Color_metadata.csv").write_text("Format,BGR8\n")
    with pytest.raises(UserError, match="holds BGR8"):
        list_frames(tmp_path, MILLIMETRES)


@pytest.mark.parametrize(
    "channels",
    [
        {"Y": METRES},
        {"R": METRES, "G": METRES, "B": METRES, "A": 0 * METRES + 1},
        {"R": METRES, "G": 0 * METRES, "B": 0 * METRES},
        {"R": 2 * METRES, "G": 3 * METRES, "Z": METRES},
    ],
)
def test_depth_in_openexr(tmp_path, channels):
    path = save_exr(tmp_path / "a.exr", **channels)
    assert np.array_equal(images.read_raw_depth(path), METRES)


def test_an_openexr_file_that_is_no_depth(tmp_path, capfd):
    path = save_exr(tmp_path / "a.exr", R=METRES, G=2 * METRES, B=METRES)
    with pytest.raises(UserError, match="coloured picture"):
        images.read_raw_depth(path)
    truncate(path)
    with pytest.raises(images.DamagedImage, match="not a whole OpenEXR"):
        images.read_raw_depth(path)
    assert capfd.readouterr().out == ""  # which is where the JSON lines go


def test_a_file_that_is_not_understood_is_never_called_absent(tmp_path):
    save_frames(tmp_path, numbers=range(3))
    (tmp_path / "1_depth.png").rename(tmp_path / "1_depth.h5")
    (tmp_path / "2_color.png").rename(tmp_path / "2_color.heic")
    first, second = list_frames(tmp_path, MILLIMETRES).skipped
    assert "1_depth.h5 is not in a format" in first
    assert "2_color.heic is not in a format" in second
    for path in tmp_path.glob("*_depth.png"):
        path.rename(path.with_suffix(".h5"))
    with pytest.raises(CameraError, match=r"_depth\.h5 is not in a format"):
        list_frames(tmp_path, MILLIMETRES)


def test_a_folder_that_is_not_understood_is_named(tmp_path):
    save_frames(tmp_path, "cam0/{}.png", "range/{}.png")
    with pytest.raises(CameraError, match="images in cam0, range"):
        list_frames(tmp_path, MILLIMETRES)
    (tmp_path / "range").rename(tmp_path / "depth")
    assert "cam0 is not used" in list_frames(tmp_path, MILLIMETRES).skipped[0]


def test_small_depth_is_enlarged_wherever_it_goes(tmp_path):
    save_color(tmp_path / "1_color.png", 5)
    save_depth(tmp_path / "1_depth.png", 5, size=(12, 16))
    [files] = list_frames(tmp_path, MILLIMETRES).frames
    assert (files.load().depth_mm == np.full(SIZE, 1005)).all()
    assert images.read_raw_depth(EncodedFrame.from_files(files, (64, 48)).depth).shape == SIZE
    of_depth = list_frames(tmp_path, Calibration(1000, LENS.scaled(0.25, 0.25)))
    assert of_depth.frames[0].intrinsics == LENS
    assert "scaled from 16x12" in of_depth.calibrated.note
    save_depth(tmp_path / "1_depth.png", size=(9, 16))
    with pytest.raises(UserError, match=r"1_color\.png is 64x48 but .*1_depth\.png is 16x9"):
        list_frames(tmp_path)


@pytest.mark.parametrize(
    ("case", "given", "fx", "median_mm"),
    [
        ("arkit-small-depth", Calibration(1000, Intrinsics(1450, 1450, 960, 720)), 1450, 2654),
        ("bop-camera-json", None, 572.41, 1123),
        ("exr-depth", Calibration(1), 921, 599),
        ("full-tote", Calibration(10000), 616.52, 650),
        ("negative-fy", Calibration(5000, Intrinsics(481.2, -480, 319.5, 239.5)), 481.2, 3030),
        ("open3d-intrinsics", Calibration(1000), 525, 1861),
        ("realsense-viewer", Calibration(1000), 600.86, 3139),
        ("rs-convert", Calibration(1000, Intrinsics(613, 613, 322.5, 248)), 613, 876),
    ],
)
def test_public_files(data, case, given, fx, median_mm):
    frame = list_frames(data / "cases" / case, given).frames[0].load()
    assert frame.depth_mm.shape == frame.rgb.shape[:2]
    assert frame.intrinsics.fx == pytest.approx(fx, abs=0.01)
    assert frame.intrinsics.fy == pytest.approx(fx, rel=0.01)
    assert np.median(frame.depth_mm[frame.depth_mm > 0]) == pytest.approx(median_mm, abs=2)
