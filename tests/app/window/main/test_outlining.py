from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.frame import Box
from tests.app.window.user import LEFT, wait_until


def test_a_click_outlines_what_has_no_box_and_further_clicks_change_it(newcomer, recording):
    user, boxes = newcomer, recording.boxes
    assert all(mark.outline for mark in user.marks())
    scene = user.bench.projects.settings.scene
    user.bench.projects.change_settings(scene=scene.model_copy(update={"find": False}))
    wait_until(lambda: not user.marks())

    user.click(boxes["can"])
    (can,) = wait_until(lambda: [mark.box for mark in user.marks() if mark.selected])
    assert can.iou(boxes["can"]) > 0.8

    place = user.on_screen(*boxes["ball"].centre)
    QTest.mouseClick(user.view.viewport(), LEFT, Qt.KeyboardModifier.ShiftModifier, place)
    wait_until(lambda: user.drawn_boxes() != [can])
    (both,) = user.drawn_boxes()
    assert both.iou(boxes["can"].union(boxes["ball"])) > 0.7

    user.click(Box(310, 460, 330, 470))  # on the bare table
    wait_until(lambda: not user.marks())
