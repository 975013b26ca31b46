import signal
import sys
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from core.cameras.camera import CameraError, CameraSettings, CameraTimeout
from core.cameras.capture.stream import frames
from core.cameras.host.hosted import HostedCamera
from core.system.processes import child_environment
from tests.core.cameras.reading import PATIENCE_S, failure_of, take, wait_until
from tests.core.cameras.stand_ins import faulty

FAST = CameraSettings(rate=300)
APP = """
import sys
from core.cameras.camera import CameraSettings
from core.cameras.host.hosted import HostedCamera
from core.cameras.capture.stream import frames
from tests.core.cameras.stand_ins import faulty
for frame in frames(HostedCamera(faulty.hardware(), sys.argv[1], CameraSettings()), print):
    pass
"""


@pytest.fixture
def switch(tmp_path):
    return tmp_path / "fault"


def camera_with(switch, fault="", limit_s=PATIENCE_S):
    switch.write_text(fault)
    return HostedCamera(faulty.hardware(limit_s), str(switch), FAST)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_no_frame_is_torn_and_none_changes_afterwards(switch):
    taken = take(camera_with(switch), 100)
    for frame in taken:
        assert frame.rgb.min() == frame.rgb.max() == frame.index + 1
        assert frame.depth_mm.min() == frame.depth_mm.max() == frame.index + 1001
    assert switch.with_suffix(".closed").exists()


def test_what_a_driver_prints_disturbs_nothing(switch):
    assert [frame.index for frame in take(camera_with(switch, "chatter"), 3)] == [0, 1, 2]


@pytest.mark.parametrize("fault", faulty.MESSAGES)
def test_each_fault_is_explained_and_leaves_no_child(switch, fault):
    before = psutil.Process().children()
    limit_s = {"stopped answering": 0.3, "sends no frames": 2}.get(faulty.MESSAGES[fault], 60)
    assert faulty.MESSAGES[fault] in str(failure_of(camera_with(switch, fault, limit_s)))
    wait_until(lambda: set(psutil.Process().children()) <= set(before))


def test_a_read_that_timed_out_loses_nothing(switch):
    with closing(camera_with(switch)) as camera:
        camera.open()
        with pytest.raises(CameraTimeout):
            camera.read(0)
        assert camera.read(PATIENCE_S).rgb[0, 0, 0] == 1


def test_a_headless_stream_reports_the_stall_and_goes_on_when_the_camera_is_back(switch):
    said = []
    with closing(frames(camera_with(switch), said.append)) as stream:
        first = next(stream)
        switch.write_text("segfault")
        assert next(stream) is None
        switch.write_text("")
        later = next(filter(None, stream))
    assert (first.index, later.index) == (0, 1)
    assert later.time_s > first.time_s
    assert any(line.startswith("Reconnecting: The Test camera driver crashed") for line in said)


@pytest.mark.skipif(sys.platform == "win32", reason="counts file descriptors")
def test_reconnecting_leaves_no_file_or_thread_behind(switch):
    camera, this = camera_with(switch), psutil.Process()
    threads, files = set(threading.enumerate()), this.num_fds()
    for fault in ("exit", "wrong size"):
        switch.write_text(fault)
        camera.open()
        with pytest.raises(CameraError):
            camera.read(PATIENCE_S)
    camera.close()
    wait_until(lambda: set(threading.enumerate()) <= threads and this.num_fds() <= files)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a hung child ends after its limit")
@pytest.mark.parametrize("fault", ["hang while opening", "hold the GIL"])
def test_nothing_outlives_an_app_that_is_killed(switch, fault):
    switch.write_text(fault)
    with psutil.Popen([sys.executable, "-c", APP, switch], env=child_environment()) as app:
        try:
            wait_until(switch.with_suffix(".hanging").exists)
            [child] = app.children()
            shared = [
                line.split(maxsplit=5)[5]
                for line in Path(f"/proc/{child.pid}/maps").read_text().splitlines()
                if " rw-s " in line
            ]
        finally:
            app.send_signal(signal.SIGKILL)
    wait_until(lambda: has_ended(child))
    assert shared == ["/memfd:fusionsight-frame (deleted)"]


def test_a_hung_child_that_nobody_kills_ends_by_itself(switch):
    with closing(camera_with(switch, "hold the GIL", limit_s=0.5)) as camera:
        before = set(psutil.Process().children())
        camera.open()
        [child] = set(psutil.Process().children()) - before
        wait_until(lambda: has_ended(child))


def test_children_start_from_a_folder_with_a_users_own_modules(switch, tmp_path, monkeypatch):
    (tmp_path / "core").mkdir()
    for name in ("app.py", "core/__init__.py", "numpy.py", "json.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    monkeypatch.chdir(tmp_path)
    assert len(take(camera_with(switch))) == 1
