"""Small things that the review's pages share."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QToolButton, QWidget

from app.window.kit.actions import make_action
from app.window.kit.layouts import Item, column
from app.window.kit.theme import MARGIN, SPACING

SIDE_WIDTH = 250


WITHIN_OWNER = Qt.ShortcutContext.WidgetWithChildrenShortcut  # where the focus must be

action = partial(make_action, context=WITHIN_OWNER)


def give_keys(offered: QAction, owner: QWidget, keys: str) -> None:
    owner.addAction(offered)
    offered.setShortcut(keys)
    offered.setShortcutContext(WITHIN_OWNER)
    offered.setToolTip(f"{offered.toolTip()} ({keys})")


def button(offered: QAction, *, text: bool = True) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setDefaultAction(offered)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def fill_page(page: QWidget, *items: Item) -> None:
    column(page, *items).setContentsMargins(0, SPACING, 0, 0)


def side_by_side(page: QWidget, side: QWidget, main: QWidget) -> None:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
    splitter.addWidget(side)
    splitter.addWidget(main)
    splitter.setStretchFactor(1, 1)
    splitter.setSizes([SIDE_WIDTH, 3 * SIDE_WIDTH])
    fill_page(page, splitter)
