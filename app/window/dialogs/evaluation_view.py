"""A report on screen: the headline scores, the classes, their confusion and the worst mistakes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QIcon, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QTabWidget,
    QToolTip,
    QWidget,
)

from app.window.kit import layouts
from app.window.kit.tables import Bar, FigureTable
from app.window.kit.theme import MARGIN, SPACING, STREAM_COLORS, colors
from app.window.kit.widgets import heading, plain_label, plain_tooltip
from core.system.wording import natural_key, percent, shortened
from training.evaluation.mistakes import THUMBNAIL_SIDE, Mistake
from training.evaluation.report import Report
from training.evaluation.scoring import ClassScore

LABEL_ROOM = 110
LARGEST_CELL, SMALLEST_LABELLED_CELL = 56, 13


class EvaluationView(QWidget):
    def __init__(self, report: Report, mistake_pictures: Sequence[QImage]) -> None:
        super().__init__()
        mistakes = report.mistakes
        self.classes = _class_table(report)
        self.matrix = ConfusionMatrix(report)
        self.mistakes = _mistake_list(mistakes, mistake_pictures)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.classes, "C&lasses")
        self.tabs.addTab(self.matrix, "Confusion &matrix")
        wrong = len(mistakes)
        self.tabs.addTab(self.mistakes, f"&Worst mistakes ({len(mistake_pictures)} of {wrong:,})")

        figures = QGridLayout()
        figures.setVerticalSpacing(0)
        for column, (title, value, count) in enumerate(report.figures):
            labels = plain_label(title), heading(value, 1.6), plain_label(count, muted=True)
            for row, label in enumerate(labels):
                figures.addWidget(label, row, column)
        split = plain_label(shortened(report.split, 300), wrap=True)
        cautions = (heading(shortened(caution, 240), wrap=True) for caution in report.cautions)
        explanation = plain_label(report.explanation, wrap=True, muted=True)
        items: list[layouts.Item] = [split, *cautions, figures, explanation, self.tabs]
        layouts.column(self, *items, tall=self.tabs, spacing=layouts.STYLE_SPACING)


def _class_table(report: Report) -> FigureTable:
    table = FigureTable(["Class", "Samples", report.recall_title, "", "Most mistaken for"], [1, 2])
    weakest_first = sorted(report.classes, key=lambda each: (each.recall, natural_key(each.name)))
    table.set_rows(
        [
            (
                each.name,
                f"{each.size:,}",
                percent(each.recall),
                Bar(each.recall),
                each.mistaken_for or "",
            )
            for each in weakest_first
        ]
    )
    return table


def _mistake_list(mistakes: Sequence[Mistake], pictures: Sequence[QImage]) -> QListWidget:
    gallery = QListWidget()
    gallery.setViewMode(QListWidget.ViewMode.IconMode)
    gallery.setMovement(QListWidget.Movement.Static)
    gallery.setResizeMode(QListWidget.ResizeMode.Adjust)
    gallery.setIconSize(QSize(2 * THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    gallery.setSpacing(SPACING)
    for mistake, picture in zip(mistakes, pictures, strict=False):
        text = f"{shortened(mistake.subject, 32)}\n{shortened(mistake.fault, 36)}"
        item = QListWidgetItem(QIcon(QPixmap.fromImage(picture)), text, gallery)
        details = f"{mistake.subject}: {mistake.fault}\n{mistake.files.depth}"
        item.setToolTip(plain_tooltip(details))
    return gallery


class ConfusionMatrix(QWidget):
    """Fits any number of classes. Where names do not fit, pointing at a cell tells them."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._rows, self._names = report.classes, report.names
        self._columns = {name: column for column, name in enumerate(self._names)}

    def describe(self, position: QPointF) -> str:
        corner, cell, _ = self._geometry()
        column, row = np.floor(np.divide((position - corner).toTuple(), cell)).astype(int)
        if not (0 <= row < len(self._rows) and 0 <= column < len(self._names)):
            return ""
        score, name = self._rows[row], self._names[column]
        return f"{score.name} named {name}: {score.named[name]:,} of {score.size:,}"

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = plain_tooltip(self.describe(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        corner, cell, labelled = self._geometry()
        with QPainter(self) as painter:
            painter.setPen(QColor(colors().muted))
            legend = "Rows: true class\nColumns: name given\nBlue is right,\norange is wrong."
            painter.drawText(self.rect().adjusted(MARGIN, MARGIN, 0, 0), legend)
            painter.translate(corner)
            area = QRectF(0, 0, cell * len(self._names), cell * len(self._rows))
            painter.fillRect(area, QColor(colors().base))
            painter.setPen(QColor(colors().text))
            for row, score in enumerate(self._rows):
                self._paint_row(painter, score, row * cell, cell)
            if labelled:
                left, right = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
                self._paint_names(
                    painter, [each.name for each in self._rows], -LABEL_ROOM, cell, right
                )
                painter.rotate(-90)
                self._paint_names(painter, self._names, SPACING, cell, left)

    def _geometry(self) -> tuple[QPointF, float, bool]:
        """The top left corner of the cells, their side, and whether names fit beside them."""
        count = max(1, len(self._names))
        room = min(self.width(), self.height()) - 2 * MARGIN
        labelled = (room - LABEL_ROOM) / count >= SMALLEST_LABELLED_CELL
        margin = LABEL_ROOM * labelled
        cell = min(LARGEST_CELL, max(1, room - margin) / count)
        return QPointF((self.width() + margin - cell * count) / 2, MARGIN + margin), cell, labelled

    def _paint_row(self, painter: QPainter, score: ClassScore, top: float, cell: float) -> None:
        side = max(cell, 3)  # so that a lone mistake among hundreds of classes can be seen
        for name, count in score.named.items():
            area = QRectF(self._columns[name] * cell, top, side, side)
            fill = QColor(STREAM_COLORS["fused" if name == score.name else "color"])
            fill.setAlphaF(0.35 + 0.45 * count / score.size)
            painter.fillRect(area, fill)
            if cell >= max(self.fontMetrics().size(0, str(count)).toTuple()):
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(count))

    def _paint_names(
        self, painter: QPainter, names: list[str], left: int, cell: float, side: Qt.AlignmentFlag
    ) -> None:
        width = LABEL_ROOM - SPACING
        for place, name in enumerate(names):
            text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, width)
            flags = side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
            painter.drawText(QRectF(left, place * cell, width, cell), flags, text)
