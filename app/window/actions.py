"""Making the actions that menus, toolbars and lists share."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from app.window.theme import icon

Keys = str | QKeySequence.StandardKey


def make_action(
    parent: QObject,
    text: str,
    act: Callable[[], object],
    icon_name: str = "",
    keys: Keys = "",
    tip: str = "",
) -> QAction:
    action = QAction(text, parent)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())
    if icon_name:
        action.setIcon(icon(icon_name))
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip((tip or action.toolTip()) + (f" ({shortcut})" if shortcut else ""))
    return action
