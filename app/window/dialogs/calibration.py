"""Saying which calibration a folder is read with, and asking for another."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QWidget

from app.window.dialogs.form_dialog import FormDialog
from app.window.kit.layouts import column, row
from app.window.kit.tasks import Work
from app.window.kit.widgets import ElidedLabel, embolden, heading, plain_label
from core.cameras.camera import Calibration, NeedsCalibration
from core.cameras.folders.sidecars import amend_camera_file, own_file
from core.frame import Intrinsics
from core.system.errors import UserError
from core.system.progress import Progress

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


def asking_for_calibration(
    parent: QWidget,
    folder: Path,
    given: Calibration | None,
    read: Work,
    then: Callable[[Any], object],
    again: Callable[[Calibration], object],
) -> tuple[Work, Callable[[Any], object]]:
    """A task's `read` and `then`, such that where a calibration is needed it goes to `again`."""

    def attempt(progress: Progress) -> object:
        try:
            return read(progress)
        except NeedsCalibration as need:
            return need

    def take(result: object) -> None:
        if isinstance(result, NeedsCalibration):
            ask_calibration(parent, folder, result, again, given)
        else:
            then(result)

    return attempt, take


class CalibrationDialog(FormDialog):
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
        next((field for field in self.fields if not field.text()), self.fields[0]).setFocus()
        self._offered = [field.text() for field in self.fields]
        self.switches = {name: QCheckBox(text) for name, text in _SWITCHES.items()}
        for part, switch in self.switches.items():
            switch.setChecked(bool(getattr(known, part)))
            self.form.addRow(switch)
        self.remember = QCheckBox(f"&Save these in the folder, as {own_file(folder).name}")
        self.problem = heading("", wrap=True)
        self.form.addRow(self.remember)
        self.form.setRowVisible(self.remember, folder.is_dir())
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
        f"{cause}\n\nSizes and positions depend on it. "
        "The program that saved the files can tell you."
    )


class CalibrationLine(QWidget):
    """Hidden while there is nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self.note = plain_label(wrap=True, muted=True)
        self.change = QPushButton("Change…", autoDefault=False)
        self.change.setAccessibleName("Change the calibration")
        column(self, row(self.note, self.change, wide=self.note))
        self.hide()

    def show_note(self, note: str) -> None:
        self.note.setText(note)
        self.setVisible(bool(note))
