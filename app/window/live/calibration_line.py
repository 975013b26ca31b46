"""The line that says which calibration is in use and where it came from."""

from dataclasses import replace

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from app.window.dialogs.calibration import ask_calibration
from app.window.kit.widgets import plain_label
from app.window.state.workbench import Workbench


class CalibrationLine(QWidget):
    """Hidden while there is nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self.note = plain_label(wrap=True, muted=True)
        self.change = QPushButton("Change…", autoDefault=False)
        self.change.setAccessibleName("Change the calibration")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.note, stretch=1)
        layout.addWidget(self.change)
        self.hide()

    def show_note(self, note: str) -> None:
        self.note.setText(note)
        self.setVisible(bool(note))


class FolderCalibrationLine(CalibrationLine):
    """Of the folder that is being replayed."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        bench.camera.status_changed.connect(self._refresh)
        self.change.clicked.connect(self._ask)

    def _refresh(self) -> None:
        camera = self._bench.camera
        self.show_note(camera.calibrated.note if camera.calibrated else "")
        # A session's calibration is the project's, which its camera.json only mirrors.
        self.change.setVisible(camera.source is not None and not camera.source.session)

    def _ask(self) -> None:
        source, calibrated = self._bench.camera.source, self._bench.camera.calibrated
        if source and calibrated:
            ask_calibration(
                self.window(),
                source.folder,
                calibrated.as_question(),
                lambda given: self._bench.start_camera(replace(source, calibration=given)),
                source.calibration,
            )
