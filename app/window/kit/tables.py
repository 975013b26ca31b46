"""A read-only table of names and figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from app.window.kit.entry_list import Index
from app.window.kit.theme import SPACING, colors
from app.window.kit.widgets import plain_tooltip

FIGURE_WIDTH = 100
BAR_HEIGHT = 8
BAR_ROLE = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class Bar:
    """A cell that is drawn filled to this fraction."""

    fraction: float


class FigureTable(QTableWidget):
    """The columns in `figures` are narrow and aligned right; the others share what is left."""

    def __init__(self, headers: Sequence[str], figures: Sequence[int]) -> None:
        super().__init__(0, len(headers))
        self._figures = figures
        self.setItemDelegate(_BarDelegate(self))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setDefaultSectionSize(FIGURE_WIDTH)
        for column, title in enumerate(headers):
            self.setHorizontalHeaderItem(column, self._item(title, column))
            if column not in figures:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def set_rows(self, rows: Sequence[Sequence[str | Bar]]) -> None:
        self.setRowCount(len(rows))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                self.setItem(row, column, self._item(cell, column))

    def fit_height(self) -> None:
        """Be exactly as tall as the rows."""
        content = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length()
        self.setFixedHeight(content + 2 * self.frameWidth())

    def _item(self, cell: str | Bar, column: int) -> QTableWidgetItem:
        item = QTableWidgetItem()
        if isinstance(cell, Bar):
            item.setData(BAR_ROLE, cell.fraction)
            return item
        side = (
            Qt.AlignmentFlag.AlignRight if column in self._figures else Qt.AlignmentFlag.AlignLeft
        )
        item.setText(cell)
        item.setToolTip(plain_tooltip(cell))
        item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        return item


class _BarDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if fraction := index.data(BAR_ROLE):
            cell = QRectF(option.rect).adjusted(2 * SPACING, 0, -2 * SPACING, 0)
            top, width = cell.center().y() - BAR_HEIGHT / 2, max(1, cell.width() * fraction)
            painter.fillRect(QRectF(cell.left(), top, width, BAR_HEIGHT), QColor(colors().accent))
