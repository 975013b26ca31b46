import shutil
import sqlite3
import threading
from contextlib import closing

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from app.window.dialogs.calibration import CalibrationDialog
from app.window.dialogs.crashes import ErrorDialog, ErrorReporter, log_file
from app.window.dialogs.scene_settings import SceneSettingsDialog
from core.project.project import Project
from core.system.folders import default_project, demo_project
from tests.app.window.user import wait_until
from tests.core.cameras.folders.making import save_frames
from tests.core.cameras.test_bags import record


def test_settings_act_at_once_and_are_kept_in_the_project(user):
    user.window.object_panel.strictness.setFocus()
    user.press(Qt.Key.Key_End)
    user.choose("Finding")
    dialog = user.dialog(SceneSettingsDialog)
    dialog.changed.emit(dialog.settings().model_copy(update={"find": False}))
    wait_until(lambda: not user.marks() and "Finding is off" in user.notice)
    dialog.changed.emit(dialog.settings().model_copy(update={"far_m": 0.2}))
    wait_until(lambda: "out of range" in user.notice)
    dialog.reject()
    wait_until(user.marks)

    project = user.project
    user.quit()
    assert (project.settings().strictness, project.settings().scene.find) == (1.0, True)


def test_projects_are_made_opened_and_listed_as_recent(user, recording, tmp_path):
    user.teach(recording.boxes["mug"], "mug")
    first, second = user.project.folder, tmp_path / "zweites Projekt ü"
    second.mkdir()
    user.choose("New")
    user.pick_folder(second)
    wait_until(lambda: not user.names() and not user.listed("classes"))
    assert user.window.windowTitle().startswith(second.name)

    user.window.menus.recent.parent().aboutToShow.emit()
    user.choose(str(first))
    wait_until(lambda: user.names() == user.listed("classes") == ["mug"])


def test_a_folder_that_is_no_project_or_too_new_is_refused(user, tmp_path):
    present, newer = user.project.folder, Project(tmp_path / "newer")
    newer.ensure_created()
    with closing(sqlite3.connect(newer.folder / "project.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    for command, folder, reason in (
        ("Open…", tmp_path, "no FusionSight project"),
        ("Open…", newer.folder, "newer FusionSight"),
        ("New", tmp_path, "not empty"),
    ):
        user.choose(command)
        user.pick_folder(folder)
        assert reason in user.dialog(QMessageBox).text()
        user.dialog(QMessageBox).close()
    assert user.project.folder == present


def test_the_demo_teaches_nothing_to_a_users_project(newcomer):
    newcomer.choose("Demo table")
    wait_until(lambda: newcomer.bench.camera.source.name == "demo" and newcomer.marks())
    newcomer.settle()
    assert not newcomer.project.folder.exists()
    assert not demo_project().exists()


def test_with_no_camera_the_window_explains_and_offers_a_recording(open_window, recording):
    user = open_window()
    page = user.window.centre.start_page
    assert page.isVisible()
    assert not user.window.toolbar.teach.isEnabled()
    user.push(page.replay)
    user.pick_folder(recording.folder)
    wait_until(user.marks)
    assert not page.isVisible()
    assert user.project.folder == default_project()


def test_a_folder_of_unknown_calibration_is_asked_about(open_window, recording, tmp_path):
    shutil.copytree(recording.folder, tmp_path / "frames")
    (tmp_path / "frames/camera.json").unlink()
    user = open_window(tmp_path / "frames")
    dialog = user.dialog(CalibrationDialog)
    for field, value in zip(dialog.fields, (1000, 525, 525, 320, 240), strict=True):
        field.setText(str(value))
    dialog.accept()
    assert wait_until(user.bench.live.frame).intrinsics.fx == 525
    line = user.window.centre.calibration
    wait_until(line.isVisible)
    assert "1000 and intrinsics 525,525,320,240 from your values" in line.note.text()
    user.push(line.change)
    dialog = user.dialog(CalibrationDialog)
    dialog.fields[0].setText("2000")
    dialog.accept()
    wait_until(lambda: "2000 and intrinsics 525,525,320,240" in line.note.text())


def test_an_unexpected_error_is_logged_and_can_be_copied(open_window):
    user = open_window("nowhere")
    with closing(ErrorReporter(user.window)):
        threading.Thread(target=lambda: 1 / 0).start()
        user.push(user.dialog(ErrorDialog).copy)
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert "ZeroDivisionError" in log_file().read_text(encoding="utf-8")


def drop(path, target):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path))])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    how = actions, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    dropping = QDropEvent(QPointF(9, 9), *how)
    for event in (QDragEnterEvent(QPointF(9, 9), *how), dropping):
        QApplication.sendEvent(target, event)
    assert dropping.dropAction() == Qt.DropAction.CopyAction


def test_what_is_dropped_on_the_window_opens_and_is_asked_only_what_it_lacks(open_window, tmp_path):
    user = open_window(None, tmp_path / "project")
    folder = save_frames(tmp_path / "frames", "images/{}.png", "depth/{}.png")
    (folder / "cam_K.txt").write_text("60 0 31.5\n0 61 23.5\n0 0 1\n")
    user.bench.models.load = lambda then: None  # no object is named here
    drop(folder / "images" / "1.png", user.window.centre.start_page.viewport())
    dialog = user.dialog(CalibrationDialog)
    assert [field.text() for field in dialog.fields] == ["", "60", "61", "31.5", "23.5"]
    dialog.focusWidget().setText("1000")
    dialog.accept()
    wait_until(lambda: user.bench.live.snapshot.is_tracking)
    assert "from cam_K.txt" in user.window.centre.calibration.note.text()

    drop(record(tmp_path / "a.bag"), user.view)
    wait_until(lambda: "from the recording" in user.window.centre.calibration.note.text())
    Project(tmp_path / "other").ensure_created()
    drop(tmp_path / "other", user.view)
    assert user.project.folder == tmp_path / "other"
