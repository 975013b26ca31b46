"""One picture of the frame, with the boxes over it."""

from collections.abc import Sequence

import pyqtgraph
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QTransform, QWheelEvent

from app.window.state.workers.pictures import VIEW_TITLES
from app.window.views import overlay
from app.window.views.overlay import Mark
from core.frame import Box, Picture

BACKDROP = "#101216"


class View(pyqtgraph.GraphicsView):
    """Its scene's coordinates are the frame's pixels, whatever the size of the picture."""

    hovered = Signal(object)  # a QPointF in the frame, or None

    def __init__(self, key: str) -> None:
        super().__init__(background=BACKDROP)
        self.key = key
        self.marks: Sequence[Mark] = ()
        self.pointer: QPointF | None = None
        self.image = pyqtgraph.ImageItem(axisOrder="row-major")
        self.addItem(self.image)
        self.setAspectLocked(True)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)

    def show_picture(self, picture: Picture | None, bounds: Box) -> None:
        if picture is None:
            self.image.clear()
            return
        self.image.setImage(picture, autoLevels=False, levels=None)
        height, width = picture.shape[:2]
        self.image.setTransform(QTransform.fromScale(bounds.width / width, bounds.height / height))

    def pixels_across(self) -> int:
        """About how many of the screen's own pixels the picture spans."""
        return round(self.devicePixelRatioF() * min(self.width(), self.height() * 4 / 3))

    def show_area(self, area: QRectF) -> None:
        self.setRange(area, padding=0)

    def in_frame(self, position: QPointF) -> QPointF:
        return self.viewportTransform().inverted()[0].map(position)

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        if self.image.image is None:
            return
        transform = self.viewportTransform()
        picture = transform.mapRect(self.image.sceneBoundingRect())
        painter.save()
        painter.resetTransform()
        self.paint_overlay(painter, transform, picture & QRectF(self.viewport().rect()))
        painter.restore()

    def paint_overlay(self, painter: QPainter, transform: QTransform, room: QRectF) -> None:
        """Paint in the screen's pixels; `room` is the visible part of the picture."""
        overlay.paint_caption(painter, VIEW_TITLES[self.key], room.topLeft(), room)
        if self.pointer is not None:
            overlay.paint_crosshair(painter, transform.map(self.pointer))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self.in_frame(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)


class SmallView(View):
    """A button, in effect, that makes its view the large one."""

    chosen = Signal(str)

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the View menu does the same by keyboard
        self.setToolTip("Click to make this the large view")

    def paint_overlay(self, painter: QPainter, transform: QTransform, room: QRectF) -> None:
        overlay.paint_small_marks(painter, self.marks, transform)
        super().paint_overlay(painter, transform, room)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self.key)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
