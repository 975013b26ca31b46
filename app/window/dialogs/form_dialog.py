"""A small form above OK and Cancel, which deletes itself when closed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from app.window.kit.layouts import column
from app.window.kit.theme import MARGIN, SPACING

WIDTH = 460


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


class FormDialog(QDialog):
    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFixedWidth(WIDTH)
        self.form = QFormLayout()
        self.form.setSpacing(SPACING)
        self.buttons = ok_and_cancel(self)
        column(self, self.form, self.buttons, margin=MARGIN, spacing=MARGIN)

    def fit(self) -> None:
        """Qt does not make room for wrapped text by itself."""
        self.form.invalidate()
        self.setFixedHeight(self.heightForWidth(WIDTH))

    def open(self) -> None:
        self.fit()
        super().open()
