"""Choosing which of a model's classes a dataset's labels stand for."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QScrollArea,
    QWidget,
)

from app.window.kit.layouts import column
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import plain_label, size_within_screen
from core.system.wording import shortened

EXPLANATION = (
    "The model has no class of these names. Say which class each stands for, or leave it "
    "untaught: its objects should then come up as unknown."
)


class LabelMappingDialog(QDialog):
    def __init__(
        self,
        labels: Sequence[str],
        classes: Sequence[str],
        chosen: Mapping[str, str],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Map labels to classes")
        self.choices: dict[str, QComboBox] = {}
        rows = QWidget()
        form = QFormLayout(rows)
        for label in labels:
            self.choices[label] = choice = QComboBox()
            choice.setAccessibleName(label)
            choice.addItem("Untaught")
            for name in classes:
                choice.addItem(shortened(name, 40), name)
            choice.setCurrentIndex(max(choice.findData(chosen.get(label)), 0))
            form.addRow(plain_label(shortened(label, 40)), choice)
        scrolling = QScrollArea(widgetResizable=True)
        scrolling.setWidget(rows)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        text = plain_label(EXPLANATION, wrap=True)
        column(self, text, scrolling, buttons, tall=scrolling, margin=MARGIN)
        size_within_screen(self, 460, min(180 + 34 * len(labels), 520))

    def mapping(self) -> dict[str, str]:
        return {label: name for label, each in self.choices.items() if (name := each.currentData())}
