"""Small things that the review's pages share."""

from collections.abc import Callable, Sequence
from datetime import datetime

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

from app.window.actions import Keys, make_action
from app.window.panels.entry_list import Entry
from app.window.theme import MARGIN, SPACING, icon
from app.window.widgets import ask_text
from core.project.records import SessionInfo
from core.wording import counted

SIDE_WIDTH = 250

_KIND_ICONS = {"taught": "school-outline", "imported": "import"}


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


def session_entry(session: SessionInfo) -> Entry:
    counts = f"{counted(session.frames, 'frame')}, {counted(session.samples, 'sample')}"
    made = datetime.fromtimestamp(session.created).strftime("%Y-%m-%d %H:%M")
    picture = icon(_KIND_ICONS.get(session.kind, "video-outline"))
    more = f"{counts}\n{session.kind.capitalize()} {made}"
    return Entry(session.id, session.name, counts, picture, more)
