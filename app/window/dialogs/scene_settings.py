"""Choosing where objects are found, and in whose coordinates they are reported."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QSpinBox,
    QWidget,
)

from app.window.dialogs.form_dialog import ok_and_cancel
from app.window.dialogs.region_picker import RegionPicker
from app.window.kit.actions import push_button
from app.window.kit.file_dialogs import ask_file, ask_new_file
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task
from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import heading, plain_label, show_problem, to_qimage
from core.frame import Frame
from core.locating.board import board_transform, save_board
from core.locating.transform import Matrix, read_transform
from core.project.outputs import check_output
from core.project.scene_settings import FARTHEST_M, RegionOfInterest, SceneSettings

NARROWEST_RANGE_M = 0.05
PICTURE_INTERVAL_MS = 200
SIDES = {"left": "&Left", "right": "&Right", "top": "&Top", "bottom": "&Bottom"}


class SceneSettingsDialog(QDialog):
    """Every edit is announced at once, for a live preview. Cancel announces the first again."""

    changed = Signal(SceneSettings)

    def __init__(
        self,
        settings: SceneSettings,
        latest_frame: Callable[[], Frame | None],
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Finding and coordinates")
        self._original = self._settings = settings
        self._latest_frame = latest_frame

        self.finding = QCheckBox("&Find objects without a box being drawn")
        self.finding.clicked.connect(lambda on: self._set(find=on))
        self.closely = QCheckBox("Look closel&y, with the segmenter")
        self.closely.setToolTip("Without it, depth alone finds objects: quicker, but far fewer")
        self.closely.clicked.connect(lambda on: self._set(look_closely=on))
        self._limits = self._build_limits()
        self.origin = plain_label(wrap=True)
        finding = heading("Finding"), self.finding, self.closely, self._limits
        coordinates = heading("Coordinates"), self.origin, self._build_coordinates()
        items = *finding, SPACING, *coordinates, SPACING, ok_and_cancel(self)
        column(self, *items, tall=self._limits, margin=MARGIN)

        timer = QTimer(self, interval=PICTURE_INTERVAL_MS)
        timer.timeout.connect(self._show_picture)
        self.finished.connect(timer.stop)
        timer.start()
        self._show_picture()
        self._show_settings()

    def settings(self) -> SceneSettings:
        return self._settings

    def reject(self) -> None:
        self._settings = self._original
        self.changed.emit(self._original)
        super().reject()

    def load_transform(self, path: Path) -> None:
        run_task(self, lambda _: read_transform(path), self._set_transform)

    def _build_limits(self) -> QWidget:
        form = QFormLayout()
        form.setSpacing(SPACING)
        self.near, self.far = (QDoubleSpinBox(suffix=" m", singleStep=0.05) for _ in range(2))
        self.near.valueChanged.connect(lambda value: self._set(near_m=value))
        self.far.valueChanged.connect(lambda value: self._set(far_m=value))
        form.addRow("&Nearest", self.near)
        form.addRow("F&arthest", self.far)
        self.sides = {side: QSpinBox(suffix=" %") for side in SIDES}
        for side, box in self.sides.items():
            box.setToolTip(f"The region's {side} edge, measured from the picture's top left")
            box.valueChanged.connect(self._read_sides)
            form.addRow(SIDES[side], box)
        for field in (self.near, self.far, *self.sides.values()):
            field.setKeyboardTracking(False)
        tip, reset = "Find objects anywhere", partial(self._set, region=RegionOfInterest())
        self.whole = push_button("&Whole picture", reset, "fit-to-screen-outline", tip)
        form.addRow(self.whole)
        self.picker = RegionPicker()
        self.picker.dragged.connect(lambda region: self._set(region=region))

        limits = QWidget()
        column(limits, row(self.picker, form, wide=self.picker, spacing=MARGIN))
        return limits

    def _build_coordinates(self) -> QGridLayout:
        grid = QGridLayout()
        tip = "A ChArUco board, as a picture"
        save = push_button("&Save board to print…", self._choose_board_file, "printer-outline", tip)
        tip = "Use the board now in view"
        self.from_board = push_button("Set from boar&d", self._find_board, "checkerboard", tip)
        tip = "From camera to world, in metres"
        load = push_button("Load &4×4 transform…", self._choose_transform_file, "matrix", tip)
        tip, forget = "Forget the transform", partial(self._set_transform, None)
        self.from_camera = push_button("Use the &camera's", forget, "camera-outline", tip)
        for place, button in enumerate((save, self.from_board, load, self.from_camera)):
            grid.addWidget(button, *divmod(place, 2))
        return grid

    def _set(self, **changes: object) -> None:
        self._settings = SceneSettings.model_validate(dict(self._settings) | changes)
        self._show_settings()
        self.changed.emit(self._settings)

    def _set_transform(self, transform: Matrix | None) -> None:
        if self.isVisible():
            self._set(transform=transform)

    def _read_sides(self) -> None:
        sides = {side: box.value() / 100 for side, box in self.sides.items()}
        self._set(region=RegionOfInterest(**sides))

    def _show_settings(self) -> None:
        """Each field's limits follow its partner's value, so that no edit can be invalid."""
        settings, region = self._settings, self._settings.region
        self.finding.setChecked(settings.find)
        self.closely.setChecked(settings.look_closely)
        self._limits.setEnabled(settings.find)
        _show(self.near, settings.near_m, 0, max(settings.far_m - NARROWEST_RANGE_M, 0))
        _show(
            self.far,
            settings.far_m,
            min(settings.near_m + NARROWEST_RANGE_M, FARTHEST_M),
            FARTHEST_M,
        )
        for first, second in (("left", "right"), ("top", "bottom")):
            low = min(round(100 * getattr(region, first)), 99)
            high = max(round(100 * getattr(region, second)), low + 1)
            _show(self.sides[first], low, 0, high - 1)
            _show(self.sides[second], high, low + 1, 100)
        self.picker.show_region(region)
        self.whole.setEnabled(region != RegionOfInterest())
        self.from_camera.setEnabled(settings.transform is not None)
        self.origin.setText(_describe(settings.transform))

    def _show_picture(self) -> None:
        if frame := self._latest_frame():
            self.picker.show_picture(to_qimage(frame.rgb))

    def _find_board(self) -> None:
        if frame := self._latest_frame():
            run_task(self, lambda _: board_transform(frame), self._set_transform)
        else:
            show_problem(self, "There is no picture. Start a camera, and show it the board.")

    def _choose_transform_file(self) -> None:
        kinds = "Text (*.txt *.csv *.json);;All (*)"
        ask_file(self, "Load a 4×4 transform", kinds, self.load_transform)

    def _choose_board_file(self) -> None:
        def save(path: Path) -> None:
            run_task(self, lambda _: _save_board(path))

        ask_new_file(self, "Save the board", "PNG picture (*.png)", "board.png", save)


def _show(box: QSpinBox | QDoubleSpinBox, value: float, least: float, most: float) -> None:
    with QSignalBlocker(box):
        box.setProperty("minimum", least)
        box.setProperty("maximum", most)
        box.setProperty("value", value)


def _describe(transform: Matrix | None) -> str:
    if transform is None:
        return "Positions are the camera's: x right, y down, z forward."
    x, y, z = (row[3] for row in transform[:3])
    return (
        f"Positions are your own, with the camera at x {x:.3f}, y {y:.3f}, z {z:.3f} m. "
        "Set them again if the camera moves."
    )


def _save_board(path: Path) -> None:
    check_output(path)
    save_board(path)
