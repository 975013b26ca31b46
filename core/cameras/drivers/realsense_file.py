"""RealSense recordings, .bag and .db3.

The SDK starts reading a file as soon as one stream has started, and drops the other's frames until
that has too. So each stream gets a playback of its own, and frames are paired here, by time.
"""

import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from typing import Any

from core.cameras.camera import CameraError, CameraSettings, CameraTimeout, EndOfFrames
from core.cameras.drivers.realsense_sdk import aligned_frame, load_sdk, local_context
from core.frame import Frame

MAX_GAP = 0.75  # between partners, in periods of the depth stream


class _Track:
    """One stream of a file. It waits for its reader, so no frame is lost.

    It uses the sensor directly: the SDK's pipeline can crash if a file ends as it starts or stops.
    """

    def __init__(self, rs: Any, path: str, kind: Any) -> None:
        self._rs, self._context = rs, local_context(rs)
        refusal = f"{path} is not a whole RealSense recording with a {kind.name} stream"
        try:
            self.playback = self._context.load_device(path)
        except RuntimeError as error:
            raise CameraError(f"{refusal}: {error}") from error
        self.streams = {
            profile.stream_type(): (sensor, profile)
            for sensor in self.playback.sensors
            for profile in sensor.profiles
        }
        if kind not in self.streams:
            raise CameraError(f"{refusal}.")
        self._sensor, self.profile = self.streams[kind]
        self.rate = max(self.profile.fps(), 1)
        self._inbox = _Inbox()

    def start(self, at_s: float, undo: ExitStack) -> None:
        # The status itself is "stopped" for a moment after the start, too; only a change tells.
        begun, inbox, stopped = threading.Event(), self._inbox, self._rs.playback_status.stopped
        self.playback.set_status_changed_callback(
            lambda status: inbox.close() if status == stopped else begun.set()
        )
        self.playback.set_real_time(False)
        if at_s:
            self.playback.seek(min(timedelta(seconds=at_s), self.playback.get_duration()))
        self._sensor.open(self.profile)
        undo.callback(self._sensor.close)
        self._sensor.start(inbox.put)
        undo.callback(self._sensor.stop)
        undo.callback(self._halt)
        begun.wait()  # a stop must not overtake the start

    def _halt(self) -> None:
        """The SDK crashes if it is stopped or freed while it reads. A pause waits for the reader,
        which may have queued one more read by then."""
        self._inbox.close()
        self.playback.pause()
        self.playback.pause()

    def next(self, deadline: float) -> Any:
        """None after the last frame."""
        return self._inbox.take(deadline - time.monotonic())


class _Inbox:
    """Holds one frame, and makes the SDK's thread wait with the next."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._frame: Any = None
        self._is_closed = False

    def put(self, frame: Any) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._frame is None or self._is_closed)
            self._frame = frame
            self._changed.notify_all()

    def take(self, timeout_s: float) -> Any:
        with self._changed:
            if not self._changed.wait_for(lambda: self._frame or self._is_closed, timeout_s):
                raise CameraTimeout
            frame, self._frame = self._frame, None
            self._changed.notify_all()
            return frame

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()


class RealSenseFile:
    """The files do not count their frames, so `length` is an estimate until the end is reached."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._undo = ExitStack()
        self._unpaired: dict[int, str] = {}
        self._depths: list[Any] = []  # the last that was used, and the one after it
        self._next = 0
        self._has_frames = False
        self.length = 0

    @property
    def skipped(self) -> list[str]:
        return list(self._unpaired.values())

    def open(self) -> None:
        self._rs = load_sdk()
        self._align = self._rs.align(self._rs.stream.color)
        self.seek(0)
        duration_s = self._color.playback.get_duration().total_seconds()
        self.length = round(duration_s * self._color.rate) + 1

    def read(self, timeout_s: float) -> Frame:
        deadline = time.monotonic() + timeout_s
        while color := self._color.next(deadline):
            index, self._next = self._next, self._next + 1
            self.length = max(self.length, self._next)
            if depth := self._depth_for(color, deadline):
                self._has_frames = True
                pair = self._pair(color, depth)
                frame = aligned_frame(self._rs, self._align, pair, index / self._color.rate)
                return replace(frame, index=index)
            number = color.frame_number
            self._unpaired[number] = f"Colour frame {number} of {self._path} has no depth frame."
        if not self._has_frames:
            raise CameraError(f"{self._path} holds no frame with both colour and depth.")
        self.length = self._next
        raise EndOfFrames

    def seek(self, index: int) -> None:
        """By time, and by starting again, so that no frame from before is still on its way."""
        self.close()
        streams = self._rs.stream
        self._color = _Track(self._rs, self._path, streams.color)
        self._depth = _Track(self._rs, self._path, streams.depth)
        _, twin = self._depth.streams[streams.color]
        self._offset = self._depth.profile.get_extrinsics_to(twin)
        at_s = index / self._color.rate
        self._color.start(at_s, self._undo)
        self._depth.start(max(at_s - 1 / self._depth.rate, 0), self._undo)
        self._next, self._depths = index, []

    def close(self) -> None:
        self._undo.close()

    def _depth_for(self, color: Any, deadline: float) -> Any:
        """The depth frame that is nearest in time, if it is near enough."""
        if not self._depths:
            self._depths = [self._depth.next(deadline), self._depth.next(deadline)]
            if first := self._depths[0]:
                first.profile.register_extrinsics_to(color.profile, self._offset)
        while self._depths[1] and self._time_s(self._depths[1]) < self._time_s(color):
            self._depths = [self._depths[1], self._depth.next(deadline)]
        gaps = {abs(self._time_s(d) - self._time_s(color)): d for d in self._depths if d}
        return gaps[min(gaps)] if gaps and min(gaps) <= MAX_GAP / self._depth.rate else None

    def _time_s(self, frame: Any) -> float:
        """On a clock that both streams share: each sensor's own has its own zero."""
        arrival = self._rs.frame_metadata_value.time_of_arrival
        is_own = frame.frame_timestamp_domain == self._rs.timestamp_domain.hardware_clock
        if is_own and frame.supports_frame_metadata(arrival):
            return frame.get_frame_metadata(arrival) / 1000
        return frame.timestamp / 1000

    def _pair(self, color: Any, depth: Any) -> Any:
        """Only a processing block can make the frameset that alignment takes."""
        made = self._rs.frame_queue(1)
        block = self._rs.processing_block(
            lambda _, source: source.frame_ready(source.allocate_composite_frame([color, depth]))
        )
        block.start(made.enqueue)
        block.invoke(depth)
        return made.wait_for_frame().as_frameset()


def make_driver(path: str, settings: CameraSettings) -> RealSenseFile:
    return RealSenseFile(path)
