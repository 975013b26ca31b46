"""What a recogniser returns. The fields mean what those of the JSON lines do."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]
FourNumbers = tuple[float, float, float, float]

_NOISE_M = 0.01  # an object's own points lie within this of its box


@dataclass(frozen=True, eq=False)
class Frame:
    """Arrays that were given to the recogniser are not copied."""

    rgb: NDArray[np.uint8] = field(repr=False)
    depth_mm: NDArray[np.uint16] = field(repr=False)
    intrinsics: FourNumbers  # fx, fy, cx, cy
    time: float
    index: int
    camera_pose: NDArray[np.float64] | None  # 4x4, to the results' coordinates if they are "world"


@dataclass(frozen=True, eq=False)
class Thing:
    """One object in one frame. Its position, orientation and size are None without enough depth."""

    id: int
    label: str | None  # None for an unknown object
    confidence: float | None
    scores: dict[str, float]
    box: tuple[int, int, int, int]  # left, top, right, bottom; the last two are exclusive
    position_m: Vector | None
    orientation: FourNumbers | None  # x, y, z, w
    size_m: Vector | None  # length, width and height, along its own x, y and z
    depth_coverage: float
    trust: dict[str, float] | None
    _frame: Frame = field(repr=False)
    _box_bits: bytes = field(repr=False)
    _box_depth_mm: NDArray[np.uint16] = field(repr=False)  # a copy: drivers reuse their buffers

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """Of the frame's shape."""
        left, top, right, bottom = self.box
        mask = np.zeros(self._frame.depth_mm.shape, np.bool_)
        mask[top:bottom, left:right] = self._box_mask
        return mask

    @cached_property
    def pose(self) -> NDArray[np.float64] | None:
        """The position and orientation as a 4x4 matrix, from its own axes to the result's."""
        if self.position_m is None or self.orientation is None:
            return None
        x, y, z, w = self.orientation
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        pose = np.eye(4)
        pose[:3, :3] += 2 * (w * cross + cross @ cross)
        pose[:3, 3] = self.position_m
        return pose

    @cached_property
    def _box_mask(self) -> NDArray[np.bool_]:
        depth = self._box_depth_mm
        bits = np.unpackbits(np.frombuffer(self._box_bits, np.uint8), count=depth.size)
        return bits.reshape(depth.shape).view(np.bool_)

    def points(self) -> NDArray[np.float64]:
        """Its visible surface, as N x 3 metres in the result's coordinates."""
        rows, columns = np.nonzero(self._box_mask & (self._box_depth_mm > 0))
        fx, fy, cx, cy = self._frame.intrinsics
        x, y = (columns + self.box[0] - cx) / fx, (rows + self.box[1] - cy) / fy
        z = self._box_depth_mm[rows, columns] / 1000
        points = np.column_stack([x * z, y * z, z])
        if (camera := self._frame.camera_pose) is not None:
            points = points @ camera[:3, :3].T + camera[:3, 3]
        if self.pose is None or self.size_m is None:
            return points
        # At its outline, a mask also holds readings of what lies behind.
        offsets = np.abs((points - self.pose[:3, 3]) @ self.pose[:3, :3])
        return points[(offsets <= np.divide(self.size_m, 2) + _NOISE_M).all(axis=1)]


@dataclass(frozen=True, eq=False)
class Result:
    objects: tuple[Thing, ...]
    frame: Frame  # during a stall, the last one that the camera gave
    status: Literal["ok", "stalled"]
    coordinates: Literal["camera", "world"]
    plane: FourNumbers | None  # ax + by + cz + d is a point's height over the surface
    model: int | None
    output_time: float
    why_empty: str | None
