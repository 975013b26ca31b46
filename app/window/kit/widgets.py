"""Small widgets and dialogs. All of them show what users typed as text, never as markup."""

import html
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QComboBox, QCompleter, QInputDialog, QLabel, QMessageBox, QWidget

from core.frame import Picture


def plain_label(
    text: str = "", *, wrap: bool = False, muted: bool = False, selectable: bool = False
) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if selectable:
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def heading(text: str, scale: float = 1.0, *, wrap: bool = False) -> QLabel:
    label = plain_label(text, wrap=wrap)
    embolden(label, scale)
    return label


def embolden(widget: QWidget, scale: float = 1.0) -> None:
    font = widget.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)


def size_within_screen(window: QWidget, width: int, height: int) -> None:
    """Leaves room for the title bar, so that the buttons at the bottom can be reached."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() * 0.95))


def plain_tooltip(text: str) -> str:
    """Tooltips have no plain mode, so the text is escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """Menus, buttons and tabs would read an ampersand as a shortcut."""
    return text.replace("&", "&&")


def chance(probability: float) -> str:
    """Never 100%, which would claim a certainty that no model has."""
    return f"{min(probability, 0.99):.0%}"


class ElidedLabel(QLabel):
    """One line that ends in an ellipsis where it does not fit, and never widens its window."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self.setToolTip(plain_tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


def to_qimage(picture: Picture) -> QImage:
    """A copy that owns its pixels. Unlike a QPixmap, it may be made on any thread."""
    pixels = np.ascontiguousarray(picture)
    height, width = pixels.shape[:2]
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def show_message(parent: QWidget | None, title: str, text: str) -> None:
    """Like the other dialogs here, it returns at once and deletes itself when closed."""
    _message_box(parent, QMessageBox.Icon.Information, title, text).open()


def show_problem(parent: QWidget | None, text: str) -> None:
    _message_box(parent, QMessageBox.Icon.Warning, "FusionSight", text).open()


def confirm(parent: QWidget, question: str, verb: str, then: Callable[[], object]) -> None:
    """Offer a button named `verb` beside Cancel, which is the default."""
    box = _message_box(parent, QMessageBox.Icon.Question, verb, question)
    accept = box.addButton(menu_text(verb), QMessageBox.ButtonRole.AcceptRole)
    accept.clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


def ask_text(
    parent: QWidget, title: str, prompt: str, then: Callable[[str], object], text: str = ""
) -> QInputDialog:
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText(plain_tooltip(prompt))
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(then)
    dialog.open()
    return dialog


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


def _message_box(
    parent: QWidget | None, icon: QMessageBox.Icon, title: str, text: str
) -> QMessageBox:
    box = QMessageBox(icon, title, "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    return box
