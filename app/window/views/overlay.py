"""Boxes, names and the distance under the pointer, painted so that they read on any picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from app.window.views.wireframe import Wireframe, paint_wireframe
from core.frame import Box, Region

SHADE = QColor(0, 0, 0, 150)
RIM = QColor(0, 0, 0, 90)
GREYISH = 0.2  # of saturation
WHITE = QColor("white")
INK = QColor("#101216")
TAG_PADDING = 5
LONGEST_TAG = 130
HANDLE = 3.5
GRAZE = 0.2  # a name may cover this share of an object, so that names seldom change places


@dataclass(frozen=True)
class Mark:
    """How one tracked object is shown."""

    id: int
    box: Box
    text: str
    note: str  # follows the text, and is never cut short
    color: QColor
    editable: bool = False
    selected: bool = False
    lost: bool = False
    wireframe: Wireframe | None = None
    outline: Region | None = None


def on_screen(box: Box, transform: QTransform) -> QRectF:
    return transform.mapRect(QRectF(box.left, box.top, box.width, box.height))


def paint_outline(painter: QPainter, area: QRectF, color: QColor, width: int, dashed: bool) -> None:
    """A white, grey or dashed line has a faint rim, or it would vanish on a pale picture."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    pens = [QPen(color, width, style)]
    if dashed or color.hsvSaturationF() < GREYISH:
        pens.insert(0, QPen(RIM, width + 2))
    for pen in pens:
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.setPen(pen)
        painter.drawRect(area.toRect())


def paint_marks(
    painter: QPainter, marks: Sequence[Mark], transform: QTransform, room: QRectF
) -> None:
    areas = [on_screen(mark.box, transform) for mark in marks]
    for mark, area in zip(marks, areas, strict=True):
        if mark.outline:
            _paint_contour(painter, mark.outline, mark.color, transform)
        if mark.wireframe:
            paint_wireframe(painter, mark.wireframe, mark.color, transform)
        if not mark.wireframe or mark.selected or mark.editable:
            width = 1 if mark.outline else 3
            paint_outline(painter, area, mark.color, width + 2 * mark.selected, mark.lost)
    taken: list[QRectF] = []
    for mark, area in zip(marks, areas, strict=True):
        if (mark.text or mark.note) and area.intersects(room):
            taken.append(_paint_name(painter, mark, area, room, taken, areas))
        if mark.editable:
            _paint_handles(painter, area)


def paint_small_marks(painter: QPainter, marks: Sequence[Mark], transform: QTransform) -> None:
    for mark in marks:
        painter.setPen(WHITE if mark.selected else mark.color)
        painter.drawRect(on_screen(mark.box, transform))


def paint_caption(painter: QPainter, text: str, corner: QPointF, room: QRectF) -> None:
    area = _tag_area(painter, text).translated(corner)
    _paint_tag(painter, _kept_inside(area, room), text, QColor(0, 0, 0, 190))


def paint_crosshair(painter: QPainter, point: QPointF) -> None:
    for pen in (QPen(SHADE, 3), QPen(WHITE, 1)):
        painter.setPen(pen)
        for arm in (QPointF(6, 0), QPointF(0, 6)):
            painter.drawLine(point - arm, point + arm)


def _paint_contour(painter: QPainter, region: Region, color: QColor, transform: QTransform) -> None:
    box, mask = region.box, region.mask_in(region.box)
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    painter.setPen(QPen(color, 2))
    for contour in contours:
        corners = cv2.approxPolyDP(contour, 1, True)[:, 0] + (box.left + 0.5, box.top + 0.5)
        ends = transform.map(QPolygonF([QPointF(x, y) for x, y in corners.tolist()])).toList()
        # Separate lines are many times quicker to draw than one joined path.
        painter.drawLines(list(map(QLineF, ends, ends[1:] + ends[:1])))


def _paint_name(
    painter: QPainter,
    mark: Mark,
    box: QRectF,
    room: QRectF,
    tags: Sequence[QRectF],
    boxes: Sequence[QRectF],
) -> QRectF:
    """Where it hides least of the other names, and then of objects small enough to vanish."""
    name = painter.fontMetrics().elidedText(mark.text, Qt.TextElideMode.ElideRight, LONGEST_TAG)
    text = f"{name}  {mark.note}".strip()
    tag = _tag_area(painter, text)
    heights = (box.top() - tag.height(), box.bottom(), box.top(), box.bottom() - tag.height())
    lefts = (box.left() - 1, box.right() + 1 - tag.width())
    places = [_kept_inside(tag.translated(x, y), room) for y in heights for x in lefts]
    reach = reduce(QRectF.united, places)
    tags, boxes = (list(filter(reach.intersects, areas)) for areas in (tags, boxes))
    place = min(places, key=lambda place: (_hidden(tags, place, 0), _hidden(boxes, place, GRAZE)))
    _paint_tag(painter, place, text, mark.color)
    return place


def _hidden(areas: Sequence[QRectF], tag: QRectF, harmless: float) -> float:
    """The sum of the shares of each area that the tag covers, beyond a harmless share."""
    return sum(max(_surface(tag & area) / max(_surface(area), 1) - harmless, 0) for area in areas)


def _surface(area: QRectF) -> float:
    return area.width() * area.height()


def _paint_handles(painter: QPainter, area: QRectF) -> None:
    painter.setPen(INK)
    painter.setBrush(WHITE)
    reach = QPointF(HANDLE, HANDLE)
    for corner in (area.topLeft(), area.topRight(), area.bottomLeft(), area.bottomRight()):
        painter.drawRect(QRectF(corner - reach, corner + reach))


def _tag_area(painter: QPainter, text: str) -> QRectF:
    metrics = painter.fontMetrics()
    return QRectF(0, 0, metrics.horizontalAdvance(text) + 2 * TAG_PADDING, metrics.height() + 4)


def _kept_inside(area: QRectF, room: QRectF) -> QRectF:
    left = max(min(area.left(), room.right() - area.width()), room.left())
    top = max(min(area.top(), room.bottom() - area.height()), room.top())
    return QRectF(round(left), round(top), area.width(), area.height())


def _paint_tag(painter: QPainter, area: QRectF, text: str, color: QColor) -> None:
    painter.fillRect(area, color)
    brightness = 0.3 * color.redF() + 0.59 * color.greenF() + 0.11 * color.blueF()
    painter.setPen(INK if brightness > 0.4 else WHITE)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
