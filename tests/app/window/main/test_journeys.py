"""Whole journeys, as the people that FusionSight is for would make them."""

import json
import os
import signal
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWizard

from app.demo.project import ensure_demo_project
from app.window.review.dialog import ReviewDialog
from core.cameras.camera import CameraState
from core.cameras.demo import STRANGER, TAUGHT_KINDS
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.folders import default_project, demo_project, home_folder
from core.system.progress import Cancelled
from tests.app.window.review.driving import answer, click_row, press
from tests.app.window.user import wait_until
from tests.app.window.wizard.driving import button, message, type_into
from tests.commands import command_line, refusal, run
from tests.core.project.making import class_id, counts
from tests.training.jobs.benches import end_all
from training.jobs.queue import JobQueue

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
    user.click(stranger.box)
    panel = user.window.object_panel
    wait_until(lambda: panel.title.text() == "Unknown")
    assert [column.faded for column in panel.bars.columns] == [True] * 3
    user.teach(user.bench.boxes.selection().region.box, STRANGER, views=2)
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


def push(dialog, *texts):
    for text in texts:
        wait_until(lambda text=text: button(dialog, text)).click()


def fix_a_label_and_undo(user, box_id, wrong, right):
    """After the undo comes a redo, so that the sample is left with its right label."""
    before = counts(user.project)
    fixed = before | {wrong: before[wrong] - 1, right: before[right] + 1}
    user.use_entry("classes", user.listed("classes").index(wrong), "Review")
    review = user.dialog(ReviewDialog)
    gallery = review.classes_page.gallery
    wait_until(lambda: len(gallery.listed) == before[wrong])
    click_row(gallery, [each.id for each in gallery.listed].index(box_id))
    press(review, "Ctrl+L")
    answer(review, right)
    wait_until(lambda: counts(user.project) == fixed)
    for step, expected in ((review.undo, before), (review.redo, fixed)):
        wait_until(step.isEnabled)
        press(review, step.shortcut())
        wait_until(lambda expected=expected: counts(user.project) == expected)
    review.close()
    wait_until(lambda: not user.dialogs(ReviewDialog))
    user.settle()


def start_fine_tuning(user):
    user.choose("Train")
    wizard = user.dialog(QWizard)
    push(wizard, "Next", "finetune", "Edit the stages")
    for key in ("iterations", "batch_size"):
        type_into(wizard.recipe_page.editor.fields["depth"][key], "2")
    push(wizard, "Next", "Add noise")
    assert wizard.noise_page.use_noise.isChecked()
    push(wizard, "Start")
    wait_until(lambda: button(wizard, "Cancel job"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "core.system.processes.NICENESS", 0
    )  # on a busy machine a nice job would starve
    yield (project := Project(tmp_path / "bench"))
    end_all(project)


@pytest.mark.slow
def test_at_the_bench(project, open_window, data):
    scene = data / "washington-scenes-v2/scene_01"
    user = open_window(scene, project.folder)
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
    assert [each.samples for each in project.sessions()[5:]] == [15, 15]

    slip = project.listing(class_id(project, names[0]))[-1].id
    project.relabel([slip], names[1])
    fix_a_label_and_undo(user, slip, names[1], names[0])
    assert counts(project) == dict.fromkeys(names, 7)

    store, queue = ModelStore(project), JobQueue(project)
    taught = store.active_id()
    start_fine_tuning(user)
    user.quit()
    noise, training = queue.jobs()
    assert (noise.request.command, training.state.ongoing) == ("noise", True)

    user = open_window(scene, project.folder)
    user.pause_at(0)
    wait_until(lambda: user.window.status.jobs.text() == "Training (finetune): Finished")
    tuned = queue.find(training.id).status.model_id
    assert store.active_id() == taught < tuned
    user.push(user.window.status.jobs)
    wizard = user.dialog(QWizard)
    push(wizard, "Next")
    wait_until(lambda: "neither" in wizard.results_page.basis.text())
    push(wizard, "Use this")
    if question := message(wizard):
        push(question, "Use it anyway")
    wait_until(lambda: user.is_idle() and store.active_id() == tuned)
    user.use_entry("versions", [*reversed(store.ids())].index(taught), "Use")
    wait_until(lambda: store.active_id() == taught)
    user.quit()

    line = run("recognize", "--camera", scene, "--project", project.folder, "--frames", 1).stdout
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
    assert "keeps trying" in page.message.text()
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


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such libraries")
@pytest.mark.parametrize("library", ["libxcb-cursor.so.0", "libEGL.so.1"])
def test_a_library_that_qt_lacks_is_named_with_the_remedy(tmp_path, library):
    (tmp_path / library).touch()
    settings = {"LD_LIBRARY_PATH": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    message = refusal(env=os.environ | settings)
    assert message.startswith("Error: Qt ")
    assert library in message
    assert "sudo apt install" in message


def test_options_before_a_command_are_not_silently_ignored(tmp_path):
    assert "after the command" in refusal("--project", tmp_path, "models")
