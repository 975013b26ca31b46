import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton

from app.window.dialogs.scene_settings import SceneSettingsDialog
from app.window.live.top_down_map import TopDownMap
from app.window.views.overlay import Mark
from core.frame import Box, Region
from core.locating.footprint import Footprint
from core.pipeline.result import SceneView, Track
from core.project.project import Project
from core.project.scene_settings import RegionOfInterest, SceneSettings
from tests.core.locating.test_locating import frame_with_board
from tests.core.project.making import record
from tests.core.solids import TABLE, Viewpoint

LEFT = Qt.MouseButton.LeftButton
VIEWPOINT = Viewpoint(50, distance=0.6, at=(0.1, 0.08, 0), width=640)


def centre_of(color, widget):
    image = widget.grab().toImage()
    spots = [
        (x, y)
        for x in range(image.width())
        for y in range(image.height())
        if image.pixelColor(x, y) == color
    ]
    return QPoint(*np.mean(spots, 0).astype(int).tolist())


def test_the_map_shows_objects_where_they_are_and_reports_clicks(qtbot):
    region = Region(Box(0, 0, 9, 9))
    near_left = Track(1, region, footprint=Footprint(-0.2, 0.7, 0.1, 0.05, 30))
    far_right = Track(2, region, footprint=Footprint(0.2, 1.1, 0.1, 0.1, 0))
    colors = {1: QColor("#ff0000"), 2: QColor("#00ff00")}
    widget = TopDownMap()
    qtbot.addWidget(widget)
    widget.resize(widget.sizeHint())
    view = SceneView((near_left, far_right, Track(3, region)))
    names = {1: "<b>mug</b>" * 20, 2: ""}
    widget.show_scene(view, [Mark(n, region.box, names[n], "", colors[n]) for n in names], 1)
    first, second = (centre_of(colors[track_id], widget) for track_id in (1, 2))
    assert first.x() < second.x()
    assert first.y() > second.y()
    with qtbot.waitSignal(widget.clicked) as clicked:
        qtbot.mouseClick(widget, LEFT, pos=second)
    assert clicked.args == [2]
    widget.show_scene(SceneView(), [], None)
    with qtbot.assertNotEmitted(widget.clicked):
        qtbot.mouseClick(widget, LEFT, pos=second)


@pytest.fixture
def frames():
    return [VIEWPOINT.shoot(TABLE)[0]]


@pytest.fixture
def dialog(qtbot, frames):
    dialog = SceneSettingsDialog(SceneSettings(far_m=2.0), lambda: frames[-1])
    qtbot.addWidget(dialog)
    dialog.show()
    return dialog


def test_edits_are_previewed_stay_valid_and_are_undone_by_cancel(dialog, qtbot):
    previews = []
    dialog.changed.connect(previews.append)
    dialog.near.setValue(5.0)
    dialog.sides["right"].setValue(40)
    dialog.sides["left"].setValue(90)
    assert previews[-1].near_m == pytest.approx(1.95)
    assert previews[-1].region == RegionOfInterest(left=0.39, right=0.4)
    qtbot.keyClick(dialog.finding, Qt.Key.Key_Space)
    assert not previews[-1].find
    assert not dialog.near.isEnabled()
    dialog.reject()
    assert previews[-1] == SceneSettings(far_m=2.0)


def test_a_region_is_dragged_out_on_the_picture(dialog, qtbot):
    picker = dialog.picker
    qtbot.mousePress(picker, LEFT, pos=picker.rect().center())
    qtbot.mouseMove(picker, QPoint(-20, -20))
    qtbot.mouseRelease(picker, LEFT)
    assert dict(dialog.settings().region) == pytest.approx(
        {"left": 0, "top": 0, "right": 0.5, "bottom": 0.5}, abs=0.011
    )
    qtbot.mouseClick(dialog.whole, LEFT)
    assert dialog.settings().region == RegionOfInterest()


def test_coordinates_come_from_the_board_or_a_file(dialog, frames, qtbot, tmp_path):
    qtbot.mouseClick(dialog.from_board, LEFT)
    qtbot.waitUntil(lambda: dialog.findChild(QMessageBox) is not None, timeout=30_000)
    assert "not in view" in dialog.findChild(QMessageBox).text()
    dialog.findChild(QMessageBox).close()

    frames.append(frame_with_board(VIEWPOINT))
    with qtbot.waitSignal(dialog.changed, timeout=30_000):
        qtbot.mouseClick(dialog.from_board, LEFT)
    assert np.array(dialog.settings().transform) == pytest.approx(VIEWPOINT.to_world, abs=0.005)

    np.savetxt(tmp_path / "pose.txt", np.eye(4))
    with qtbot.waitSignal(dialog.changed, timeout=30_000):
        dialog.load_transform(tmp_path / "pose.txt")
    assert np.array_equal(dialog.settings().transform, np.eye(4))
    qtbot.mouseClick(dialog.from_camera, LEFT)
    assert dialog.settings().transform is None


def test_the_board_is_not_saved_over_a_projects_frame(dialog, qtbot, tmp_path):
    record(project := Project(tmp_path), ["mug"], frames=1)
    depth = project.samples()[0].files.depth
    before = depth.read_bytes()
    next(each for each in dialog.findChildren(QPushButton) if "Save" in each.text()).click()
    chooser = dialog.findChild(QFileDialog)
    chooser.fileSelected.emit(str(depth))
    chooser.close()
    qtbot.waitUntil(lambda: dialog.findChild(QMessageBox) is not None, timeout=30_000)
    assert "files of the project" in dialog.findChild(QMessageBox).text()
    assert depth.read_bytes() == before
