"""Keeping a camera open: it is watched for silence, and opened again after a failure."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from core.cameras.camera import Camera, CameraState, CameraTimeout, Recording
from core.frame import Frame
from core.system.errors import UserError

STALL_S = 1.0
RETRY_S = (0.5, 1.0, 2.0, 4.0)  # a Kinect that is reopened at once may not be found


@dataclass(frozen=True)
class FeedStatus:
    state: CameraState
    message: str = ""  # what went wrong and what to do; while streaming, a remark if any
    error: Exception | None = field(default=None, compare=False)


class Connection:
    """Used from one thread. `on_status` hears of each change.

    A live camera that fails is tried for ever: FAILED if it has never given a frame, and
    RECONNECTING if it has. A recording is not tried again.
    """

    def __init__(self, camera: Camera, on_status: Callable[[FeedStatus], object]) -> None:
        self._camera, self._on_status = camera, on_status
        self._is_recording = isinstance(camera, Recording)
        self._is_open = False
        self._failures = 0
        self._retry_at = 0.0
        self._waited_s = 0.0  # since the last frame; time that the caller took does not count
        self.has_streamed = False
        self.status = FeedStatus(CameraState.CONNECTING)

    def poll(self, timeout_s: float) -> Frame | None:
        """The next frame if it comes in time. Raises `EndOfFrames` after a recording's last."""
        if (delay := self._retry_at - time.monotonic()) > 0:
            time.sleep(min(delay, timeout_s))
            return None
        try:
            if not self._is_open:
                self._is_open = True
                self._camera.open()
            frame = self._camera.read(timeout_s)
        except CameraTimeout:
            self._note_silence(timeout_s)
            return None
        except (UserError, OSError) as error:
            self._note_failure(error)
            return None
        self.has_streamed, self._failures, self._waited_s = True, 0, 0.0
        self._set(FeedStatus(CameraState.STREAMING, getattr(self._camera, "remark", "")))
        return frame

    def close(self) -> None:
        self._is_open = False
        self._camera.close()

    def _note_silence(self, waited_s: float) -> None:
        self._waited_s += waited_s
        if self.status.state is CameraState.STREAMING and self._waited_s >= STALL_S:
            self._set(FeedStatus(CameraState.STALLED, "The camera has stopped sending frames."))

    def _note_failure(self, error: Exception) -> None:
        self.close()
        delay = RETRY_S[min(self._failures, len(RETRY_S) - 1)]
        self._retry_at = float("inf") if self._is_recording else time.monotonic() + delay
        self._failures += 1
        may_return = self.has_streamed and not self._is_recording
        state = CameraState.RECONNECTING if may_return else CameraState.FAILED
        self._set(FeedStatus(state, str(error), error))

    def _set(self, status: FeedStatus) -> None:
        if status != self.status:
            self.status = status
            self._on_status(status)
