"""A titled list of two-line entries, which says what to do while it is empty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QWidget,
)

from app.window.kit.actions import make_action
from app.window.kit.layouts import column, row
from app.window.kit.theme import MARGIN, SPACING, colors
from app.window.kit.widgets import heading, plain_tooltip

DETAIL = Qt.ItemDataRole.UserRole
PADDING = 4

Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Entry:
    id: int
    title: str
    detail: str
    icon: QIcon
    more: str = ""  # for the tooltip


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * (option.fontMetrics.height() + PADDING))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        scheme = colors()
        if option.state & QStyle.StateFlag.State_Selected:
            tint = option.palette.highlight().color()
            tint.setAlpha(90 if option.state & QStyle.StateFlag.State_HasFocus else 50)
            painter.fillRect(option.rect, tint)
        area = option.rect.adjusted(PADDING, PADDING, -PADDING, -PADDING)
        side = area.height()
        picture = QRect(area.topLeft(), QSize(side, side))
        wanted = min(option.decorationSize.width(), side)
        inset = (side - wanted) // 2
        index.data(Qt.ItemDataRole.DecorationRole).paint(
            painter, picture.adjusted(inset, inset, -inset, -inset)
        )
        area.setLeft(picture.right() + SPACING)
        # By their baselines, since the taller font of a name such as 茶碗 would push a line down.
        baseline = area.top() + option.fontMetrics.ascent()
        for text, color, y in (
            (index.data(), scheme.text, baseline),
            (index.data(DETAIL), scheme.muted, baseline + option.fontMetrics.height()),
        ):
            painter.setPen(color)
            line = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area.left(), y, line)


def paint_hint(viewport: QWidget, text: str) -> None:
    """What an empty list says."""
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    with QPainter(viewport) as painter:
        painter.setPen(colors().muted)
        painter.drawText(viewport.rect().adjusted(MARGIN, 0, -MARGIN, 0), flags, text)


class _List(QListWidget):
    def __init__(self, empty_text: str) -> None:
        super().__init__()
        self._empty_text = empty_text

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            paint_hint(self.viewport(), self._empty_text)


class EntryList(QWidget):
    picked = Signal(object)  # an Entry, on a click

    def __init__(self, title: str, empty_text: str, icon_side: int) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.list = _List(empty_text)
        self.list.setAccessibleName(title)
        self.list.setItemDelegate(_TwoLines(self))
        self.list.setIconSize(QSize(icon_side, icon_side))
        self.list.setUniformItemSizes(True)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.currentRowChanged.connect(self._enable_actions)
        self.list.clicked.connect(lambda index: self.picked.emit(self.entries[index.row()]))
        self.list.activated.connect(lambda: self.list.actions()[0].trigger())

        label = heading(title)
        self._header = row(label, wide=label, spacing=0)
        column(self, self._header, self.list, spacing=2)

    def offer(self, text: str, act: Callable[[Entry], object], icon_name: str) -> QAction:
        """Something to do with the current entry. A double click does the first one offered."""

        def act_on_current() -> None:
            if entry := self.current():
                act(entry)

        action = make_action(self.list, text, act_on_current, icon_name)
        button = QToolButton(autoRaise=True)
        button.setDefaultAction(action)
        self._header.addWidget(button)
        self._enable_actions()
        return action

    def go_to(self, entry_id: int | None) -> None:
        """Make this entry the current one, or else the first."""
        if ids := [entry.id for entry in self.entries]:
            self.list.setCurrentRow(ids.index(entry_id) if entry_id in ids else 0)

    def current(self) -> Entry | None:
        place = self.list.currentRow()
        return self.entries[place] if 0 <= place < len(self.entries) else None

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """Rows are reused, so that the list keeps its scroll position."""
        current, self.entries = self.current(), entries
        while self.list.count() > len(entries):
            self.list.takeItem(self.list.count() - 1)
        for place, entry in enumerate(entries):
            item = self.list.item(place) or QListWidgetItem(self.list)
            item.setText(entry.title)
            item.setData(DETAIL, entry.detail)
            item.setIcon(entry.icon)
            item.setToolTip(plain_tooltip(f"{entry.title}\n{entry.detail}\n{entry.more}".strip()))
        places = (
            place for place, entry in enumerate(entries) if current and entry.id == current.id
        )
        self.list.setCurrentRow(next(places, -1))
        self._enable_actions()

    def _enable_actions(self) -> None:
        for action in self.list.actions():
            action.setEnabled(self.current() is not None)
