"""Which camera is in use, and how it is doing."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.window.kit.relay import Relay
from app.window.state.workers.pipeline import LivePipeline
from core.cameras.camera import Calibration, Camera, CameraSettings, CameraState
from core.cameras.capture.connection import FeedStatus
from core.cameras.capture.feed import CameraFeed
from core.cameras.capture.sources import camera_title, make_camera
from core.cameras.folders.calibrating import Calibrated
from core.system.errors import UserError


@dataclass(frozen=True)
class Source:
    name: str  # as --camera takes it
    calibration: Calibration | None = None
    session: str = ""  # its title, if it is one of the project's sessions

    @property
    def title(self) -> str:
        return self.session or camera_title(self.name)

    @property
    def folder(self) -> Path:
        return Path(self.name).expanduser()


class SourceState(QObject):
    switched = Signal()
    status_changed = Signal()

    def __init__(self, pipeline: LivePipeline, parent: QObject) -> None:
        super().__init__(parent)
        self.source: Source | None = None
        self.status: FeedStatus | None = None
        self.feed: CameraFeed | None = None
        self._camera: Camera | None = None
        self._pipeline = pipeline
        self._relay = Relay(self)

    @property
    def state(self) -> CameraState | None:
        """None until a camera has been chosen."""
        return None if self.status is None else self.status.state

    @property
    def calibrated(self) -> Calibrated | None:
        """How a folder or a ROS recording is being read."""
        return getattr(self._camera, "calibrated", None)

    def start(self, source: Source, settings: CameraSettings) -> None:
        self._stop_feed()
        self._pipeline.clear()
        self.source, self.status = source, FeedStatus(CameraState.CONNECTING)
        try:
            self._camera = camera = make_camera(source.name, settings, source.calibration)
        except (UserError, OSError) as error:
            self.status = FeedStatus(CameraState.FAILED, str(error), error)
        else:
            self.feed = feed = CameraFeed(
                camera,
                self._pipeline.submit,
                lambda status: self._relay.post(partial(self._take_status, feed, status)),
                self._pipeline.cut,
            )
            feed.start()
        self.switched.emit()
        self.status_changed.emit()

    def close(self) -> None:
        self._relay.close()
        self._stop_feed()

    def _stop_feed(self) -> None:
        if self.feed is not None:
            self.feed.stop(wait_s=0)
        self.feed = self._camera = None

    def _take_status(self, feed: CameraFeed, status: FeedStatus) -> None:
        if feed is self.feed:
            self.status = status
            self.status_changed.emit()
