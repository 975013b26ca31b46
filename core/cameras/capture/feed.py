"""The window's capture thread. It passes on a camera's frames, and paces a recording's."""

import threading
import time
from collections.abc import Callable

from core.cameras.camera import Camera, CameraState, EndOfFrames, Recording
from core.cameras.capture.connection import Connection, FeedStatus
from core.frame import Frame

POLL_S = 0.1
STOP_WAIT_S = 0.1
LONGEST_GAP_S = 1.0  # a longer break in a recording is not waited out
USUAL_GAP_S = 1 / 30  # where the times do not say, as on starting again


class CameraFeed:
    """The callbacks run on the feed's thread, and the methods may be called from any.

    `on_jump` comes before a frame that does not follow on from the last: after a seek or a stall.
    """

    def __init__(
        self,
        camera: Camera,
        on_frame: Callable[[Frame], object],
        on_state: Callable[[FeedStatus], object],
        on_jump: Callable[[], object] = lambda: None,
    ) -> None:
        self._recording = camera if isinstance(camera, Recording) else None
        self._on_frame, self._on_state, self._on_jump = on_frame, on_state, on_jump
        self._connection = Connection(camera, self._publish)
        self._thread = threading.Thread(target=self._run, name="camera feed", daemon=True)
        self._changed = threading.Condition()
        self._stopping = False
        self._status: FeedStatus | None = None
        self._wanted: int | None = None  # a frame to go to and show, even while paused
        self._shown: Frame | None = None
        self._shown_at = 0.0
        self._ended = False
        self.paused = False
        self.looping = True
        self.rate = 1.0  # a multiple of the recorded speed
        self.position = 0  # the index of the frame last shown or asked for

    @property
    def is_recording(self) -> bool:
        return self._recording is not None

    @property
    def length(self) -> int:
        """0 for a live camera, and until a recording has opened."""
        return self._recording.length if self._recording else 0

    @property
    def skipped(self) -> list[str]:
        return self._recording.skipped if self._recording else []

    def start(self) -> None:
        self._thread.start()

    def stop(self, wait_s: float = STOP_WAIT_S) -> None:
        """A camera that is slow to close goes on closing in the background, unheard."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join(wait_s)

    def pause(self, paused: bool = True) -> None:
        """Playing on from the end starts again."""
        with self._changed:
            self.paused = paused
            if self._ended and not paused:
                self.seek(0)
            self._changed.notify()

    def set_rate(self, rate: float) -> None:
        with self._changed:
            self.rate = rate
            self._changed.notify()

    def seek(self, index: int) -> None:
        with self._changed:
            self._wanted = self.position = max(min(index, self.length - 1), 0)
            self._ended = False
            self._changed.notify()

    def step(self, frames: int = 1) -> None:
        with self._changed:
            self.paused = True
            self.seek(self.position + frames)

    def _run(self) -> None:
        try:
            self._publish(self._connection.status)
            if self._recording:
                self._play(self._recording)
            else:
                self._capture()
        except Exception as error:
            self._publish(FeedStatus(CameraState.FAILED, f"Unexpected error: {error!r}", error))
            raise
        finally:
            self._connection.close()

    def _capture(self) -> None:
        while not self._stopping:
            if (frame := self._connection.poll(POLL_S)) and not self._stopping:
                self._on_frame(frame)

    def _play(self, recording: Recording) -> None:
        while not self._stopping and self._connection.status.state is not CameraState.FAILED:
            with self._changed:
                wanted, self._wanted = self._wanted, None
            if wanted is not None:
                recording.seek(wanted)
            try:
                frame = self._read()
            except EndOfFrames:
                self._at_end(recording)
                continue
            if frame and self._came_back_to(frame, wanted):
                self.seek(self.position - 1)
            elif frame and (wanted is not None or self._await_turn(frame)):
                self._show(frame, sought=wanted is not None)

    def _came_back_to(self, frame: Frame, wanted: int | None) -> bool:
        """A step back onto a damaged frame reads on to the one that it started from."""
        return bool(wanted and self._shown and wanted < frame.index == self._shown.index)

    def _read(self) -> Frame | None:
        frame = None
        while not (frame or self._stopping or self._connection.status.error):
            frame = self._connection.poll(POLL_S)
        return frame

    def _at_end(self, recording: Recording) -> None:
        if self.looping:
            recording.seek(0)
            return
        with self._changed:
            self.paused, self._ended = True, self._wanted is None
        self._publish(FeedStatus(CameraState.ENDED))
        with self._changed:
            self._changed.wait_for(self._is_interrupted)

    def _await_turn(self, frame: Frame) -> bool:
        """Sleep until the frame is due and no pause holds it. False if another is wanted."""
        gap_s = frame.time_s - self._shown.time_s if self._shown else 0.0
        gap_s = min(gap_s, LONGEST_GAP_S) if gap_s > 0 else USUAL_GAP_S
        with self._changed:
            while True:
                due = self._shown_at + gap_s / self.rate
                if self.paused or self._is_interrupted() or due <= time.monotonic():
                    break
                self._changed.wait(due - time.monotonic())
        if self.paused and self._shown:
            self._publish(FeedStatus(CameraState.PAUSED))
            with self._changed:
                self._changed.wait_for(lambda: not self.paused or self._is_interrupted())
        with self._changed:
            if self._wanted == frame.index:  # a step forward, to the frame that is at hand
                self._wanted = None
            # Counting from when it was due keeps the rate, however long decoding takes.
            self._shown_at = due if 0 <= time.monotonic() - due < POLL_S else time.monotonic()
            return not self._is_interrupted()

    def _is_interrupted(self) -> bool:
        return self._stopping or self._wanted is not None

    def _show(self, frame: Frame, sought: bool) -> None:
        advance = frame.index - self._shown.index if self._shown else 0
        self._shown = frame
        with self._changed:
            if sought:
                self._shown_at = time.monotonic()
            if self._wanted is None:
                self.position = frame.index
        self._publish(FeedStatus(CameraState.PAUSED) if self.paused else self._connection.status)
        if not self._stopping:
            if advance < 0 or (sought and advance > 1):
                self._on_jump()
            self._on_frame(frame)

    def _publish(self, status: FeedStatus) -> None:
        if status != self._status and not self._stopping:
            self._status = status
            if status.state in (CameraState.STALLED, CameraState.RECONNECTING):
                self._on_jump()
            self._on_state(status)
