"""The bottom line: camera state, frame rate, latency, engine and jobs."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QStatusBar

from app.window.kit.theme import MARGIN, SPACING, colors
from app.window.kit.widgets import ElidedLabel, plain_label, plain_tooltip
from app.window.live.jobs_indicator import JobsIndicator
from app.window.state.workbench import Workbench
from core.cameras.camera import CameraState
from core.system.wording import shortened

REFRESH_MS = 500
TONES = {
    CameraState.STREAMING: "good",
    CameraState.STALLED: "warning",
    CameraState.RECONNECTING: "warning",
    CameraState.FAILED: "danger",
}


class StatusBar(QStatusBar):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(sizeGripEnabled=False)
        self._bench = bench
        self._dot = plain_label("●")
        self.camera, self.speed, self.engine = plain_label(), plain_label(), ElidedLabel()
        self.speed.setToolTip(
            "<p>Frames shown each second, and how long a frame takes from the camera to the "
            "screen and to its objects' names.</p>"
        )
        self.jobs = JobsIndicator(bench.projects.project, self)
        self._dot.setContentsMargins(SPACING, 0, 0, 0)
        self.addPermanentWidget(self._dot)
        for label in (self.camera, self.speed, self.engine):
            label.setContentsMargins(0, 0, MARGIN, 0)
            self.addPermanentWidget(label, stretch=int(label is self.engine))
        for label in (self.speed, self.engine):
            label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.outputs = plain_label()
        self.addPermanentWidget(self.outputs)
        self.addPermanentWidget(self.jobs)

        bench.projects.switched.connect(lambda: self.jobs.set_project(bench.projects.project))
        bench.camera.status_changed.connect(self._refresh)
        bench.outputs.changed.connect(self._refresh)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self._refresh()

    def _refresh(self) -> None:
        self._show_camera()
        self.speed.setText(self._speed())
        # It never narrows, so that what follows it stays still as the digits change.
        self.speed.setMinimumWidth(max(self.speed.minimumWidth(), self.speed.sizeHint().width()))
        outlets = self._bench.outputs.outlets.values()
        self.outputs.setText(" · ".join(shortened(outlet.title, 45) for outlet in outlets))
        engine = self._bench.models.engine
        self.engine.setText(" · ".join(filter(None, (engine.name, engine.note))) if engine else "")

    def _show_camera(self) -> None:
        source, status = self._bench.camera.source, self._bench.camera.status
        if source is None or status is None:
            self.camera.setText("No camera")
        else:
            self.camera.setText(f"{shortened(source.title)}: {status.state.value}")
            self.camera.setToolTip(plain_tooltip(status.message))
        tone = TONES.get(status.state, "muted") if status else "muted"
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(getattr(colors(), tone)))
        self._dot.setPalette(palette)

    def _speed(self) -> str:
        live = self._bench.live
        rate, to_screen = live.screen_meter.rate(), live.screen_meter.latency_ms()
        if rate is None or self._bench.camera.state is not CameraState.STREAMING:
            return ""
        to_names = live.pipeline.naming_meter.latency_ms()
        naming = "" if to_names is None else f" · {to_names:.0f} ms to names"
        return f"{rate:.0f} fps · {to_screen:.0f} ms to screen{naming}"
