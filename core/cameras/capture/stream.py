"""Frames for commands that have no window."""

import time
from collections.abc import Callable, Generator

from core.cameras.camera import Camera, CameraState, EndOfFrames, Recording
from core.cameras.capture.connection import STALL_S, Connection, FeedStatus
from core.frame import Frame

POLL_S = 0.1
SKIPS_NAMED = 5


def frames(camera: Camera, say: Callable[[str], object]) -> Generator[Frame | None, None, None]:
    """Every frame of a recording, unpaced, or the newest of a live camera at each turn.

    It opens the camera, and closes it when the generator is closed. A camera that cannot start
    raises. One that stops later is waited for, with None once a second until it is back.
    """

    def report(status: FeedStatus) -> None:
        if status.error and status.state is CameraState.FAILED:
            raise status.error
        if status.message:
            reconnecting = status.state is CameraState.RECONNECTING
            say(f"Reconnecting: {status.message}" if reconnecting else status.message)

    connection = Connection(camera, report)
    try:
        first = _next_or_none(connection)
        if first and isinstance(camera, Recording):
            say(calibration_note(camera, first))
        yield first
        while True:
            yield _next_or_none(connection)
    except EndOfFrames:
        return
    finally:
        connection.close()
        if isinstance(camera, Recording) and camera.skipped:
            say(describe_skipped(camera.skipped))


def calibration_note(recording: Recording, frame: Frame) -> str:
    if calibrated := getattr(recording, "calibrated", None):
        return str(calibrated.note)
    return f"Calibration: depth scale and intrinsics {frame.intrinsics} from the recording."


def describe_skipped(skipped: list[str]) -> str:
    more = [f"and {len(skipped) - SKIPS_NAMED} more."] if len(skipped) > SKIPS_NAMED else []
    return "\n  ".join([f"Skipped {len(skipped)}:", *skipped[:SKIPS_NAMED], *more])


def _next_or_none(connection: Connection) -> Frame | None:
    deadline = time.monotonic() + STALL_S
    while True:
        frame = connection.poll(POLL_S)
        if frame or (connection.has_streamed and time.monotonic() >= deadline):
            return frame
