"""The calibration of the folder that is being replayed, and where it came from."""

from dataclasses import replace

from app.window.dialogs.calibration import CalibrationLine, ask_calibration
from app.window.state.workbench import Workbench
from core.cameras.camera import NeedsCalibration


class FolderCalibrationLine(CalibrationLine):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        bench.camera.status_changed.connect(self._refresh)
        bench.camera.status_changed.connect(self.ask_if_unknown)
        self.change.clicked.connect(self._change)

    def _refresh(self) -> None:
        camera = self._bench.camera
        self.show_note(camera.calibrated.note if camera.calibrated else "")
        # A session's calibration is the project's, which its camera.json only mirrors.
        self.change.setVisible(camera.source is not None and not camera.source.session)

    def ask_if_unknown(self) -> None:
        status = self._bench.camera.status
        if status and isinstance(status.error, NeedsCalibration):
            self._ask(status.error)

    def _change(self) -> None:
        if calibrated := self._bench.camera.calibrated:
            self._ask(calibrated.as_question())

    def _ask(self, question: NeedsCalibration) -> None:
        if source := self._bench.camera.source:
            ask_calibration(
                self.window(),
                source.folder,
                question,
                lambda given: self._bench.start_camera(replace(source, calibration=given)),
                source.calibration,
            )
