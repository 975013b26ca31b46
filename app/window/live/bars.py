"""Confidence bars: the chance of each of the best classes, with each stream's choice beside it."""

from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.window.kit.theme import STREAM_COLORS, colors
from app.window.kit.widgets import chance
from core.pipeline.result import Naming

ROWS = 5
GAP = 6
SHARES = (0.32, 0.34, 0.17, 0.17)  # of the width: the name, then the three bars
TRUSTED = 0.25  # a stream with less of the say than this is shown faded
CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine
LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


@dataclass(frozen=True)
class Column:
    title: str
    color: str
    scores: Mapping[str, float]
    faded: bool = False


class ConfidenceBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.classes: list[str] = []  # best first
        self.columns: tuple[Column, ...] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Confidence")
        self.setToolTip(
            "<p>Fused is the chance that each name is right; the rest is the chance that this "
            "object was never taught. Colour and Depth show how each alone would choose among the "
            "taught classes. A stream that cannot see the object well is faded, and so is all for "
            "an unknown object.</p>"
        )

    def show_scores(self, naming: Naming) -> None:
        unknown = naming.label is None
        faded_color, faded_depth = (unknown or trust < TRUSTED for trust in naming.trust)
        self.classes = list(naming.fused)[:ROWS]
        self.columns = (
            Column("Fused", STREAM_COLORS["fused"], naming.chances, unknown),
            Column("Colour", STREAM_COLORS["color"], naming.color, faded_color),
            Column("Depth", STREAM_COLORS["depth"], naming.depth, faded_depth),
        )
        self.update()

    def clear(self) -> None:
        if self.columns:
            self.classes, self.columns = [], ()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(240, (ROWS + 1) * self._row_height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colors().text)
            for row, name in enumerate(self.classes, start=1):
                cell = self._cell(row, 0)
                elide = Qt.TextElideMode.ElideRight
                painter.drawText(
                    cell, LEFT, self.fontMetrics().elidedText(name, elide, int(cell.width()))
                )
            for place, column in enumerate(self.columns, start=1):
                self._paint_column(painter, place, column)

    def _paint_column(self, painter: QPainter, place: int, column: Column) -> None:
        scheme = colors()
        painter.setOpacity(0.35 if column.faded else 1.0)
        painter.setPen(scheme.muted)
        painter.drawText(self._cell(0, place), CENTRED | Qt.TextFlag.TextDontClip, column.title)
        fill = QColor(column.color)
        fill.setAlpha(170)  # so that the figure reads on the filled and the empty part alike
        for row, name in enumerate(self.classes, start=1):
            cell, score = self._cell(row, place), column.scores.get(name, 0.0)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(scheme.base))
            painter.drawRoundedRect(cell, 3, 3)
            painter.setBrush(fill)
            painter.drawRoundedRect(cell.adjusted(0, 0, (score - 1) * cell.width(), 0), 3, 3)
            if score >= 0.005:
                painter.setPen(scheme.text)
                painter.drawText(cell, CENTRED, chance(score))

    def _row_height(self) -> int:
        return self.fontMetrics().height() + GAP

    def _cell(self, row: int, place: int) -> QRectF:
        width, height = self.width() + GAP, self._row_height()
        left = sum(SHARES[:place]) * width
        return QRectF(left, row * height + 2, SHARES[place] * width - GAP, height - 4)
