"""A small map of the objects as seen from above, with the camera looking up the page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from app.window.kit import theme
from app.window.views.overlay import Mark
from core.locating.footprint import Footprint
from core.pipeline.result import SceneView

PADDING_M = 0.08
SMALLEST_VIEW_M = 0.5
SMALLEST_MARK = 6  # pixels a side
LONGEST_NAME = 80  # pixels
GRID_STEPS_M = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0)
TIGHTEST_GRID = 28  # pixels


@dataclass(frozen=True)
class _Mark:
    track_id: int
    footprint: Footprint
    name: str | None
    color: QColor


class TopDownMap(QWidget):
    clicked = Signal(int)  # a track's id

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._marks: list[_Mark] = []
        self._selected: int | None = None
        self._area = QRectF()  # in metres; x is to the right, and y is ahead
        self.setMinimumSize(160, 110)
        self.setAccessibleName("Map of the objects from above")
        self.setToolTip("The objects from above, with their distance ahead of the camera")

    def sizeHint(self) -> QSize:
        return QSize(260, 170)

    def show_scene(self, view: SceneView, marks: Sequence[Mark], selected: int | None) -> None:
        """Each object has the name and the colour of its mark in the picture."""
        looks = {mark.id: (mark.text or None, mark.color) for mark in marks}
        unknown = None, theme.class_color(None)
        self._marks = [
            _Mark(track.id, track.footprint, *looks.get(track.id, unknown))
            for track in view.tracks
            if track.footprint
        ]
        self._selected = selected
        self._frame_marks()
        self.update()

    def _frame_marks(self) -> None:
        """Keep the view still until an object leaves it, or most of it is empty."""
        needed = QRectF()
        for mark in self._marks:
            half = mark.footprint.length_m / 2 + PADDING_M / 2
            needed |= _square(mark.footprint.right_m, mark.footprint.ahead_m, half)
        if needed.isEmpty():
            return
        wanted = needed.adjusted(-PADDING_M, -PADDING_M, PADDING_M, PADDING_M)
        wanted |= _square(needed.center().x(), needed.center().y(), SMALLEST_VIEW_M / 2)
        roomy = self._area.width() * self._area.height() > 2.5 * wanted.width() * wanted.height()
        if roomy or not self._area.contains(needed):
            self._area = wanted

    def _to_pixels(self) -> QTransform:
        scale = min(self.width() / self._area.width(), self.height() / self._area.height())
        centre = self._area.center()
        transform = QTransform.fromTranslate(self.width() / 2, self.height() / 2)
        return transform.scale(scale, -scale).translate(-centre.x(), -centre.y())

    def _outline(self, footprint: Footprint) -> QPainterPath:
        transform = self._to_pixels()
        least = SMALLEST_MARK / transform.m11()
        length, width = max(footprint.length_m, least), max(footprint.width_m, least)
        transform.translate(footprint.right_m, footprint.ahead_m).rotate(footprint.angle_deg)
        # A round thing has no direction, and its corners would spin from frame to frame.
        radius = width * (0.4 if length < 1.3 * width else 0.1)
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(-length / 2, -width / 2, length, width), radius, radius)
        return transform.map(outline)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for mark in reversed(self._marks):
            target = self._outline(mark.footprint).boundingRect().adjusted(-3, -3, 3, 3)
            if target.contains(event.position()):
                self.clicked.emit(mark.track_id)
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        scheme = theme.colors()
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            painter.setPen(QColor(scheme.border))
            painter.setBrush(QColor(scheme.base))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            if not self._marks:
                painter.setPen(QColor(scheme.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, "Objects with depth appear here, from above.")
                return
            self._paint_grid(painter)
            self._paint_marks(painter)
            self._paint_names(painter)

    def _paint_grid(self, painter: QPainter) -> None:
        scheme, transform = theme.colors(), self._to_pixels()
        shown = transform.inverted()[0].mapRect(QRectF(self.rect()))
        roomy = (step for step in GRID_STEPS_M if step * transform.m11() >= TIGHTEST_GRID)
        step = next(roomy, GRID_STEPS_M[-1])
        faint = QColor(scheme.border)
        faint.setAlpha(130)
        painter.setPen(faint)
        for k in range(math.ceil(shown.left() / step), math.floor(shown.right() / step) + 1):
            x = round(transform.map(QPointF(k * step, 0)).x()) + 0.5
            painter.drawLine(QPointF(x, 1), QPointF(x, self.height() - 1))
        for k in range(math.ceil(shown.top() / step), math.floor(shown.bottom() / step) + 1):
            y = round(transform.map(QPointF(0, k * step)).y()) + 0.5
            painter.setPen(faint)
            painter.drawLine(QPointF(1, y), QPointF(self.width() - 1, y))
            if y > painter.fontMetrics().height():
                painter.setPen(QColor(scheme.muted))
                painter.drawText(QPointF(4, y - 3), f"{k * step:.3g} m")

    def _paint_marks(self, painter: QPainter) -> None:
        for mark in self._marks:
            selected = mark.track_id == self._selected
            edge = QColor(theme.colors().text) if selected else mark.color.darker(130)
            painter.setPen(QPen(edge, 2 if selected else 1))
            painter.setBrush(mark.color)
            painter.drawPath(self._outline(mark.footprint))

    def _paint_names(self, painter: QPainter) -> None:
        """The selected one first, and then those that find room above or below their object."""
        painter.setPen(QColor(theme.colors().text))
        metrics = painter.fontMetrics()
        outlines = {mark.track_id: self._outline(mark.footprint) for mark in self._marks}
        taken = [outline.boundingRect() for outline in outlines.values()]
        for mark in sorted(self._marks, key=lambda mark: mark.track_id != self._selected):
            if mark.name is None:
                continue
            text = metrics.elidedText(mark.name, Qt.TextElideMode.ElideRight, LONGEST_NAME)
            body = outlines[mark.track_id].boundingRect()
            width = metrics.horizontalAdvance(text) + 2
            left = max(2, min(body.center().x() - width / 2, self.width() - width - 2))
            tops = (body.bottom() + 1, body.top() - metrics.height() - 1)
            places = [QRectF(left, top, width, metrics.height()) for top in tops]
            free = [place for place in places if not any(map(place.intersects, taken))]
            if free or mark.track_id == self._selected:
                taken.append((free or places)[0])
                painter.drawText(taken[-1], Qt.AlignmentFlag.AlignCenter, text)


def _square(x: float, y: float, half: float) -> QRectF:
    return QRectF(x - half, y - half, 2 * half, 2 * half)
