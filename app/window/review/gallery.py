"""A grid of samples that stays quick at any length, since it paints only what is in view."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.window.kit.entry_list import Index, paint_hint
from app.window.kit.theme import colors, icon
from app.window.kit.widgets import plain_tooltip
from app.window.views.thumbnails import SIDE, Lookup, Thumbnails
from core.project.contents import Listed

PICTURE = SIDE // 2
PADDING = 6
SUSPECT = 0.5  # the model's doubt from which a sample is marked and comes first

_ROOT = QModelIndex()


def suspects_first(listed: Sequence[Listed], doubts: Mapping[str, float]) -> list[Listed]:
    """The others stay in order of capture, where neighbours are easy to compare."""
    suspects = [each for each in listed if doubts.get(each.key, 0) >= SUSPECT]
    suspects.sort(key=lambda each: -doubts[each.key])
    return suspects + [each for each in listed if doubts.get(each.key, 0) < SUSPECT]


class _Samples(QAbstractListModel):
    def __init__(self, gallery: "Gallery") -> None:
        super().__init__(gallery)
        self.listed: Sequence[Listed] = ()
        self.doubts: Mapping[str, float] = {}
        self.thumbnail = gallery.thumbnails.get

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def is_suspect(self, row: int) -> bool:
        return self.doubts.get(self.listed[row].key, 0) >= SUSPECT

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        sample = self.listed[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return sample.label
        if role != Qt.ItemDataRole.ToolTipRole:
            return None
        lines = [sample.label]
        if sample.model_labelled:
            lines.append("Model-labelled: confirm or relabel it.")
        if self.is_suspect(index.row()):
            lines.append(f"The model doubts this label ({self.doubts[sample.key]:.0%}).")
        if (thumbnail := self.thumbnail(sample.id)) and thumbnail.problem:
            lines.append(thumbnail.problem)
        return plain_tooltip("\n".join(lines))


class _Tile(QStyledItemDelegate):
    def __init__(self, samples: _Samples) -> None:
        super().__init__(samples)
        self._samples = samples

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        side = PICTURE + 2 * PADDING
        return QSize(side, side + option.fontMetrics.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        scheme = colors()
        sample = self._samples.listed[index.row()]
        suspect = self._samples.is_suspect(index.row())
        painter.save()
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        tile = option.rect.adjusted(1, 1, -1, -1)
        if selected:
            painter.fillRect(tile, option.palette.highlight())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(option.palette.highlight(), 1))
            painter.drawRect(tile.adjusted(0, 0, -1, -1))
        square = QRect(option.rect.x() + PADDING, option.rect.y() + PADDING, PICTURE, PICTURE)
        self._paint_picture(painter, square, sample.id)
        height = option.fontMetrics.height()
        line = QRect(square.left(), square.bottom() + 3, PICTURE, height)
        color = "#ffffff" if selected else scheme.warning if suspect else scheme.muted
        for name in ["alert"] * suspect + ["robot-outline"] * sample.model_labelled:
            icon(name, color).paint(painter, QRect(line.topLeft(), QSize(height, height)))
            line.setLeft(line.left() + height + 2)
        painter.setPen(color)
        text = option.fontMetrics.elidedText(
            sample.label, Qt.TextElideMode.ElideMiddle, line.width()
        )
        painter.drawText(line, Qt.TextFlag.TextSingleLine, text)
        painter.restore()

    def _paint_picture(self, painter: QPainter, square: QRect, box_id: int) -> None:
        painter.fillRect(square, colors().window)
        thumbnail = self._samples.thumbnail(box_id)
        if thumbnail and thumbnail.image:
            size = thumbnail.image.size().scaled(square.size(), Qt.AspectRatioMode.KeepAspectRatio)
            area = QRect(square.topLeft(), size)
            area.moveCenter(square.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, thumbnail.image)
        elif thumbnail:
            inset = PICTURE // 3
            broken = icon("image-broken-variant", colors().muted)
            broken.paint(painter, square.adjusted(inset, inset, -inset, -inset))


class Gallery(QListView):
    def __init__(self, lookup: Lookup) -> None:
        super().__init__()
        self.empty_text = ""
        self.thumbnails = Thumbnails(lookup, self)
        self.thumbnails.arrived.connect(self.viewport().update)
        self._samples = _Samples(self)
        self.setModel(self._samples)
        self.setItemDelegate(_Tile(self._samples))
        self.setAccessibleName("Samples")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def listed(self) -> Sequence[Listed]:
        return self._samples.listed

    def show_samples(self, listed: Sequence[Listed], doubts: Mapping[str, float]) -> int:
        """Keep the selection and the scroll position. Returns how many samples are suspect."""
        ordered = suspects_first(listed, doubts)
        self._samples.doubts = doubts
        self.thumbnails.retry_failed()
        if ordered != self._samples.listed:
            selected, scrolled = set(self.selected_ids()), self.verticalScrollBar().value()
            place = self.currentIndex().row()
            self._samples.beginResetModel()
            self._samples.listed = ordered
            self._samples.endResetModel()
            self.doItemsLayout()
            self._select([row for row, each in enumerate(ordered) if each.id in selected], place)
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()
        return sum(doubts.get(each.key, 0) >= SUSPECT for each in ordered)

    def selected_ids(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return [each.id for span in spans for each in self.listed[span.top() : span.bottom() + 1]]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.thumbnails.load_wanted(in_view=self.width() * self.height() // PICTURE**2)
        if not self.listed:
            paint_hint(self.viewport(), self.empty_text)

    def _select(self, rows: list[int], place: int) -> None:
        """With nothing left to select, the arrow keys go on from `place`."""
        index = self._samples.index
        members = set(rows)
        starts = (row for row in rows if row - 1 not in members)
        ends = (row for row in rows if row + 1 not in members)
        selection = QItemSelection()
        for start, end in zip(starts, ends, strict=True):
            selection.select(index(start), index(end))
        flag = QItemSelectionModel.SelectionFlag
        current = index(rows[0] if rows else min(place, len(self.listed) - 1))
        self.selectionModel().setCurrentIndex(current, flag.NoUpdate)
        self.selectionModel().select(selection, flag.ClearAndSelect)
