import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from app.window.dialogs.calibration import ask_calibration
from app.window.dialogs.camera_settings import CameraSettingsDialog
from app.window.live import camera_menu
from app.window.live.camera_menu import CameraMenu
from app.window.live.playback_bar import PlaybackBar
from core.cameras.camera import Calibration, CameraSettings, NeedsCalibration
from core.cameras.capture.discovery import Availability
from core.cameras.capture.feed import CameraFeed
from core.cameras.capture.sources import make_camera
from core.cameras.diagnosis import Cause
from core.cameras.folders.layouts import list_frames
from tests.core.cameras.folders.making import LENS, MILLIMETRES, described, save_frames

PATIENCE_MS = 60_000
LEFT = Qt.MouseButton.LeftButton
PLUGGED_IN = [
    Availability(
        "realsense:11", "D435 <b>&", True, Cause.USB_2, "It is slow.", "Change the cable."
    ),
    Availability("realsense:22", "D405", True),
    Availability("kinect2", "Kinect v2", False, Cause.BUSY, "It is busy.", "Close the other."),
]


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    widget.show()
    return widget


def listed_menu(qtbot, parent):
    menu = CameraMenu(parent)
    with qtbot.waitSignal(menu.discovered, timeout=PATIENCE_MS):
        menu.aboutToShow.emit()
    return menu


def entry(menu, start):
    return next(action for action in menu.actions() if action.text().startswith(start))


def press_ok(qtbot, dialog):
    qtbot.mouseClick(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)


def test_the_menu_gives_the_remedy_for_a_camera_that_is_not_set_up(qtbot, parent):
    menu = listed_menu(qtbot, parent)
    with qtbot.assertNotEmitted(menu.chosen):
        entry(menu, "Kinect v2: no binding").trigger()
    box = parent.findChild(QMessageBox)
    assert "pip install freenect2" in box.text()
    box.close()


def test_the_menu_offers_what_is_plugged_in_and_marks_what_is_in_use(qtbot, parent, monkeypatch):
    monkeypatch.setattr(camera_menu, "discover", lambda progress: PLUGGED_IN)
    menu, chosen = listed_menu(qtbot, parent), []
    menu.chosen.connect(chosen.append)

    def checked():
        return [action.text() for action in menu.actions() if action.isChecked()]

    assert entry(menu, "Kinect v2").text() == "Kinect v2: busy…"
    menu.set_current("realsense")
    assert checked() == ["D435 <b>&& 11 (USB 2)"]
    assert "Change the cable" in entry(menu, "D435").toolTip()
    menu.set_current("kinect")
    assert checked() == ["Kinect v2"]
    entry(menu, "D405").trigger()
    assert checked() == ["D405 22"]
    entry(menu, "Demo table").trigger()
    assert (checked(), chosen) == (["Demo table"], ["realsense:22", "demo"])


def test_the_menu_opens_a_folder(qtbot, parent, tmp_path):
    menu = CameraMenu(parent)
    entry(menu, "Open a &folder").trigger()
    dialog = parent.findChild(QFileDialog)
    dialog.setDirectory(str(tmp_path))
    with qtbot.waitSignal(menu.chosen) as signal:
        dialog.accept()
    assert tmp_path.samefile(signal.args[0])


def test_calibration_is_asked_for_in_full_and_can_be_kept(qtbot, parent, tmp_path):
    with pytest.raises(NeedsCalibration) as need:
        list_frames(save_frames(tmp_path), Calibration(depth_scale=1000))
    given = []
    dialog = ask_calibration(parent, tmp_path, need.value, given.append, Calibration(1000))
    assert [field.text() for field in dialog.fields] == ["1000", "", "", "", ""]
    press_ok(qtbot, dialog)
    assert (given, dialog.problem.isVisible()) == ([], True)
    assert "fx needs a number" in dialog.problem.text()
    for field, value in zip(dialog.fields[1:], vars(LENS).values(), strict=True):
        qtbot.keyClicks(field, str(value))
    dialog.remember.setChecked(True)
    press_ok(qtbot, dialog)
    assert given == [MILLIMETRES]
    assert list_frames(tmp_path).frames[0].intrinsics == LENS


def test_settings_change_only_where_the_user_changes_them(qtbot, parent):
    before, given = CameraSettings(width=800, height=600, rate=90), []
    dialog = CameraSettingsDialog(before, parent)
    dialog.accepted.connect(lambda: given.append(dialog.settings()))
    dialog.open()
    assert (dialog.settings(), dialog.exposure.isEnabled()) == (before, False)
    dialog.automatic.click()
    dialog.exposure.setValue(8.5)
    dialog.emitter.click()
    press_ok(qtbot, dialog)
    assert given == [before.model_copy(update={"emitter": False, "exposure_ms": 8.5})]


def test_the_playback_bar_drives_a_recording(qtbot, parent, tmp_path):
    described(save_frames(tmp_path, numbers=range(9)))
    (tmp_path / "8_depth.png").unlink()
    shown = []
    feed = CameraFeed(make_camera(str(tmp_path)), lambda f: shown.append(f.index), lambda _: None)
    bar = PlaybackBar(parent)
    assert not bar.isVisible()
    bar.set_feed(feed)
    feed.start()

    def await_frame(index):
        text = f"{index + 1} / 8"
        qtbot.waitUntil(
            lambda: (shown[-1], bar.counter.text()) == (index, text), timeout=PATIENCE_MS
        )

    try:
        qtbot.waitUntil(lambda: bool(shown) and bar.skipped.isVisible(), timeout=PATIENCE_MS)
        assert bar.skipped.text() == "1 skipped"
        qtbot.mouseClick(bar.play, LEFT)
        bar.slider.setValue((bar.slider.value() + 1) % 8)
        qtbot.keyClick(bar.slider, Qt.Key.Key_Home)
        await_frame(0)
        bar.slider.setFixedWidth(400)
        for x, index in ((280, 5), (120, 2), (1, 0)):
            qtbot.mouseClick(bar.slider, LEFT, pos=QPoint(x, bar.slider.height() // 2))
            await_frame(index)
        for button, index in ((bar.forward, 1), (bar.forward, 2), (bar.back, 1)):
            qtbot.mouseClick(button, LEFT)
            await_frame(index)
        bar.rate.setCurrentText("4×")
        qtbot.mouseClick(bar.loop, LEFT)
        qtbot.mouseClick(bar.play, LEFT)
        qtbot.waitUntil(lambda: feed.paused, timeout=PATIENCE_MS)
        await_frame(7)
        assert feed.rate == 4
    finally:
        bar.set_feed(None)
        feed.stop()
