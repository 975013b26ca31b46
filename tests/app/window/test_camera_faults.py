"""The real window, over a driver that misbehaves in a real child process."""

import psutil
import pytest

from core.cameras.camera import CameraState
from core.cameras.capture import connection, sources
from tests.app.window.user import wait_until
from tests.core.cameras.reading import PATIENCE_S
from tests.core.cameras.stand_ins import faulty

LIMIT_S = 1.5


@pytest.fixture
def switch(tmp_path, monkeypatch):
    monkeypatch.setitem(sources.HARDWARE, "faulty", faulty.hardware(LIMIT_S))
    monkeypatch.setattr(connection, "RETRY_S", (0.05,))
    return tmp_path / "fault"


def camera_children():
    return [child for child in psutil.Process().children() if _is_driver(child)]


def _is_driver(process):
    try:
        return faulty.__name__ in process.cmdline()
    except psutil.NoSuchProcess:
        return False


def await_new_picture(user):
    last = user.bench.live.frame()
    wait_until(lambda: user.bench.live.frame() not in (None, last), PATIENCE_S)


def await_streaming(user):
    wait_until(lambda: user.bench.camera.state is CameraState.STREAMING, PATIENCE_S)
    await_new_picture(user)


def test_the_window_explains_each_fault_and_recovers_when_it_ends(open_window, switch):
    switch.write_text("hang while opening")
    user = open_window(f"faulty:{switch}")
    page, camera = user.window.centre.start_page, user.bench.camera
    wait_until(lambda: "stopped answering" in page.message.text(), PATIENCE_S)
    assert (camera.state, page.demo.isVisible()) == (CameraState.FAILED, True)
    states = set()
    camera.status_changed.connect(lambda: states.add(camera.state))

    for fault in ("hang", "hold the GIL", "segfault", "exit", "wrong size"):
        switch.write_text("")
        await_streaming(user)
        switch.write_text(fault)
        wait_until(lambda fault=fault: faulty.MESSAGES[fault] in user.notice, PATIENCE_S)
        assert user.notice.startswith("Reconnecting")
    switch.write_text("")
    await_streaming(user)
    assert CameraState.STALLED in states
    assert "Reconnecting" not in user.notice


@pytest.mark.parametrize("fault", ["hang while opening", "hold the GIL"])
def test_leaving_a_hung_camera_does_not_wait_for_it(open_window, switch, monkeypatch, fault):
    monkeypatch.setitem(sources.HARDWARE, "faulty", faulty.hardware(faulty.FOREVER_S))
    switch.write_text(fault)
    user = open_window(f"faulty:{switch}")
    wait_until(switch.with_suffix(".hanging").exists, PATIENCE_S)
    assert len(camera_children()) == 1
    if fault == "hold the GIL":
        user.quit()
    else:
        user.bench.choose_camera(f"faulty:{switch.with_name('sound')}")
        await_streaming(user)
        user.quit()
    wait_until(lambda: not camera_children(), PATIENCE_S)
