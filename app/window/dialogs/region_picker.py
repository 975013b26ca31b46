"""A picture on which the region of interest is dragged out."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.window.kit import theme
from core.project.scene_settings import RegionOfInterest

SMALLEST = 0.05  # of the picture's width and height: anything less was a click


class RegionPicker(QWidget):
    dragged = Signal(RegionOfInterest)

    def __init__(self) -> None:
        super().__init__()
        self._picture: QImage | None = None
        self._region = RegionOfInterest()
        self._start = QPointF()
        self.setMinimumSize(240, 180)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Region of interest")
        self.setToolTip("Drag over the part of the picture in which to find objects")

    def sizeHint(self) -> QSize:
        return QSize(320, 240)

    def show_picture(self, picture: QImage) -> None:
        self._picture = picture
        self.update()

    def show_region(self, region: RegionOfInterest) -> None:
        self._region = region
        self.update()

    def _area(self) -> QRectF:
        size = self._picture.size() if self._picture else self.sizeHint()
        area = QRectF(QPointF(), size.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(QRectF(self.rect()).center())
        return area

    def _fractions(self, event: QMouseEvent) -> QPointF:
        area = self._area()
        offset = event.position() - area.topLeft()
        return QPointF(offset.x() / area.width(), offset.y() / area.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = self._fractions(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        box = QRectF(self._start, self._fractions(event)).normalized() & QRectF(0, 0, 1, 1)
        if min(box.width(), box.height()) >= SMALLEST:
            sides = (box.left(), box.top(), box.right(), box.bottom())
            left, top, right, bottom = (round(side, 2) for side in sides)
            self.dragged.emit(RegionOfInterest(left=left, top=top, right=right, bottom=bottom))

    def paintEvent(self, event: QPaintEvent) -> None:
        area, region, scheme = self._area(), self._region, theme.colors()
        chosen = QRectF(
            area.left() + region.left * area.width(),
            area.top() + region.top * area.height(),
            (region.right - region.left) * area.width(),
            (region.bottom - region.top) * area.height(),
        )
        outside = QPainterPath()
        outside.addRect(area)
        outside.addRect(chosen)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self._picture:
                painter.drawImage(area, self._picture)
            else:
                painter.fillRect(area, QColor(scheme.base))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "No picture yet")
            painter.fillPath(outside, QColor(0, 0, 0, 150))
            painter.setPen(QPen(QColor(scheme.accent if self.isEnabled() else scheme.muted), 2))
            painter.drawRect(chosen.adjusted(1, 1, -1, -1))
