"""Making buttons, and the actions that menus, toolbars and lists share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from app.window.kit.theme import icon

Keys = str | QKeySequence.StandardKey


def make_action(
    parent: QWidget,
    text: str,
    act: Callable[[], object],
    icon_name: str = "",
    keys: Keys = "",
    tip: str = "",
    context: Qt.ShortcutContext = Qt.ShortcutContext.WindowShortcut,
) -> QAction:
    """It is added to `parent`, so that its shortcut works wherever that is shown."""
    action = parent.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.setShortcutContext(context)
    action.triggered.connect(lambda: act())
    if icon_name:
        action.setIcon(icon(icon_name))
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip((tip or action.toolTip()) + (f" ({shortcut})" if shortcut else ""))
    return action


def push_button(
    text: str, act: Callable[[], object], icon_name: str = "", tip: str = ""
) -> QPushButton:
    """It does not take Enter from its dialog's default button."""
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: act())
    button.setToolTip(tip)
    if icon_name:
        button.setIcon(icon(icon_name))
    return button
