"""Choosing whether a class means one object, or things of its kind."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QRadioButton, QWidget

from app.window.kit.layouts import Item, column
from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import heading, plain_label
from core.project.contents import ClassInfo
from core.samples import Scope
from core.system.wording import shortened

CHOICES: dict[Scope, tuple[str, str]] = {
    "auto": ("&Automatic", "One object means that object. Several different ones mean their kind."),
    "object": ("This very &object", "The red pen, and not the blue one."),
    "kind": ("Things of this &kind", "Any mug, whatever its colour."),
}


class ScopeDialog(QDialog):
    def __init__(self, info: ClassInfo, then: Callable[[Scope], object], parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("What the class means")
        self._choices: dict[Scope, QRadioButton] = {}
        items: list[Item] = [heading(f"What should “{shortened(info.name)}” mean?")]
        for scope, (title, example) in CHOICES.items():
            self._choices[scope] = choice = QRadioButton(title)
            choice.setChecked(scope == info.scope)
            items += [SPACING, choice, plain_label(example, muted=True)]
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column(self, *items, MARGIN, buttons, margin=MARGIN, spacing=2)
        self.accepted.connect(lambda: then(self._chosen()))

    def _chosen(self) -> Scope:
        return next(scope for scope, choice in self._choices.items() if choice.isChecked())
