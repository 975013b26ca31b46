"""Every source gives the same kind of frame, and opens and closes in the same way."""

import importlib
import math
from contextlib import closing

import numpy as np
import pytest

from core.cameras.camera import CameraSettings, Recording
from core.cameras.capture.sources import ALIASES, DEMOS, HARDWARE, make_camera
from core.cameras.host.hosted import HostedCamera
from core.cameras.host.process import Hardware
from tests.core.cameras.folders.making import described, save_frames, save_tum
from tests.core.cameras.reading import PATIENCE_S
from tests.core.cameras.stand_ins import fakenect

SOFTWARE_REALSENSE = "tests.core.cameras.stand_ins.software_realsense"
REAL_FOLDERS = ["washington-scenes/table/table_1", "washington-scenes-v2/scene_01"]
SOURCES = [*HARDWARE, *ALIASES, *DEMOS, *REAL_FOLDERS, "pairs", "tum", "db3"]


@pytest.fixture(params=SOURCES)
def camera(request, tmp_path, monkeypatch, install):
    match name := request.param:
        case "realsense":
            pytest.importorskip("pyrealsense2")
            return HostedCamera(Hardware("RealSense", SOFTWARE_REALSENSE, 60), "", CameraSettings())
        case "kinect1":
            fakenect.play(tmp_path, monkeypatch)
            return HostedCamera(fakenect.HARDWARE, "", CameraSettings())
        case "kinect" | "kinect2":
            install("freenect2" if name == "kinect" else "pylibfreenect2")
        case "db3":
            pytest.importorskip("pyrealsense2")
            software = importlib.import_module(SOFTWARE_REALSENSE).SoftwareRealSense()
            name = software.record(tmp_path / "a.db3", 3)
        case "pairs":
            name = described(save_frames(tmp_path))
        case "tum":
            save_tum(tmp_path, [1.0, 1.1, 1.2], [1.01, 1.11, 1.21])
            name = described(tmp_path, depth_scale=5000)
        case _ if name in REAL_FOLDERS:
            name = request.getfixturevalue("data") / name
    return make_camera(str(name))


def test_the_contract(camera):
    camera.close()
    with closing(camera):
        camera.open()
        first = camera.read(PATIENCE_S)
        pixels = first.rgb.copy(), first.depth_mm.copy()
        second = camera.read(PATIENCE_S)
        if isinstance(camera, Recording):
            assert (first.index, second.index, camera.length > 2) == (0, 1, True)
            camera.seek(0)
            assert np.array_equal(camera.read(PATIENCE_S).rgb, first.rgb)
        else:
            assert first.time_s > 1.7e9, "a live camera tells Unix time"
    camera.close()

    assert np.array_equal(first.rgb, pixels[0])
    assert np.array_equal(first.depth_mm, pixels[1])
    assert second.index > first.index >= 0
    assert second.time_s > first.time_s
    height, width = first.depth_mm.shape
    assert first.rgb.shape == (height, width, 3)
    assert (first.rgb.dtype, first.depth_mm.dtype) == (np.uint8, np.uint16)
    assert first.rgb.flags.c_contiguous
    assert first.depth_mm.flags.c_contiguous
    assert 500 < np.median(first.depth_mm[first.depth_mm > 0]) < 3000
    lens = first.intrinsics
    assert (lens.cx / width, lens.cy / height) == pytest.approx((0.5, 0.5), abs=0.05)
    assert 50 < math.degrees(2 * math.atan(width / 2 / lens.fx)) < 90
    assert lens.fy == pytest.approx(lens.fx, rel=0.05)
