import collections
import importlib
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest

from core.cameras import jetson
from core.cameras.camera import CameraSettings, EndOfFrames
from core.cameras.capture.sources import HARDWARE, make_camera
from core.cameras.diagnosis import Cause, Unavailable
from core.cameras.drivers import realsense, realsense_file
from core.cameras.host.hosted import HostedCamera
from tests.core.cameras.folders.making import truncate
from tests.core.cameras.reading import PATIENCE_S, failure_of, take

rs = pytest.importorskip("pyrealsense2")
software = importlib.import_module("tests.core.cameras.stand_ins.software_realsense")
SoftwareRealSense = software.SoftwareRealSense
SMALL = ((160, 120, 30),)


@pytest.fixture
def open_driver(monkeypatch):
    """The real driver, opened with these software devices plugged in."""
    with ExitStack() as stack:

        def open_driver(*cameras, serial="", **settings):
            monkeypatch.setattr(realsense, "connected", lambda _: [c.device for c in cameras])
            driver = realsense.make_driver(serial, CameraSettings(**settings))
            stack.enter_context(closing(driver)).open()
            for camera in cameras:
                stack.enter_context(camera)
            return driver

        yield open_driver


@pytest.fixture(scope="module")
def db3(tmp_path_factory):
    camera = SoftwareRealSense(modes=SMALL, color=rs.format.bgr8)
    return camera.record(tmp_path_factory.mktemp("db3") / "茶碗 a.db3", 12)


@pytest.fixture
def bag(data):
    return data / "realsense-bag/single_depth_color_640x480.bag"


def number_of(frame):
    return int(frame.rgb[0, 0, 2])


@pytest.mark.parametrize("units", [0.001, 0.0001])
def test_depth_is_in_millimetres_and_lies_on_the_colour(open_driver, units):
    frame = open_driver(SoftwareRealSense(units=units)).read(PATIENCE_S)
    red, near = frame.rgb[:, :, 0] == 200, frame.depth_mm == 500
    assert (red & near).sum() / (red | near).sum() > 0.95
    assert np.median(frame.depth_mm) == 1500
    assert vars(frame.intrinsics) == {"fx": 608, "fy": 608, "cx": 320, "cy": 240}


def test_the_first_half_second_is_skipped(open_driver):
    assert number_of(open_driver(SoftwareRealSense(modes=SMALL)).read(PATIENCE_S)) > 15


def test_a_serial_number_chooses_the_camera(open_driver):
    cameras = SoftwareRealSense("11"), SoftwareRealSense("22", modes=SMALL)
    with pytest.raises(Unavailable, match=r"number 33 .* realsense:11 or realsense:22"):
        open_driver(*cameras, serial="33")
    assert open_driver(*cameras, serial="22").read(PATIENCE_S).depth_mm.shape == (120, 160)


def test_a_usb_2_link_gives_the_nearest_mode_and_a_word_about_the_cable(open_driver):
    camera = SoftwareRealSense(usb="2.1", modes=((1280, 720, 6), (640, 480, 30), (424, 240, 30)))
    driver = open_driver(camera, width=1280, height=720)
    assert driver.read(PATIENCE_S).depth_mm.shape == (480, 640)
    assert "USB 3 port and cable" in driver.remark
    assert "using 640x480 at 30 fps" in driver.remark


def test_a_mode_that_is_offered_is_taken_without_remark(open_driver):
    camera = SoftwareRealSense(modes=((640, 480, 30), (424, 240, 60), (424, 240, 15)))
    driver = open_driver(camera, width=424, height=240, rate=15)
    assert [p.fps() for p in camera.sensors[rs.stream.color].get_active_streams()] == [15]
    assert driver.remark == ""


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, (1, 1, 1)), ({"emitter": False, "exposure_ms": 15.6}, (0, 0, 156))],
)
def test_the_controls_reach_the_sensors(open_driver, settings, expected):
    camera = SoftwareRealSense(modes=SMALL)
    open_driver(camera, **settings)
    assert expected == tuple(
        camera.sensors[kind].get_option(option)
        for kind, options in software.OPTIONS.items()
        for option in options
    )


def test_finding_tells_ready_from_slow_from_busy(monkeypatch):
    cameras = [SoftwareRealSense("1"), SoftwareRealSense("2", usb="2.1"), SoftwareRealSense("3")]
    held = cameras[2].sensors[rs.stream.depth]
    held.open(held.profiles[0])
    monkeypatch.setattr(realsense, "connected", lambda _: [c.device for c in cameras])
    ready, slow, taken = realsense.find()
    held.close()
    assert (ready.address, ready.usable, ready.trouble) == ("1", True, None)
    assert (slow.usable, slow.trouble.cause) == (True, Cause.USB_2)
    assert not taken.usable


def test_a_camera_that_the_sdk_may_not_open_is_not_called_absent(plug_in):
    plug_in("8086:0b07", permitted=False)
    with pytest.raises(Unavailable, match=r"no permission(.|\n)*70-fusionsight\.rules"):
        realsense.find()


@pytest.mark.parametrize(("ids", "model"), [("8086:0b64", "L515"), ("8086:0aa5", "SR300")])
def test_a_model_that_the_sdk_has_dropped_is_named(plug_in, ids, model):
    plug_in(ids)
    with pytest.raises(Unavailable, match=f"{model}, for which the SDK no longer"):
        realsense.find()


def test_a_wheel_for_another_jetpack_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(jetson, "RELEASE_FILE", tmp_path / "release")
    jetson.RELEASE_FILE.write_text("# R36 (release), REVISION: 4.0")
    with pytest.raises(Unavailable, match=r"this is JetPack 6.*Build librealsense"):
        realsense.find()


def test_a_camera_that_does_not_start_is_reset():
    hardware = replace(HARDWARE["realsense"], module=software.__name__, open_limit_s=PATIENCE_S)
    said = []
    assert take(HostedCamera(hardware, "wedged", CameraSettings()), 1, said.append)
    assert said == ["The RealSense did not start, so it was reset."]


def test_the_nearest_distance_follows_from_the_lens_and_the_baseline(open_driver):
    camera = SoftwareRealSense()
    camera.sensors[rs.stream.depth].add_read_only_option(rs.option.stereo_baseline, 50)
    assert open_driver(camera).nearest_m == pytest.approx(0.15, abs=0.01)


def test_no_context_looks_for_cameras_on_the_network(monkeypatch, db3):
    settings, real = [], rs.context
    monkeypatch.setattr(rs, "context", lambda given: settings.append(given) or real(given))
    for start in (realsense.find, realsense.make_driver("", CameraSettings()).open):
        with pytest.raises(Unavailable):
            start()
    with closing(realsense_file.RealSenseFile(str(db3))) as recording:
        recording.open()
    assert settings == [{"dds": {"enabled": False}}] * 4


def test_a_recording_gives_every_frame_in_rgb_and_can_seek(db3):
    with closing(make_camera(str(db3))) as recording:
        recording.open()
        frames = [recording.read(PATIENCE_S) for _ in range(12)]
        with pytest.raises(EndOfFrames):
            recording.read(PATIENCE_S)
        assert [(f.index, number_of(f)) for f in frames] == [(n, n + 1) for n in range(12)]
        red, near = frames[0].rgb[:, :, 0] == 200, frames[0].depth_mm == 500
        assert (red & near).sum() / (red | near).sum() > 0.87
        assert frames[3].time_s == pytest.approx(0.1)
        assert recording.length == 12
        recording.seek(6)
        later = recording.read(PATIENCE_S)
        assert (later.index, number_of(later) > 1) == (6, True)  # the file is sought by time
        recording.seek(0)
        assert number_of(recording.read(PATIENCE_S)) == 1


def test_seeking_in_quick_succession_does_not_crash_the_sdk(db3):
    with closing(make_camera(str(db3))) as recording:
        recording.open()
        for index in [0, 5, 2] * 6:
            recording.seek(index)
            assert recording.read(PATIENCE_S).index == index


def test_the_real_bag_plays_as_a_camera(bag):
    [frame] = take(make_camera(str(bag)), 5)
    assert frame.intrinsics.fx == pytest.approx(613, abs=1)
    assert 500 < np.median(frame.depth_mm[frame.depth_mm > 0]) < 5000


def test_many_frames_of_the_real_bag_do_not_exhaust_the_sdk(bag):
    held = collections.deque(maxlen=40)  # the SDK has 16 buffers
    with closing(realsense_file.RealSenseFile(str(bag))) as recording:
        recording.open()
        for _ in range(100):
            held.append(recording.read(PATIENCE_S))
            assert np.array_equal(held[-1].depth_mm, held[0].depth_mm)
            recording.seek(0)
    assert all(np.array_equal(frame.rgb, held[0].rgb) for frame in held)


def test_a_frame_that_lacks_its_depth_is_reported(tmp_path):
    path = SoftwareRealSense(modes=SMALL).record(tmp_path / "gap.db3", 5, without_depth=[3])
    said = []
    assert list(map(number_of, take(make_camera(str(path)), 9, said.append))) == [1, 2, 4, 5]
    assert said[0].endswith("from the recording.")
    assert said[1:] == [f"Skipped 1:\n  Colour frame 3 of {path} has no depth frame."]


@pytest.mark.parametrize("name", ["cut.bag", "empty.db3"])
def test_a_damaged_recording_is_named(bag, tmp_path, name):
    (tmp_path / name).write_bytes(bag.read_bytes() if name == "cut.bag" else b"")
    truncate(tmp_path / name)
    assert f"{name} is not a whole RealSense recording" in str(
        failure_of(make_camera(str(tmp_path / name)))
    )
