"""Depth that is bit-rotated or unaligned, in a folder."""

import dataclasses
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import images
from core.cameras.camera import Calibration, NeedsCalibration
from core.cameras.folders.alignment import find_misalignment
from core.cameras.folders.layouts import list_frames
from core.cameras.folders.pairing import pair_files
from core.frame import Intrinsics
from core.project.project import Project
from core.project.recorder import Recorder
from tests.core.cameras.folders.making import busy_frame, described, rotated, save_frame, warped

REAL_FOLDERS = ["bin", "gripper", "mosd", "tum-desk", "washington-scenes/table/table_1"]


@pytest.mark.parametrize("scale", [None, 1000, 8000, 10000])
def test_rotated_depth_is_refused_at_any_scale(tmp_path, scale):
    save_frame(tmp_path, depth=rotated(busy_frame().depth_mm))
    with pytest.raises(NeedsCalibration, match=r"0_depth\.png is bit-rotated.*--rotated-bits"):
        list_frames(tmp_path, Calibration(scale, busy_frame().intrinsics))


def test_rotated_depth_is_read_on_request_and_only_then(tmp_path):
    frame = busy_frame()
    tenths = frame.depth_mm * 10  # so that some values wrap around
    lens = vars(frame.intrinsics)
    described(save_frame(tmp_path, depth=rotated(tenths)), depth_scale=10000, intrinsics=lens)
    asked = list_frames(tmp_path, Calibration(rotated_bits=True))
    assert np.array_equal(asked.frames[0].load().depth_mm, frame.depth_mm)
    assert "bits rotated back" in asked.calibrated.note
    as_it_is = Calibration(rotated_bits=False, trust_alignment=True)
    assert not list_frames(tmp_path, as_it_is).frames[0].rotated_bits
    described(tmp_path, depth_scale=10000, intrinsics=lens, rotated_bits=True)
    assert list_frames(tmp_path).frames == asked.frames
    with pytest.raises(NeedsCalibration, match="is not bit-rotated"):
        list_frames(save_frame(tmp_path, depth=tenths))


@given(st.floats(0.5, 5), st.floats(0, 1), st.sampled_from([1000, 4000, 5000, 10000]))
def test_the_steps_of_a_sensor_are_not_taken_for_rotation(near_m, spread_m, scale):
    metres = np.tile(np.linspace(near_m, near_m + spread_m, 640), (8, 1))
    wall = np.rint(scale * 348 / np.rint(348 / metres)).astype(np.uint16)  # a Kinect's levels
    assert not images.has_rotated_bits(wall)
    assert images.has_rotated_bits(rotated(wall)) is not False


@pytest.mark.parametrize(
    ("case", "scale", "median_mm"), [("bit-rotated-depth", 10000, 550), ("sun-rgbd", 1000, 2723)]
)
def test_real_rotated_depth(data, case, scale, median_mm):
    calibration = Calibration(scale, Intrinsics(615, 615, 298, 247))
    with pytest.raises(NeedsCalibration, match="is bit-rotated"):
        list_frames(data / "cases" / case, calibration)
    listing = list_frames(data / "cases" / case, Calibration(rotated_bits=True).over(calibration))
    depth = listing.frames[0].load().depth_mm
    assert np.median(depth[depth > 0]) == pytest.approx(median_mm, abs=1)


@settings(max_examples=8)
@given(st.floats(0.6, 0.85) | st.floats(1.2, 1.5), st.integers(-30, 30), st.integers(-20, 20))
def test_the_lens_that_depth_was_left_in_is_found(zoom, dx, dy):
    frame = busy_frame()
    misfit = find_misalignment([(frame.rgb, warped(frame.depth_mm, zoom, dx, dy))])
    assert misfit.zoom == pytest.approx(1 / zoom, rel=0.04)


def test_unaligned_depth_is_refused_unless_trusted(tmp_path):
    frame = busy_frame()
    lens = vars(frame.intrinsics)
    save_frame(tmp_path, depth=warped(frame.depth_mm, 1, 50, 0))
    with pytest.raises(NeedsCalibration, match=r"not aligned.*--trust-alignment"):
        list_frames(described(tmp_path, intrinsics=lens, trust_depth_scale=True))
    assert list_frames(tmp_path, Calibration(trust_alignment=True)).frames
    assert list_frames(described(tmp_path, intrinsics=lens, trust_alignment=True)).frames


def test_aligned_frames_pass_however_little_they_show():
    frame = busy_frame()
    rgb, depth = frame.rgb, frame.depth_mm
    noise = np.random.default_rng(0).integers(0, 12, rgb.shape, np.uint8)
    for color in (rgb, rgb // 32 + noise, noise, 0 * rgb):
        for raw in (depth, 0 * depth, 0 * depth + 900, np.where(depth, depth / 1000, np.nan)):
            assert find_misalignment([(color, raw)]) is None


def test_real_frames_pass_alone_and_are_refused_once_warped(data):
    with pytest.raises(NeedsCalibration, match=r"not aligned.*scaled by 1\.[56]"):
        list_frames(data / "cases/depth-unaligned")
    pairs = [pair for name in REAL_FOLDERS for pair in pair_files(data / name).pairs[2::35]]
    frames = [(images.read_color(color), images.read_raw_depth(depth)) for color, depth, _ in pairs]
    assert not any(find_misalignment([frame]) for frame in frames)
    refused = [bool(find_misalignment([(rgb, warped(raw, 0.8, 10, 0))])) for rgb, raw in frames]
    assert np.mean(refused) > 0.7


def test_a_session_replays_whatever_its_camera_gave(tmp_path):
    frame, project = busy_frame(), Project(tmp_path / "project")
    depth = rotated(warped(frame.depth_mm, 0.7, 0, 0))
    recorder = Recorder(project, "odd")
    recorder.add(dataclasses.replace(frame, depth_mm=depth), [], wait=True)
    recorder.stop()
    copy = shutil.copytree(project.sessions()[0].folder, tmp_path / "copy")
    assert np.array_equal(list_frames(copy).frames[0].load().depth_mm, depth)
