"""Asking for a camera's resolution, rate, projector and exposure."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QWidget

from app.window.dialogs.form_dialog import FormDialog
from app.window.kit.widgets import plain_label
from core.cameras.camera import CameraSettings

RESOLUTIONS = ((424, 240), (640, 480), (848, 480), (1280, 720), (1920, 1080))
RATES = (6, 15, 30, 60)
USUAL_EXPOSURE_MS = 15.0


class CameraSettingsDialog(FormDialog):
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
