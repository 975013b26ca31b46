import threading
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.window.state.workers.pictures import depth_pictures
from app.window.views.dragging import Grip, dragged
from app.window.views.overlay import Mark, paint_marks
from core.frame import Box, Frame, Intrinsics
from tests.app.window.user import LEFT, wait_until


def has_box_near(user, *edges):
    return any(np.allclose(box, edges, atol=2) for box in user.drawn_boxes())


@given(st.integers(-900, 900), st.integers(-900, 900), st.tuples(*[st.booleans()] * 4))
def test_a_dragged_box_stays_upright_and_in_the_frame(dx, dy, edges):
    bounds, box = Box(0, 0, 640, 480), Box(100, 100, 200, 150)
    result = dragged(box, Grip(*edges), dx, dy, bounds)
    assert 0 <= result.left <= result.right <= 640
    assert 0 <= result.top <= result.bottom <= 480
    if all(edges):
        assert (result.width, result.height) == (box.width, box.height)


def test_boxes_are_drawn_moved_resized_and_deleted_with_the_mouse(newcomer):
    newcomer.drag((120, 90), (20, 20))
    newcomer.drag((500, 20), (700, 90))
    wait_until(
        lambda: has_box_near(newcomer, 20, 20, 120, 90) and has_box_near(newcomer, 500, 20, 640, 90)
    )
    newcomer.drag((70, 50), (100, 60))
    wait_until(lambda: has_box_near(newcomer, 50, 30, 150, 100))
    newcomer.drag((150, 100), (170, 120))
    wait_until(lambda: has_box_near(newcomer, 50, 30, 170, 120))

    newcomer.click(Box(50, 30, 170, 120))
    newcomer.press(Qt.Key.Key_Delete)
    wait_until(lambda: len(newcomer.drawn_boxes()) == 1)
    assert has_box_near(newcomer, 500, 20, 640, 90)


def test_a_sliver_of_a_drag_draws_nothing(user):
    user.drag((20, 20), (200, 22))
    user.step()
    assert not user.drawn_boxes()


def test_boxes_can_be_handled_by_keyboard_alone(user):
    user.press(Qt.Key.Key_B)
    wait_until(lambda: has_box_near(user, 256, 192, 384, 288))
    user.press(Qt.Key.Key_Left)
    wait_until(lambda: has_box_near(user, 248, 192, 376, 288))
    user.press(Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    wait_until(lambda: has_box_near(user, 248, 192, 376, 296))
    user.press(Qt.Key.Key_Delete)
    wait_until(lambda: not user.drawn_boxes())

    user.press(Qt.Key.Key_N)
    leftmost = min(user.marks(), key=lambda mark: mark.box)
    assert leftmost.selected


def test_hovering_shows_the_distance_and_marks_every_view(user, recording):
    box = recording.boxes["box"]
    x, y = (box.left + box.right) // 2, (box.top + box.bottom) // 2
    QTest.mouseMove(user.view.viewport(), user.on_screen(x, y))
    shown = float(wait_until(lambda: user.view.distance).removesuffix(" m"))
    assert shown == pytest.approx(user.bench.live.frame().depth_mm[y, x] / 1000, abs=0.01)
    assert all(view.pointer == user.view.pointer for view in user.window.views.small[:3])


def test_a_small_view_becomes_the_large_one_even_while_paused(user):
    views, frame = user.window.views, user.bench.live.frame()
    QTest.mouseClick(views.small[1].viewport(), LEFT)
    assert views.keys == ("jet", "gray", "color", "normals")
    jet = depth_pictures(frame, {"jet": frame.bounds.width})["jet"]
    wait_until(lambda: np.array_equal(user.view.image.image, jet))


def test_a_far_wall_leaves_the_desk_most_of_the_shades():
    depth = np.tile(np.arange(600, 900, dtype=np.uint16), (100, 1))
    depth[:10], depth[10] = 9000, 0
    frame = Frame(np.zeros((100, 300, 3), np.uint8), depth, Intrinsics(500, 500, 150, 50))
    shades = depth_pictures(frame, {"gray": 300})["gray"][..., 0].astype(int)
    wall, hole, desk = shades[0, 0], shades[10, 0], shades[50]
    assert (np.diff(desk) <= 0).all()
    assert desk[0] - desk[-1] > 150
    assert desk[-1] > wall > hole == 0


def test_crops_are_shown_before_the_first_lesson(user, recording):
    box = recording.boxes["mug"]
    user.click(box)
    color, depth = user.window.object_panel.crops
    seen = user.bench.live.frame().rgb[box.slices].mean((0, 1))
    wait_until(lambda: color.shown is not None and depth.shown is not None)
    wait_until(lambda: np.allclose(color.shown[20:-20, 20:-20, :3].mean((0, 1)), seen, atol=25))
    assert color.caption.text() == "Colour"


def test_only_views_that_can_be_seen_are_computed(user):
    def computed():
        return set(user.bench.live.snapshot.depth_pictures)

    user.window.views.toggle("normals")
    user.window.views.toggle("hha")
    wait_until(lambda: computed() == {"gray", "jet", "hha"})
    user.window.showMinimized()
    wait_until(lambda: not computed())


def test_zoom_is_shared_and_stays_inside_the_frame(user):
    at = QPointF(user.on_screen(10, 10))
    buttons, keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    phase = Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 600), buttons, keys, phase, False)
    QApplication.sendEvent(user.view.viewport(), wheel)
    zoomed = user.view.range
    assert 0 <= zoomed.left() < zoomed.right() < 320
    assert user.window.views.small[0].range == zoomed
    user.press(Qt.Key.Key_0)
    assert user.view.range.width() == 640


def test_the_layout_is_remembered(user, open_window):
    user.press(Qt.Key.Key_4)
    user.press(Qt.Key.Key_F9)
    user.quit()
    window = open_window("nowhere").window
    assert window.views.keys == ("normals", "gray", "jet", "color")
    assert window.project_panel.isHidden()


def test_the_picture_goes_on_while_naming_is_stuck_and_stale_frames_are_dropped(user):
    free, named = threading.Event(), []

    def name(frame, tracks):
        named.append(frame.index)
        free.wait()
        return {}

    user.bench.live.pipeline.set_recognizer(
        SimpleNamespace(name=name, model=None, familiarity=None)
    )
    try:
        wait_until(lambda: named)
        for _ in range(4):
            user.step()
    finally:
        free.set()
    wait_until(lambda: 4 in named)
    assert set(named) == {0, 4}


def test_a_name_does_not_hide_a_small_neighbour():
    large, small = Box(100, 100, 200, 200), Box(105, 84, 125, 98)
    red = QColor("red")
    marks = [Mark(1, large, "bowl", "99%", red), Mark(2, small, "", "", QColor("blue"))]
    picture = QImage(300, 300, QImage.Format.Format_RGB32)
    picture.fill(0)
    with QPainter(picture) as painter:
        paint_marks(painter, marks, QTransform(), QRectF(picture.rect()))
    assert picture.pixelColor(115, 91) == QColor("black")
    assert red in (picture.pixelColor(198, 97), picture.pixelColor(101, 204))
