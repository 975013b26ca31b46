"""RealSense recordings, .bag and .db3."""

import time
from dataclasses import replace
from datetime import timedelta
from typing import Any

from core.cameras.camera import CameraError, CameraSettings, CameraTimeout, EndOfFrames
from core.cameras.drivers.realsense_sdk import AlignedFrames, load_sdk, local_context
from core.frame import Frame

_POLL_S = 0.02
_DRAIN_S = 0.1  # playback reports that it has stopped while its last frames are still on their way


class RealSenseFile:
    """The files do not count their frames, so `length` is an estimate until the end is reached."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._pipeline: Any = None
        self._next = 0
        self.length = 0
        self.skipped: list[str] = []

    def open(self) -> None:
        self._rs = load_sdk()
        self._start(0)
        self.length = round(self._playback.get_duration().total_seconds() * self._rate) + 1

    def read(self, timeout_s: float) -> Frame:
        deadline = time.monotonic() + timeout_s
        while time.monotonic() < deadline:
            has_stopped = self._playback.current_status() == self._rs.playback_status.stopped
            try:
                frame = self._frames.read(
                    _DRAIN_S if has_stopped else _POLL_S, self._next / self._rate
                )
            except CameraTimeout:
                if has_stopped:
                    raise self._end() from None
            else:
                self._next += 1
                self.length = max(self.length, self._next)
                return replace(frame, index=self._next - 1)
        raise CameraTimeout

    def seek(self, index: int) -> None:
        """By starting again, so that no frame from before is still on its way."""
        self.close()
        self._start(index)

    def close(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            pipeline.stop()

    def _start(self, index: int) -> None:
        rs = self._rs
        config, pipeline = rs.config(), rs.pipeline(local_context(rs))
        config.enable_device_from_file(self._path, repeat_playback=False)
        config.enable_stream(rs.stream.depth)
        config.enable_stream(rs.stream.color)
        try:
            profile = config.resolve(rs.pipeline_wrapper(pipeline))
        except RuntimeError as error:
            raise CameraError(
                f"{self._path} is not a whole RealSense recording of colour and depth: {error}"
            ) from error
        self._rate = max(min(stream.fps() for stream in profile.get_streams()), 1)
        self._playback = profile.get_device().as_playback()
        self._playback.set_real_time(False)  # before it starts, or the first frames are dropped
        if index:
            self._playback.seek(
                min(timedelta(seconds=index / self._rate), self._playback.get_duration())
            )
        pipeline.start(config)
        self._pipeline, self._frames = pipeline, AlignedFrames(rs, pipeline)
        self._next = index

    def _end(self) -> Exception:
        if self._next == 0:
            return CameraError(f"{self._path} holds no frame with both colour and depth.")
        self.length = self._next
        return EndOfFrames()


def make_driver(path: str, settings: CameraSettings) -> RealSenseFile:
    return RealSenseFile(path)
