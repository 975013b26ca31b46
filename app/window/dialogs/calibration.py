"""Asking for a folder's calibration and for a camera's settings. Both return at once."""

import dataclasses
import os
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

from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import ElidedLabel, embolden, plain_label
from core.cameras.camera import Calibration, CameraSettings, NeedsCalibration
from core.cameras.folders.sidecars import CAMERA_FILE, amend_camera_file
from core.frame import Intrinsics
from core.system.errors import UserError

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
_SWITCHES = {
    "rotated_bits": "The depth is rotated by three &bits, as in SUN RGB-D",
    "trust_alignment": "Use the depth even if it looks un&aligned",
    "trust_depth_scale": "Use these units however &near or far they put the scene",
}


def ask_calibration(
    parent: QWidget,
    folder: Path,
    need: NeedsCalibration,
    then: Callable[[Calibration], object],
    given: Calibration | None = None,
) -> "CalibrationDialog":
    """`then` gets what the user had `given` before, with the changes that they make now."""
    dialog = CalibrationDialog(folder, need, given or Calibration(), parent)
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

    def __init__(
        self, folder: Path, need: NeedsCalibration, given: Calibration, parent: QWidget
    ) -> None:
        super().__init__("Describe the camera", parent)
        self._folder, self._given = folder, given
        self._known = known = need.known
        name = ElidedLabel(folder.resolve().name)
        embolden(name)
        self.form.addRow(name)
        self.form.addRow(plain_label(_reason(folder, need), wrap=True))
        lens = dataclasses.astuple(known.intrinsics) if known.intrinsics else [None] * 4
        self.fields: list[QLineEdit] = []
        for (label, hint), value in zip(_FIELDS, [known.depth_scale, *lens], strict=True):
            field = QLineEdit("" if value is None else f"{value:.10g}", placeholderText=hint)
            self.form.addRow(label, field)
            self.fields.append(field)
        self._offered = [field.text() for field in self.fields]
        self.switches = {name: QCheckBox(text) for name, text in _SWITCHES.items()}
        for part, switch in self.switches.items():
            switch.setChecked(bool(getattr(known, part)))
            self.form.addRow(switch)
        self.remember = QCheckBox(f"&Save these in the folder, as {CAMERA_FILE}")
        self.problem = plain_label(wrap=True)
        embolden(self.problem)
        self.form.addRow(self.remember)
        self.form.addRow(self.problem)
        self.problem.hide()

    def calibration(self) -> Calibration:
        """A value that was left as offered is not imposed on a dataset's other cameras."""
        scale, *lens = map(self._number, self.fields)
        edited = [
            field.text() != old for field, old in zip(self.fields, self._offered, strict=True)
        ]
        switched = {
            part: switch.isChecked()
            for part, switch in self.switches.items()
            if switch.isChecked() or getattr(self._known, part) is not None
        }
        return Calibration(
            scale if edited[0] or switched.get("trust_depth_scale") else None,
            Intrinsics(*lens) if any(edited[1:]) else None,
            **switched,
        ).over(self._given)

    def accept(self) -> None:
        try:
            given = self.calibration()
            if self.remember.isChecked():
                amend_camera_file(self._folder, given)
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


def _reason(folder: Path, need: NeedsCalibration) -> str:
    """The folder is named above it, and a long path cannot be wrapped."""
    cause = need.cause.replace(f"{folder.absolute()}{os.sep}", "")
    cause = cause.replace(str(folder.absolute()), "this folder")
    if need.known.depth_scale and need.known.intrinsics:
        return cause
    return (
        f"{cause}\n\nSizes and positions depend on how depth is measured and on the lens. "
        "The program that saved the files can tell you both."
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
