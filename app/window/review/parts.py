"""Small things that the review's pages share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QHBoxLayout,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.window.kit.actions import Keys, make_action
from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import ask_text

SIDE_WIDTH = 250


def action(
    owner: QWidget,
    text: str,
    icon_name: str,
    act: Callable[[], object],
    keys: Keys = "",
    tip: str = "",
) -> QAction:
    """Its keys work while the focus is anywhere in `owner`."""
    made = make_action(owner, text, act, icon_name, keys, tip)
    made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    owner.addAction(made)
    return made


def button(offered: QAction, *, text: bool = True) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setDefaultAction(offered)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def row(*widgets: QWidget, wide: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(SPACING // 2)
    for widget in widgets:
        layout.addWidget(widget, stretch=int(widget is wide))
    return layout


def column(owner: QWidget, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(SPACING)
    return layout


def page_column(page: QWidget) -> QVBoxLayout:
    layout = column(page)
    layout.setContentsMargins(0, SPACING, 0, 0)
    return layout


def side_by_side(page: QWidget, side: QWidget, main: QWidget) -> None:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
    splitter.addWidget(side)
    splitter.addWidget(main)
    splitter.setStretchFactor(1, 1)
    splitter.setSizes([SIDE_WIDTH, 3 * SIDE_WIDTH])
    page_column(page).addWidget(splitter)


def ask_class(
    parent: QWidget,
    title: str,
    prompt: str,
    names: Sequence[str],
    then: Callable[[str], object],
    *,
    may_be_new: bool = True,
) -> None:
    dialog = ask_text(parent, title, prompt, then)
    dialog.setComboBoxEditable(may_be_new)
    dialog.setComboBoxItems(names)
    if may_be_new:
        dialog.setTextValue("")
    for choice in dialog.findChildren(QComboBox):
        choice.setFocus()
        if completer := choice.completer():  # completing in place would turn "cup" into "cupboard"
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        if field := choice.lineEdit():  # else the first Enter only closes the completions
            field.returnPressed.connect(dialog.accept)
