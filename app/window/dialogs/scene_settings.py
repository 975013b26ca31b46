"""Choosing where objects are found, and in whose coordinates they are reported."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from app.window.dialogs.region_picker import RegionPicker
from app.window.kit.progress import run_task
from app.window.kit.theme import MARGIN, SPACING, icon
from app.window.kit.widgets import heading, plain_label, show_problem, to_qimage
from core.frame import Frame
from core.project.outputs import check_output
from core.scene.board import board_transform, save_board
from core.scene.settings import FARTHEST_M, RegionOfInterest, SceneSettings
from core.scene.transform import Matrix, read_transform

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
        self._limits = self._build_limits()
        self.origin = plain_label(wrap=True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        layout.setSpacing(SPACING)
        layout.addWidget(heading("Finding"))
        layout.addWidget(self.finding)
        layout.addWidget(self._limits, stretch=1)
        layout.addSpacing(SPACING)
        layout.addWidget(heading("Coordinates"))
        layout.addWidget(self.origin)
        layout.addLayout(self._build_coordinates())
        layout.addSpacing(SPACING)
        layout.addWidget(buttons)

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
        self.whole = _button("&Whole picture", "fit-to-screen-outline", "Find objects anywhere")
        self.whole.clicked.connect(lambda: self._set(region=RegionOfInterest()))
        form.addRow(self.whole)
        self.picker = RegionPicker()
        self.picker.dragged.connect(lambda region: self._set(region=region))

        limits = QWidget()
        row = QHBoxLayout(limits)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(MARGIN)
        row.addWidget(self.picker, stretch=1)
        row.addLayout(form)
        return limits

    def _build_coordinates(self) -> QGridLayout:
        grid = QGridLayout()
        save = _button("&Save board to print…", "printer-outline", "A ChArUco board, as a picture")
        save.clicked.connect(self._choose_board_file)
        self.from_board = _button("Set from boar&d", "checkerboard", "Use the board now in view")
        self.from_board.clicked.connect(self._look_for_board)
        load = _button("Load &4×4 transform…", "matrix", "From camera to world, in metres")
        load.clicked.connect(self._choose_transform_file)
        self.from_camera = _button("Use the &camera's", "camera-outline", "Forget the transform")
        self.from_camera.clicked.connect(lambda: self._set_transform(None))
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

    def _look_for_board(self) -> None:
        if frame := self._latest_frame():
            run_task(self, lambda _: board_transform(frame), self._set_transform)
        else:
            show_problem(self, "There is no picture. Start a camera, and show it the board.")

    def _choose_transform_file(self) -> None:
        dialog = self._file_dialog("Load a 4×4 transform", "Text (*.txt *.csv *.json);;All (*)")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda name: self.load_transform(Path(name)))
        dialog.open()

    def _choose_board_file(self) -> None:
        dialog = self._file_dialog("Save the board", "PNG picture (*.png)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("png")
        dialog.selectFile("board.png")
        dialog.fileSelected.connect(lambda name: run_task(self, lambda _: _save_board(Path(name))))
        dialog.open()

    def _file_dialog(self, title: str, kinds: str) -> QFileDialog:
        dialog = QFileDialog(self, title, filter=kinds)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return dialog


def _button(text: str, icon_name: str, tip: str) -> QPushButton:
    button = QPushButton(icon(icon_name), text, autoDefault=False)
    button.setToolTip(tip)
    return button


def _show(box: QSpinBox | QDoubleSpinBox, value: float, least: float, most: float) -> None:
    box.blockSignals(True)
    box.setProperty("minimum", least)
    box.setProperty("maximum", most)
    box.setProperty("value", value)
    box.blockSignals(False)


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
