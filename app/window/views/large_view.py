"""The large view, where boxes are chosen, drawn, moved and resized."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from app.window.views import overlay
from app.window.views.dragging import (
    FAR_CORNER,
    WHOLE_BOX,
    Drag,
    Grip,
    dragged,
    grip_at,
    is_usable,
)
from app.window.views.overlay import Mark
from app.window.views.view import View
from core.frame import Box

GRIP_REACH = 7  # screen pixels
KEY_STEP = 8  # frame pixels
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-KEY_STEP, 0),
    Qt.Key.Key_Right: (KEY_STEP, 0),
    Qt.Key.Key_Up: (0, -KEY_STEP),
    Qt.Key.Key_Down: (0, KEY_STEP),
}


class LargeView(View):
    clicked = Signal(object)  # a track's id, or None for the background
    pointed = Signal(QPointF)  # in the frame, at no box
    refined = Signal(QPointF, bool)  # a place that is, or is not, on the selected object
    drawn = Signal(object)  # a Box
    moved = Signal(int, object)  # a track's id and its new Box
    menu_requested = Signal(object, QPoint)  # a track's id or None, and where on the screen
    zoomed = Signal(float, QPointF)
    panned = Signal(QPointF)
    painted = Signal()

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.bounds = Box(0, 0, 0, 0)
        self.distance = ""
        self.region_of_interest: Box | None = None
        self._drag: Drag | None = None
        self._dragged: Box | None = None
        self._pan_from = QPointF()
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setAccessibleName("Live view")
        self.setMinimumSize(320, 200)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def paint_overlay(self, painter: QPainter, transform: QTransform, room: QRectF) -> None:
        super().paint_overlay(painter, transform, room)
        if self.region_of_interest is not None:
            area = overlay.on_screen(self.region_of_interest, transform)
            overlay.paint_outline(painter, area, overlay.WHITE, 1, dashed=True)
        marks = list(self.marks)
        if self._drag is not None and (box := self._dragged) is not None:
            held = self._drag.track_id
            marks = [
                replace(mark, box=box, outline=None) if mark.id == held else mark for mark in marks
            ]
            if held is None:
                marks.append(Mark(-1, box, "", "", overlay.WHITE, editable=True))
        overlay.paint_marks(painter, marks, transform, room)
        if self.pointer is not None:
            corner = transform.map(self.pointer) + QPointF(14, 14)
            overlay.paint_caption(painter, self.distance, corner, room)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pan_from = self.in_frame(event.position())
        if event.button() != Qt.MouseButton.LeftButton or not self.bounds.area:
            return
        point = (self._pan_from.x(), self._pan_from.y())
        mark, grip = self._under(event.position())
        if mark is not None and mark.editable:
            self._drag = Drag(point, mark.box, grip, mark.id)
        else:
            self._drag = Drag.drawing(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.in_frame(event.position())
        if event.buttons() & Qt.MouseButton.MiddleButton:
            self.panned.emit(self._pan_from - point)
        elif self._drag is None:
            self.viewport().setCursor(_cursor(*self._under(event.position())))
        else:
            travel = (point - QPointF(*self._drag.start)).manhattanLength() * self._scale()
            if self._dragged is not None or travel >= QApplication.startDragDistance():
                self._dragged = self._drag.box_at((point.x(), point.y()), self.bounds)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._drag is None:
            return
        track_id, box = self._drag.track_id, self._dragged
        self._drag = self._dragged = None
        if box is None:
            self._click(event)
        elif is_usable(box) and track_id is None:
            self.drawn.emit(box)
        elif is_usable(box):
            self.moved.emit(track_id, box)
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(self._id_under(QPointF(event.pos())), event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoomed.emit(1.0015 ** event.angleDelta().y(), self.in_frame(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        mark = next((mark for mark in self.marks if mark.selected and mark.editable), None)
        if mark is None or event.key() not in ARROWS:
            event.ignore()
            return
        grip = FAR_CORNER if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else WHOLE_BOX
        box = dragged(mark.box, grip, *ARROWS[event.key()], self.bounds)
        if is_usable(box):
            self.moved.emit(mark.id, box)

    def _click(self, event: QMouseEvent) -> None:
        place, keys = self.in_frame(event.position()), Qt.KeyboardModifier
        if event.modifiers() & (keys.ShiftModifier | keys.ControlModifier):
            self.refined.emit(place, not event.modifiers() & keys.ControlModifier)
            return
        self.clicked.emit(track_id := self._id_under(event.position()))
        if track_id is None:
            self.pointed.emit(place)

    def _scale(self) -> float:
        return self.viewportTransform().m11()

    def _under(self, position: QPointF) -> tuple[Mark | None, Grip]:
        """The smallest box wins, so that one inside another can be reached."""
        point = self.in_frame(position)
        for mark in sorted(self.marks, key=lambda mark: mark.box.area):
            reach = GRIP_REACH / self._scale() if mark.editable else 0
            if grip := grip_at(mark.box, (point.x(), point.y()), reach):
                return mark, grip
        return None, WHOLE_BOX

    def _id_under(self, position: QPointF) -> int | None:
        mark, _ = self._under(position)
        return None if mark is None else mark.id


def _cursor(mark: Mark | None, grip: Grip) -> Qt.CursorShape:
    shape = Qt.CursorShape
    if mark is None:
        return shape.CrossCursor
    if not mark.editable:
        return shape.PointingHandCursor
    if grip == WHOLE_BOX:
        return shape.SizeAllCursor
    if sum(grip) == 2:
        return shape.SizeFDiagCursor if grip.left == grip.top else shape.SizeBDiagCursor
    return shape.SizeHorCursor if grip.left or grip.right else shape.SizeVerCursor
