"""Asking for a folder's calibration and for a camera's settings. Both return at once."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from app.window.theme import MARGIN, SPACING
from app.window.widgets import ElidedLabel, embolden, plain_label
from core.cameras.camera import Calibration, CameraSettings, NeedsCalibration
from core.cameras.sidecars import CAMERA_FILE, write_camera_file
from core.errors import UserError
from core.frame import Intrinsics

WIDTH = 460
RESOLUTIONS = ((424, 240), (640, 480), (848, 480), (1280, 720), (1920, 1080))
RATES = (6, 15, 30, 60)
USUAL_EXPOSURE_MS = 15.0

_FIELDS = (
    ("Depth &units per metre", "1000 for millimetres, 1 for metres"),
    ("Focal length f&x", "pixels"),
    ("Focal length f&y", "pixels"),
    ("&Principal point cx", "pixels from the left"),
    ("P&rincipal point cy", "pixels from the top"),
)


def ask_calibration(
    parent: QWidget, folder: Path, need: NeedsCalibration, then: Callable[[Calibration], object]
) -> "CalibrationDialog":
    dialog = CalibrationDialog(folder, need, parent)
    dialog.accepted.connect(lambda: then(dialog.calibration()))
    dialog.open()
    return dialog


def ask_camera_settings(
    parent: QWidget, settings: CameraSettings, then: Callable[[CameraSettings], object]
) -> "CameraSettingsDialog":
    dialog = CameraSettingsDialog(settings, parent)
    dialog.accepted.connect(lambda: then(dialog.settings()))
    dialog.open()
    return dialog


class _FormDialog(QDialog):
    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFixedWidth(WIDTH)
        self.form = QFormLayout()
        self.form.setSpacing(SPACING)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        layout.setSpacing(MARGIN)
        layout.addLayout(self.form)
        layout.addWidget(self.buttons)

    def fit(self) -> None:
        """Qt does not make room for wrapped text by itself."""
        self.form.invalidate()
        self.setFixedHeight(self.heightForWidth(WIDTH))

    def open(self) -> None:
        self.fit()
        super().open()


class CalibrationDialog(_FormDialog):
    """What is not known is left empty: a plausible default would be a guess."""

    def __init__(self, folder: Path, need: NeedsCalibration, parent: QWidget) -> None:
        super().__init__("Describe the camera", parent)
        self._folder = folder
        name = ElidedLabel(folder.resolve().name)
        embolden(name)
        self.form.addRow(name)
        self.form.addRow(plain_label(_reason(need), wrap=True))
        known = need.known
        lens = dataclasses.astuple(known.intrinsics) if known.intrinsics else [None] * 4
        self.fields: list[QLineEdit] = []
        for (label, hint), value in zip(_FIELDS, [known.depth_scale, *lens], strict=True):
            field = QLineEdit("" if value is None else f"{value:.10g}", placeholderText=hint)
            self.form.addRow(label, field)
            self.fields.append(field)
        self.remember = QCheckBox(f"&Save these in the folder, as {CAMERA_FILE}")
        self.problem = plain_label(wrap=True)
        embolden(self.problem)
        self.form.addRow(self.remember)
        self.form.addRow(self.problem)
        self.problem.hide()

    def calibration(self) -> Calibration:
        scale, *lens = map(self._number, self.fields)
        return Calibration(scale, Intrinsics(*lens))

    def accept(self) -> None:
        try:
            given = self.calibration()
            if self.remember.isChecked() and given.intrinsics and given.depth_scale:
                write_camera_file(self._folder, given.intrinsics, given.depth_scale, trusted=False)
        except (UserError, OSError) as error:
            self.problem.setText(str(error))
            self.problem.show()
            self.fit()
        else:
            super().accept()

    def _number(self, field: QLineEdit) -> float:
        try:
            return float(field.text())
        except ValueError:
            field.setFocus()
            label = _FIELDS[self.fields.index(field)][0].replace("&", "")
            raise UserError(f"{label} needs a number. Write decimals with a point.") from None


def _reason(need: NeedsCalibration) -> str:
    if need.known.depth_scale and need.known.intrinsics:
        return str(need)
    return (
        "These files do not say how their depth is measured or what lens took them, and sizes "
        "and positions depend on both. The program that saved them can tell you."
    )


class CameraSettingsDialog(_FormDialog):
    def __init__(self, settings: CameraSettings, parent: QWidget) -> None:
        super().__init__("Camera settings", parent)
        size = (settings.width, settings.height)
        self._sizes = sorted({*RESOLUTIONS, size})
        self._rates = sorted({*RATES, settings.rate})
        self.resolution, self.rate = QComboBox(), QComboBox()
        self.resolution.addItems([f"{width} × {height}" for width, height in self._sizes])
        self.resolution.setCurrentIndex(self._sizes.index(size))
        self.rate.addItems([f"{rate} fps" for rate in self._rates])
        self.rate.setCurrentIndex(self._rates.index(settings.rate))
        self.emitter = QCheckBox("&Infrared projector on")
        self.emitter.setChecked(settings.emitter)
        self.emitter.setToolTip("Without it, plain surfaces give little depth")
        self.automatic = QCheckBox("&Automatic exposure")
        self.exposure = QDoubleSpinBox(suffix=" ms", decimals=1, minimum=0.1, maximum=1000)
        self.exposure.setValue(settings.exposure_ms or USUAL_EXPOSURE_MS)
        self.automatic.toggled.connect(self.exposure.setDisabled)
        self.automatic.setChecked(settings.exposure_ms is None)

        self.form.addRow("&Resolution", self.resolution)
        self.form.addRow("&Frame rate", self.rate)
        self.form.addRow("", self.emitter)
        self.form.addRow("", self.automatic)
        self.form.addRow("&Exposure", self.exposure)
        note = (
            "A RealSense takes the nearest mode that its link offers. A Kinect v2 follows the "
            "resolution only, and a Kinect v1 has one mode."
        )
        self.form.addRow(plain_label(note, wrap=True, muted=True))

    def settings(self) -> CameraSettings:
        width, height = self._sizes[self.resolution.currentIndex()]
        return CameraSettings(
            width=width,
            height=height,
            rate=self._rates[self.rate.currentIndex()],
            emitter=self.emitter.isChecked(),
            exposure_ms=None if self.automatic.isChecked() else self.exposure.value(),
        )
