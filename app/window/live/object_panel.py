"""The right-hand panel: one object as the networks see it, its scores and where it is."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPalette, QPixmap
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QSlider, QWidget

from app.window.kit.layouts import column
from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import ElidedLabel, chance, embolden, plain_label, to_qimage
from app.window.live.bars import ConfidenceBars
from app.window.live.top_down_map import TopDownMap
from core.frame import Picture
from core.pipeline.result import Coordinates, Naming, Track

if TYPE_CHECKING:
    from core.models.inputs import Inputs

CROP_SIDE = 92
STRICTNESS_STEPS = 100
AXES = {
    "camera": "From the camera, in metres: x right, y down, z forward",
    "world": "In your own coordinates, in metres",
}


class Crop(QWidget):
    """What one stream is given, and how much say it has."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self.shown: Picture | None = None
        self._picture = QLabel(scaledContents=True)
        self._picture.setFixedSize(CROP_SIDE, CROP_SIDE)
        self._picture.setBackgroundRole(QPalette.ColorRole.Base)
        self._picture.setAutoFillBackground(True)
        self.caption = plain_label(title, muted=True)
        self.setToolTip(f"What the {title.lower()} network sees, and how far it is trusted")
        layout = column(self, spacing=2)
        for widget in (self._picture, self.caption):
            layout.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)

    def show_crop(self, picture: Picture | None, trust: float | None = None) -> None:
        self.caption.setText(self._title if trust is None else f"{self._title} trust {trust:.0%}")
        if picture is not self.shown:
            self.shown = picture
            image = QImage() if picture is None else to_qimage(picture[..., :3])
            self._picture.setPixmap(QPixmap(image))


class ObjectPanel(QWidget):
    def __init__(self, corrections: QWidget) -> None:
        super().__init__()
        self.title, self.subtitle = ElidedLabel(), ElidedLabel()
        embolden(self.title, 1.5)
        self.subtitle.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.crops = (Crop("Colour"), Crop("Depth"))
        self.bars = ConfidenceBars()
        self.position, self.extent = ElidedLabel(), ElidedLabel()
        self.map = TopDownMap(self)
        self.strictness = QSlider(Qt.Orientation.Horizontal)
        self.strictness.setMaximum(STRICTNESS_STEPS)
        self.strictness.setAccessibleName("Strictness")
        self.strictness.setToolTip(
            "<p>How closely an object must match what you taught to be named. Move it right if "
            "strangers get names, and left if your own objects come up as unknown.</p>"
        )

        crops = QHBoxLayout()
        for crop in self.crops:
            crops.addWidget(crop, stretch=1)
        facts = QFormLayout()
        facts.setVerticalSpacing(4)
        facts.setHorizontalSpacing(SPACING)
        facts.addRow(plain_label("Strictness", muted=True), self.strictness)
        facts.addRow(plain_label("Position", muted=True), self.position)
        facts.addRow(plain_label("Size", muted=True), self.extent)
        details = SPACING, crops, SPACING, self.bars, SPACING, facts, SPACING, self.map
        layout = column(
            self,
            self.title,
            self.subtitle,
            SPACING,
            corrections,
            *details,
            tall=self.map,
            spacing=0,
        )
        layout.setContentsMargins(MARGIN, SPACING, MARGIN, SPACING)
        self.show_object(None, None, "camera")

    def show_object(
        self,
        track: Track | None,
        naming: Naming | None,
        coordinates: Coordinates,
        preview: "Inputs | None" = None,
    ) -> None:
        title, subtitle = _verdict(track, naming)
        self.title.setText(title)
        self.subtitle.setText(subtitle)
        self._show_place(None if track is None or track.lost else track, coordinates)
        if naming is None:
            self.bars.clear()
            self.crops[0].show_crop(preview.color if preview else None)
            self.crops[1].show_crop(preview.depth if preview else None)
        else:
            self.bars.show_scores(naming)
            self.crops[0].show_crop(naming.inputs.color, naming.trust[0])
            self.crops[1].show_crop(naming.inputs.depth, naming.trust[1])

    def _show_place(self, track: Track | None, coordinates: Coordinates) -> None:
        if track is None or track.position_m is None or track.size_m is None:
            for label in (self.position, self.extent):
                label.setText("–" if track is None else "not enough depth")
            return
        self.position.setText("{:.2f}, {:.2f}, {:.2f} m".format(*track.position_m))
        self.position.setToolTip(AXES[coordinates])
        self.extent.setText(" × ".join(f"{100 * side:.0f}" for side in track.size_m) + " cm")
        self.extent.setToolTip("Length, width and height")


def _verdict(track: Track | None, naming: Naming | None) -> tuple[str, str]:
    if track is None:
        return "No object", "Click one, or drag a box around one."
    if track.lost:
        return "Lost", "Drag its box back onto it."
    if naming is None:
        return f"Object {track.id}", "Not named yet."
    if naming.label is None or naming.confidence is None:
        return "Unknown", "None of the taught classes fits well."
    return naming.label, f"{chance(naming.confidence)} sure"
