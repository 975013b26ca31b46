"""Whole journeys, as the people that FusionSight is for would make them."""

import json
import os
import signal
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWizard

from core.cameras.camera import CameraState
from core.cameras.demo import STRANGER, TAUGHT_KINDS
from core.folders import default_project, demo_project, home_folder
from core.models.store import ModelStore
from core.progress import Cancelled
from core.project.project import Project
from tests.app.window.user import wait_until
from tests.app.window.wizard.driving import button
from tests.commands import command_line, refusal, run
from tests.training.jobs.benches import end_all
from training.demo_project import ensure_demo_project

CONTROL = Qt.KeyboardModifier.ControlModifier


def interrupt_first_start():
    def give_up(activity, done, total):
        if done > total / 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        ensure_demo_project(Project(demo_project()), "cpu", give_up)


def test_no_camera_yet(open_window):
    interrupt_first_start()
    user = open_window()
    user.push(user.window.centre.start_page.demo)
    wait_until(lambda: user.names() == sorted(TAUGHT_KINDS))
    assert len({session.name for session in user.project.sessions()}) == len(
        user.listed("sessions")
    )

    [stranger] = wait_until(lambda: [mark for mark in user.marks() if mark.note == "unknown"])
    user.teach(stranger.box, STRANGER, views=2)
    everything = sorted((*TAUGHT_KINDS, STRANGER))
    wait_until(lambda: user.names() == everything)
    user.quit()

    user = open_window("demo")
    wait_until(lambda: user.names() == user.listed("classes") == everything)
    assert not default_project().exists()


def record_session(user, frames):
    user.press(Qt.Key.Key_R, CONTROL)
    for _ in range(frames):
        user.step()
    user.press(Qt.Key.Key_R, CONTROL)
    user.settle()


def push(user, dialog, *texts):
    for text in texts:
        wait_until(lambda text=text: button(dialog, text)).click()


def test_at_the_bench(open_window, data, tmp_path):
    scene, folder = data / "washington-scenes-v2/scene_01", tmp_path / "bench"
    user = open_window(scene, folder)
    user.pause_at(0)
    user.settle()
    largest = sorted(user.marks(), key=lambda mark: -mark.box.area)[:5]
    names = [f"part {number}" for number in range(5)]
    for mark, name in zip(largest, names, strict=True):
        user.teach(mark.box, name)
    assert user.listed("classes") == names

    for mark, name in zip(largest, names, strict=True):
        user.name(mark.box, name)
    record_session(user, 3)
    record_session(user, 3)
    assert [each.samples for each in user.project.sessions()[5:]] == [15, 15]

    user.use_entry("classes", 4, "Delete")
    wait_until(lambda: user.listed("classes") == names[:4])
    user.press(Qt.Key.Key_Z, CONTROL)
    wait_until(lambda: user.listed("classes") == names)
    user.settle()

    store = ModelStore(user.project)
    taught = store.active_id()
    user.choose("Train")
    push(user, user.dialog(QWizard), "Next", "quick", "Next", "Start")
    user.quit()

    user = open_window(scene, folder)
    user.push(user.window.status.jobs)
    wizard = user.dialog(QWizard)
    wait_until(lambda: button(wizard, "Use this") or button(wizard, "Next"))
    push(user, wizard, *(["Next"] if button(wizard, "Next") else []), "Use this")
    wait_until(lambda: user.is_idle() and store.active_id() > taught)
    user.use_entry("versions", [*reversed(store.ids())].index(taught), "Use")
    wait_until(lambda: store.active_id() == taught)
    user.quit()
    end_all(Project(folder))

    line = run("recognize", "--camera", scene, "--project", folder, "--frames", 1).stdout
    placed = {each["label"] for each in json.loads(line)["objects"] if each["position_m"]}
    assert placed >= set(names)


def test_a_kinect_with_nothing_set_up(open_window):
    user = open_window("kinect")
    wait_until(lambda: user.bench.camera.state in (CameraState.FAILED, CameraState.STREAMING))
    if user.bench.camera.state is CameraState.STREAMING:
        pytest.skip("a Kinect is plugged in")
    page = user.window.centre.start_page
    assert page.title.text() == "Kinect is not ready"
    assert "install" in page.message.text() or "plug" in page.message.text().lower()
    assert page.demo.isVisible()
    assert page.replay.isVisible()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal to end a program gently")
def test_the_command_opens_the_window_and_a_signal_closes_it_in_order():
    with subprocess.Popen(command_line("--camera", "nowhere"), stderr=subprocess.PIPE) as process:
        preferences = home_folder() / "window.ini"
        wait_until(preferences.exists)
        process.send_signal(signal.SIGTERM)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 0
    assert "geometry" in preferences.read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_command_says_so():
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {key: value for key, value in os.environ.items() if key not in screens}
    assert "no display" in refusal(env=bare)


def test_options_before_a_command_are_not_silently_ignored(tmp_path):
    assert "after the command" in refusal("--project", tmp_path, "models")
