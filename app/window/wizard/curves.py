"""Live loss and accuracy curves, with a tab for each stage."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QGridLayout, QTabBar, QWidget

from app.window.kit.theme import STREAM_COLORS, colors
from app.window.kit.widgets import menu_text, plain_label
from core.system.wording import shortened
from training.jobs.curves import Curve

MAX_DRAWN_POINTS = 400
TRAINING_COLOR, HELD_OUT_COLOR = STREAM_COLORS["fused"], STREAM_COLORS["color"]
SAVED_COLOR = STREAM_COLORS["depth"]
CAPTION = (
    "The curves score a stage's working classifier, which starts untrained. The model that is "
    "saved may get new classifiers, so it is scored by itself at the end."
)


class CurvesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._stages: dict[str, dict[str, Curve]] = {}
        self._saved_accuracy: Mapping[str, float] = {}
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.currentChanged.connect(self._draw)
        self._plots = loss, accuracy = _plot(), _plot()
        self._legend = accuracy.addLegend(offset=(-10, -10))
        accuracy.setYRange(0, 100)
        loss.setLimits(yMin=0)
        self.lines = {
            "loss": loss.plot(pen=pg.mkPen(TRAINING_COLOR, width=2)),
            "accuracy": accuracy.plot(pen=pg.mkPen(TRAINING_COLOR, width=2), name="Training"),
            "validation_accuracy": accuracy.plot(
                pen=pg.mkPen(HELD_OUT_COLOR, width=2, style=Qt.PenStyle.DashLine),
                symbol="o",
                symbolSize=6,
                symbolPen=None,
                symbolBrush=HELD_OUT_COLOR,
                name="Held out",
            ),
        }
        self.saved = accuracy.plot(
            pen=None,
            symbol="star",
            symbolSize=16,
            symbolPen=None,
            symbolBrush=SAVED_COLOR,
            name="Saved model, held out",
        )
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.tabs, 0, 0, 1, 2)
        layout.addWidget(loss, 1, 0)
        layout.addWidget(accuracy, 1, 1)
        layout.addWidget(plain_label(CAPTION, wrap=True, muted=True), 2, 0, 1, 2)
        self._apply_theme()

    def show_stages(self, stages: dict[str, dict[str, Curve]]) -> None:
        """Follows the newest stage, unless the user has gone back to an earlier one."""
        self._stages = stages
        following = self.tabs.currentIndex() == self.tabs.count() - 1
        while self.tabs.count() > len(stages):
            self.tabs.removeTab(self.tabs.count() - 1)
        for name in list(stages)[self.tabs.count() :]:
            self.tabs.addTab(menu_text(shortened(name, 40)))
        if following:
            self.tabs.setCurrentIndex(self.tabs.count() - 1)
        self._draw()

    def show_saved(self, accuracy: Mapping[str, float]) -> None:
        """By stage."""
        if accuracy != self._saved_accuracy:
            self._saved_accuracy = accuracy
            self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._apply_theme()
        super().changeEvent(event)

    def _draw(self) -> None:
        stage = dict(enumerate(self._stages)).get(self.tabs.currentIndex(), "")
        curves = self._stages.get(stage, {})
        for name, line in self.lines.items():
            steps, values = _thinned(curves.get(name, {}))
            line.setData(steps, values if name == "loss" else 100 * values)
        saved = [100 * self._saved_accuracy[stage]] if stage in self._saved_accuracy else []
        self.saved.setData([max(curves.get("loss", ()), default=0)] * len(saved), saved)

    def _apply_theme(self) -> None:
        theme = colors()
        titles = ("Loss (lower is better)", "Accuracy, % (higher is better)")
        for plot, title in zip(self._plots, titles, strict=True):
            plot.setBackground(theme.base)
            plot.setTitle(title, color=theme.text)
            for side in ("left", "bottom"):
                plot.getAxis(side).setPen(theme.border)
                plot.getAxis(side).setTextPen(theme.muted)
            plot.setLabel("bottom", "Step", color=theme.muted)
        for _, label in self._legend.items:
            label.setText(label.text, color=theme.text)


def _plot() -> pg.PlotWidget:
    plot = pg.PlotWidget(enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setAntialiasing(True)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.getAxis("bottom").enableAutoSIPrefix(False)
    plot.getPlotItem().setContentsMargins(4, 4, 12, 4)
    return plot


def _thinned(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """Averages over runs of steps, so that drawing a long run costs no more than a short one."""
    steps = np.fromiter(curve, float, len(curve))
    values = np.fromiter(curve.values(), float, len(curve))
    if len(curve) <= MAX_DRAWN_POINTS:
        return steps, values
    starts = np.linspace(0, len(curve), MAX_DRAWN_POINTS, endpoint=False, dtype=int)
    lengths = np.diff(starts, append=len(curve))
    return np.add.reduceat(steps, starts) / lengths, np.add.reduceat(values, starts) / lengths
