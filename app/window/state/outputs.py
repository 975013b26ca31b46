"""What the window sends to other programs: the same as `recognize` would."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.kit.relay import Relay
from app.window.state.camera import SourceState
from app.window.state.models import ModelState
from app.window.state.workers.outlet import STANDARD_OUTPUT, Destination, JsonFile, Outlet
from app.window.state.workers.pipeline import LivePipeline, Tracked
from core.cameras.camera import CameraState
from core.cameras.capture.connection import STALL_S
from core.pipeline.result import Result
from core.system.errors import UserError

Kind = Literal["lines", "ros2"]

_SILENT = (CameraState.STALLED, CameraState.RECONNECTING, CameraState.FAILED)


class OutputState(QObject):
    changed = Signal()
    problem = Signal(str)

    def __init__(
        self, pipeline: LivePipeline, camera: SourceState, models: ModelState, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.outlets: Mapping[Kind, Outlet] = {}  # replaced, never changed: other threads read it
        self._camera, self._models = camera, models
        self._last: tuple[int, Result] | None = None  # with the number of its frame
        self._relay = Relay(self)
        self._stalls = QTimer(self, interval=round(STALL_S * 1000))
        self._stalls.timeout.connect(self._send_stall)
        camera.status_changed.connect(self._watch_for_stalls)
        pipeline.on_named = self._send

    def write_lines(self, path: Path, with_masks: bool) -> None:
        place = "standard output" if path == STANDARD_OUTPUT else path.name
        self._start("lines", f"Writing to {place}", partial(JsonFile, path, with_masks))

    def publish(self, target: str) -> None:
        self._start("ros2", "Publishing to ROS 2", partial(_publisher, target))

    def stop(self, kind: Kind) -> None:
        if outlet := self.outlets.get(kind):
            self.outlets = {key: each for key, each in self.outlets.items() if key != kind}
            outlet.close()
        self.changed.emit()

    def close(self) -> None:
        self._relay.close()
        self._stalls.stop()
        for kind in self.outlets:
            self.stop(kind)

    def _start(self, kind: Kind, title: str, opened: Callable[[], Destination]) -> None:
        def on_error(outlet: Outlet, error: Exception) -> None:
            self._relay.post(partial(self._fail, kind, outlet, error))

        self.stop(kind)
        self.outlets = {**self.outlets, kind: Outlet(title, opened, on_error)}
        self.changed.emit()

    def _fail(self, kind: Kind, outlet: Outlet, error: Exception) -> None:
        if self.outlets.get(kind) is outlet:
            self.stop(kind)
            if not isinstance(error, UserError | OSError):
                raise error
            self.problem.emit(f"{outlet.title} has stopped. {error}")

    def _send(self, tracked: Tracked, result: Result) -> None:
        """On the naming thread, which comes back to a frame whenever its boxes are edited."""
        number, models = tracked.captured.number, self._models
        is_loading = models.engine is None or (models.model is not None and result.model is None)
        if not self.outlets or is_loading or (self._last and self._last[0] == number):
            return
        found = (each for each in result.view.tracks if not (each.lost or each.id in tracked.drawn))
        result = replace(result, view=replace(result.view, tracks=tuple(found)))
        self._last = number, result
        for outlet in self.outlets.values():
            outlet.put(result)

    def _watch_for_stalls(self) -> None:
        if self._camera.state not in _SILENT:
            self._stalls.stop()
        elif not self._stalls.isActive():
            self._stalls.start()
            self._send_stall()

    def _send_stall(self) -> None:
        if self._last:
            for outlet in self.outlets.values():
                outlet.put(self._last[1].stalled())


def _publisher(target: str) -> Destination:
    from core.pipeline.ros2_publisher import Ros2Publisher  # too slow for the GUI thread

    return Ros2Publisher(target)
