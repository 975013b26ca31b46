import ctypes
from contextlib import ExitStack, closing

import numpy as np
import pytest

from core.cameras import jetson
from core.cameras.camera import CameraError, CameraSettings
from core.cameras.capture.sources import make_camera
from core.cameras.diagnosis import Cause, Unavailable
from core.cameras.drivers import kinect, kinect1, kinect2
from core.cameras.host.hosted import HostedCamera
from tests.core.cameras.reading import PATIENCE_S, failure_of, take
from tests.core.cameras.stand_ins import fakenect, kinect2_scene

BINDINGS = pytest.mark.parametrize("binding", ["freenect2", "pylibfreenect2"])
USUAL = CameraSettings()


def read_v2(count=1, settings=USUAL):
    with closing(kinect2.make_driver("", settings)) as driver:
        driver.open()
        return [driver.read(PATIENCE_S) for _ in range(count)]


@BINDINGS
@pytest.mark.parametrize(("height", "shape"), [(480, (540, 960)), (1080, (1080, 1920))])
def test_v2_is_unmirrored_with_intrinsics_to_match(install, binding, height, shape):
    install(binding)
    [frame] = read_v2(settings=CameraSettings(height=height))
    assert frame.depth_mm.shape == shape
    assert np.unique(frame.depth_mm).tolist() == [0, 800, 2000]
    block = frame.depth_mm == 800
    assert np.array_equal(block, (frame.rgb == kinect2_scene.RED).all(axis=2))
    row, column = np.argwhere(block).mean(axis=0)
    lens = frame.intrinsics
    centre = (column - lens.cx) * 0.8 / lens.fx, (row - lens.cy) * 0.8 / lens.fy, 0.8
    assert centre == pytest.approx(kinect2_scene.BLOCK_CENTRE_M, abs=1e-5)
    holes = np.mean(frame.depth_mm == 0) * 1920 * 1080
    assert holes == pytest.approx(2 * 240 * 1080 + 2 * 60 * 60)


def test_v2_colour_may_come_as_rgbx(install, monkeypatch):
    install("freenect2")
    monkeypatch.setenv("KINECT2_CONDITION", "RGBX")
    [frame] = read_v2()
    assert (frame.rgb[frame.depth_mm == 800] == kinect2_scene.RED).all()


def test_v2_on_a_tegra_needs_the_binding_that_tells_the_colour_order(
    install, monkeypatch, tmp_path
):
    install("pylibfreenect2")
    monkeypatch.setattr(jetson, "RELEASE_FILE", tmp_path / "release")
    jetson.RELEASE_FILE.write_text("# R36 (release), REVISION: 4.0")
    with pytest.raises(Unavailable, match="pip install freenect2"):
        read_v2()


@BINDINGS
def test_v2_frees_what_it_must_and_no_more(install, binding):
    module = install(binding)
    frames = read_v2(5)
    assert (module.unfreed, module.calls) == ({}, ["stop", "close"])
    assert all(tuple(frame.rgb[0, 0]) == kinect2_scene.WALL for frame in frames)


@BINDINGS
def test_v2_does_not_register_a_frame_of_the_wrong_size(install, monkeypatch, binding):
    module = install(binding)
    monkeypatch.setenv("KINECT2_CONDITION", "wrong size")
    with pytest.raises(CameraError, match=r"wrong size: colour \(1920, 720\)"):
        read_v2()
    assert (module.unfreed, module.calls) == ({}, ["stop", "close"])


def test_v2_is_tried_again_on_the_cpu_where_opengl_ends_the_process(install, monkeypatch):
    install("freenect2")
    monkeypatch.setenv("KINECT2_CONDITION", "no OpenGL")
    said = []
    assert len(take(make_camera("kinect"), 2, said.append)) == 2
    assert "on the CPU" in said[0]


def test_v2_keeps_opengl_where_only_va_api_crashes(install, monkeypatch):
    install("freenect2")
    monkeypatch.setenv("KINECT2_CONDITION", "VA-API crashes")
    said = []
    assert (len(take(make_camera("kinect2"), 2, said.append)), said) == (2, [])


def test_v1_asks_the_real_library_for_the_camera_alone():
    freenect = pytest.importorskip("freenect")
    enabled = ctypes.CDLL(freenect.__file__).freenect_enabled_subdevices
    with ExitStack() as undo:
        try:
            context = kinect1._context(freenect, undo)
        except Unavailable:
            pytest.skip("this system has no USB")
        assert enabled(ctypes.c_void_p(int(repr(context)[13:-1], 16))) == freenect.DEVICE_CAMERA


@pytest.mark.parametrize(
    ("binding", "condition", "cause"),
    [
        ("freenect2", "LIBUSB_ERROR_ACCESS", Cause.NO_PERMISSION),
        ("pylibfreenect2", "LIBUSB_ERROR_BUSY", Cause.BUSY),
        ("pylibfreenect2", "unplugged", Cause.NO_DEVICE),
    ],
)
def test_v2_failures_are_told_apart_by_the_log(install, monkeypatch, binding, condition, cause):
    install(binding)
    monkeypatch.setenv("KINECT2_CONDITION", condition)
    assert failure_of(make_camera("kinect2")).trouble.cause is cause


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({}, None),
        ({"speed": "480"}, Cause.USB_2),
        ({"permitted": False}, Cause.NO_PERMISSION),
        ({"driver": "usbfs"}, Cause.BUSY),
    ],
)
def test_v2_is_diagnosed_without_being_opened(install, plug_in, state, cause):
    module = install("freenect2")
    plug_in("045e:02d8", **state)
    [device] = kinect2.find()
    assert (device.usable, device.trouble and device.trouble.cause) == (cause is None, cause)
    if cause:
        with pytest.raises(Unavailable, match=device.trouble.problem):
            read_v2()
    assert module.calls == []


def test_kinect_speaks_only_of_the_model_that_is_plugged_in(plug_in):
    pytest.importorskip("freenect")
    plug_in("045e:02ae", speed="480", permitted=False)
    with pytest.raises(Unavailable, match="no permission to use the Kinect v1") as failure:
        kinect.make_driver("", USUAL).open()
    assert "v2" not in str(failure.value)


def test_v1_streams_copies_through_the_real_binding(tmp_path, monkeypatch):
    fakenect.play(tmp_path, monkeypatch)
    for frame in take(HostedCamera(fakenect.HARDWARE, "", USUAL), 2):
        assert np.unique(frame.depth_mm).tolist() in ([0, 1000], [0, 1001])
        assert frame.rgb[0, 0, :2].tolist() == [200, 30]
        assert frame.intrinsics == kinect1.INTRINSICS


def test_v1_asks_for_registered_depth_and_survives_the_abort(tmp_path, monkeypatch):
    fakenect.play(tmp_path, monkeypatch)
    failure = failure_of(HostedCamera(fakenect.HARDWARE, "registered", USUAL))
    assert "crashed (Aborted)" in str(failure)
