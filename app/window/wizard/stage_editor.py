"""A recipe's stages and starting weights, open to editing."""

from functools import partial
from pathlib import Path
from typing import Any, get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QTabWidget,
    QWidget,
)

from app.window.kit.actions import push_button
from app.window.kit.file_dialogs import ask_file
from app.window.kit.layouts import column, row
from app.window.kit.widgets import plain_label, plain_tooltip
from training.recipes.files import parse_value
from training.recipes.recipe import PRETRAINED, RANDOM, Recipe, Stage

COLUMNS = 3
FIELD_TITLES = {
    "iterations": "Updates",
    "epochs": "Passes",
    "iterations_per_core": "Updates per core",
    "layers": "Layers",
    "batch_size": "Batch size",
    "accumulate": "Batch parts",
    "learning_rate": "Learning rate",
    "schedule": "Schedule",
    "optimizer": "Optimiser",
    "weight_decay": "Weight decay",
    "warm_up": "Warm-up",
    "patience": "Patience",
}
CHOICE_FIELDS = ("schedule", "optimizer")


class StageEditor(QTabWidget):
    """It checks nothing itself: the recipe does that, exactly as it does for a file."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, dict[str, QLineEdit | QComboBox]] = {}  # by stage, then by key
        self.weights: dict[str, WeightsChoice] = {}

    def show_recipe(self, recipe: Recipe) -> None:
        while page := self.widget(0):
            self.removeTab(0)
            page.deleteLater()
        self.fields = {}
        for name, stage in recipe.stages.items():
            self.addTab(self._stage_tab(name, stage), f"Stage: {name}")
        self.addTab(self._weights_tab(recipe), "Starting weights")

    def changes(self) -> dict[str, Any]:
        """Nested as in a recipe file."""
        stages = {
            name: {key: _value(field) for key, field in fields.items()}
            for name, fields in self.fields.items()
        }
        weights = {stream: choice.source for stream, choice in self.weights.items()}
        return {"stages": stages, "weights": weights}

    def _stage_tab(self, name: str, stage: Stage) -> QWidget:
        tab = QWidget()
        grid = QGridLayout(tab)
        self.fields[name] = {key: self._field(key, getattr(stage, key)) for key in FIELD_TITLES}
        for place, (key, field) in enumerate(self.fields[name].items()):
            label = plain_label(FIELD_TITLES[key])
            label.setBuddy(field)
            for widget in (label, field):
                widget.setToolTip(plain_tooltip(f"{key}: {Stage.model_fields[key].description}"))
            y, x = divmod(place, COLUMNS)
            grid.addWidget(label, y, 2 * x)
            grid.addWidget(field, y, 2 * x + 1)
            grid.setColumnStretch(2 * x + 1, 1)
        return tab

    def _field(self, key: str, value: object) -> QLineEdit | QComboBox:
        if key in CHOICE_FIELDS:
            choice = QComboBox()
            choice.addItems(get_args(Stage.model_fields[key].annotation))
            choice.setCurrentText(str(value))
            choice.currentTextChanged.connect(self.edited)
            return choice
        line = QLineEdit("" if value is None else str(value), maxLength=30)
        if Stage.model_fields[key].default is None:
            line.setPlaceholderText("no limit")
        line.textChanged.connect(self.edited)
        return line

    def _weights_tab(self, recipe: Recipe) -> QWidget:
        tab = QWidget()
        form = QFormLayout(tab)
        for stream, title, spec in (
            ("color", "Colour", recipe.architecture.color),
            ("depth", "Depth", recipe.architecture.depth),
        ):
            self.weights[stream] = WeightsChoice(getattr(recipe.weights, stream))
            self.weights[stream].edited.connect(self.edited)
            form.addRow(plain_label(f"{title} ({spec.backbone})"), self.weights[stream])
        return tab


class WeightsChoice(QWidget):
    edited = Signal()

    def __init__(self, source: str) -> None:
        super().__init__()
        self._sources = QComboBox(minimumContentsLength=30)
        self._sources.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._sources.addItem("Pretrained (downloaded once)", PRETRAINED)
        self._sources.addItem("Random (learns from nothing)", RANDOM)
        self.choose(source)
        self._sources.currentIndexChanged.connect(self.edited)
        ask = partial(ask_file, self, "Weights", "All files (*)", self.choose)
        column(self, row(self._sources, push_button("File…", ask), wide=self._sources))

    @property
    def source(self) -> str:
        return self._sources.currentData()

    def choose(self, source: str | Path) -> None:
        if self._sources.findData(str(source)) < 0:
            self._sources.addItem(str(source), str(source))
        self._sources.setCurrentIndex(self._sources.findData(str(source)))


def _value(field: QLineEdit | QComboBox) -> object:
    text = field.currentText() if isinstance(field, QComboBox) else field.text().strip()
    return parse_value(text) if text else None
