"""What one source says about some frames, and what that means for frames of their size."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from core.cameras.camera import Calibration
from core.enlarging import Size, is_same_shape

_OFF_CENTRE = 0.12  # of each side: a lens's principal point lies nearer to the middle than this


@dataclass(frozen=True)
class Claim:
    origin: str  # completes "from …"
    calibration: Calibration = field(default_factory=Calibration)
    size: Size | None = None  # of the pictures that the intrinsics are for, where that is said
    other_scale: float | None = None  # what the same number means to other tools
    by_frame: Mapping[int, Calibration] = field(default_factory=dict)  # by the number in its name
    problem: str = ""  # why a file that is there says less than it seems to
    unaligned: str = ""  # evidence that the depth has another view than the colour

    def for_frames(self, size: Size, depth_size: Size) -> Self:
        """With its intrinsics in pixels of the colour, or without any that are for another view."""
        if (lens := self.calibration.intrinsics) is None:
            return self

        def is_centred(width: int, height: int) -> bool:
            return max(abs(lens.cx / width - 0.5), abs(lens.cy / height - 0.5)) < _OFF_CENTRE

        is_of_depth = is_centred(*depth_size) and not is_centred(*size)
        width, height = self.size or (depth_size if is_of_depth else size)
        if (width, height) == size:
            return self
        if not is_same_shape((width, height), size):
            problem = f"{self.origin} is for {width}x{height} frames, not {size[0]}x{size[1]}."
            without = replace(self.calibration, intrinsics=None)
            return replace(self, calibration=without, problem=problem)

        def scaled(said: Calibration) -> Calibration:
            zoom = size[0] / width, size[1] / height
            return replace(said, intrinsics=said.intrinsics and said.intrinsics.scaled(*zoom))

        return replace(
            self,
            origin=f"{self.origin}, scaled from {width}x{height}",
            calibration=scaled(self.calibration),
            by_frame={number: scaled(said) for number, said in self.by_frame.items()},
        )
