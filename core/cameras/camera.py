"""What every source of frames offers, live or recorded."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Protocol, runtime_checkable

from pydantic import Field

from core.frame import Frame, Intrinsics
from core.system.errors import UserError
from core.system.validated import Validated

DEPTH_SCALES = (1e-6, 1e9)
MAX_LENS_PX = 1e6


class CameraTimeout(Exception):
    """No frame came in time. Reading again may succeed."""


class EndOfFrames(Exception):
    """A recording has been read to its end."""


class CameraError(UserError):
    """A camera or recording cannot be used. The message says what to do."""


class NeedsCalibration(CameraError):
    """How to read some frames is unknown, or what is said of it does not fit them."""

    def __init__(self, cause: str, remedy: str, known: "Calibration") -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause  # without the remedy, which speaks of options
        self.known = known  # what there is so far, for the user to complete or correct


class CameraState(Enum):
    CONNECTING = "connecting"
    STREAMING = "streaming"
    STALLED = "stalled"
    RECONNECTING = "reconnecting"
    FAILED = "failed"
    PAUSED = "paused"  # recordings only
    ENDED = "ended"  # recordings only


class CameraSettings(Validated):
    """Wishes: a camera takes the nearest mode that it has, and ignores controls that it lacks."""

    width: int = Field(default=640, ge=160, le=1920)
    height: int = Field(default=480, ge=120, le=1080)
    rate: int = Field(default=30, ge=1, le=300)
    emitter: bool = True  # the infrared projector
    exposure_ms: float | None = Field(default=None, gt=0, le=1000)  # of colour; None is automatic


def is_possible(lens: Intrinsics) -> bool:
    sizes = lens.fx, lens.fy, abs(lens.cx), abs(lens.cy)
    return lens.fx > 1 and lens.fy > 1 and all(size < MAX_LENS_PX for size in sizes)


@dataclass(frozen=True)
class Calibration:
    """What the user, a file or a dataset says about some frames. None is what is left unsaid."""

    depth_scale: float | None = None  # units per metre
    intrinsics: Intrinsics | None = None
    rotated_bits: bool | None = None
    trust_depth_scale: bool | None = None  # however near or far it makes the scene
    trust_alignment: bool | None = None  # however the edges of depth and colour lie

    def __post_init__(self) -> None:
        least, most = DEPTH_SCALES
        if self.depth_scale is not None and not least <= self.depth_scale <= most:
            raise UserError(
                "The depth scale is in units per metre, such as 1000 for millimetres, "
                f"not {self.depth_scale:g}."
            )
        if lens := self.intrinsics:
            # A negative fy says only that its author's y axis points up; the picture is the same.
            object.__setattr__(self, "intrinsics", upright := replace(lens, fy=abs(lens.fy)))
            if not is_possible(upright):
                raise UserError(f"Intrinsics are in pixels, as in 525,525,319.5,239.5, not {lens}.")

    def over(self, other: "Calibration") -> "Calibration":
        """With what this leaves unsaid taken from `other`."""
        said = {name: value for name, value in vars(self).items() if value is not None}
        return Calibration(**(vars(other) | said))


class Camera(Protocol):
    """It may also have a `remark`: a sentence for the user about the way in which it runs."""

    def open(self) -> None:
        """Start the source. A `UserError`, here or from `read`, says how to make it work."""

    def read(self, timeout_s: float) -> Frame:
        """A frame not returned before, or `CameraTimeout`. A live camera gives its newest."""

    def close(self) -> None:
        """Safe to call twice, and after `open` has failed."""


@runtime_checkable
class Recording(Camera, Protocol):
    """A source whose `read` gives every frame in turn, at once, and then raises `EndOfFrames`.

    Where the user can correct its calibration, it has a `calibrated` once it has opened.
    """

    @property
    def length(self) -> int:
        """One more than the last frame's `index`."""

    @property
    def skipped(self) -> list[str]:
        """A sentence for each frame that had to be left out so far."""

    def seek(self, index: int) -> None:
        """Make this frame the next that `read` returns."""
