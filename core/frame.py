"""The one convention for pictures that everything downstream of a camera relies on."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # H x W x 3, RGB
Depth = NDArray[np.uint16]  # H x W, millimetres; 0 is no reading
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Vector = tuple[float, float, float]


class Box(NamedTuple):
    """0-based pixels; right and bottom are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, for a box that lies inside its image."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def intersection(self, other: "Box") -> "Box":
        """The shared part, whose area is 0 if there is none."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, max(left, right), max(top, bottom))

    def meets(self, other: "Box") -> bool:
        """Many times quicker than asking for their intersection."""
        (left, top, right, bottom), (x0, y0, x1, y1) = self, other
        return left < x1 and x0 < right and top < y1 and y0 < bottom

    def union(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def iou(self, other: "Box") -> float:
        shared = self.meets(other) and self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def lies_on(self, other: "Box") -> bool:
        """Whether most of it is within the other."""
        return self.intersection(other).area > self.area / 2

    def offset_to(self, other: "Box") -> tuple[float, float]:
        """From its centre to the other's."""
        return other.centre[0] - self.centre[0], other.centre[1] - self.centre[1]

    def moved(self, dx: float, dy: float) -> "Box":
        dx, dy = round(dx), round(dy)
        return Box(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def widened(self, pixels: int) -> "Box":
        return Box(self.left - pixels, self.top - pixels, self.right + pixels, self.bottom + pixels)

    def grown(self, fraction: float) -> "Box":
        """Add this fraction of the width and height on every side."""
        dx, dy = round(self.width * fraction), round(self.height * fraction)
        return Box(self.left - dx, self.top - dy, self.right + dx, self.bottom + dy)


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels, with pixel centres at whole numbers."""

    fx: float
    fy: float
    cx: float
    cy: float

    def __str__(self) -> str:
        return f"{self.fx:g},{self.fy:g},{self.cx:g},{self.cy:g}"

    def looks_into(self, width: int, height: int) -> bool:
        """Whether the principal point lies inside a picture of this size."""
        return 0 <= self.cx < width and 0 <= self.cy < height

    def shifted(self, left: float, top: float) -> Self:
        """The same camera, for a crop that starts at this pixel."""
        return type(self)(self.fx, self.fy, self.cx - left, self.cy - top)

    def centred(self, width: int, height: int) -> Self:
        """The same camera, for a crop of this size from the middle of its view."""
        return type(self)(self.fx, self.fy, (width - 1) / 2, (height - 1) / 2)

    def scaled(self, sx: float, sy: float) -> Self:
        """The same camera, for a resized image."""
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return type(self)(self.fx * sx, self.fy * sy, cx, cy)


class Header(NamedTuple):
    """As ROS labels a picture. Nodes match stamps exactly, which seconds as a float would spoil."""

    stamp_ns: int
    frame_id: str


@dataclass(frozen=True, eq=False)
class Frame:
    """Colour, and depth aligned to it. Nobody writes to the arrays once it exists."""

    rgb: Picture
    depth_mm: Depth
    intrinsics: Intrinsics
    time_s: float = 0.0  # Unix time of capture, or seconds into a recording that has no times
    index: int = 0  # position in its source, from 0
    to_world: Doubles | None = None  # 4x4: the pose of a camera that moves, if it is known
    header: Header | None = None  # if it came from ROS

    @property
    def bounds(self) -> Box:
        height, width = self.depth_mm.shape
        return Box(0, 0, width, height)


@dataclass(frozen=True, eq=False)
class Region:
    """Where an object is in a frame. The box lies inside the frame; the mask has its size."""

    box: Box
    mask: Mask | None = None

    def tight(self) -> "Region | None":
        """With its box drawn in to its mask. None if the mask is empty."""
        if self.mask is None:
            return self
        rows, columns = (np.flatnonzero(self.mask.any(axis)).tolist() for axis in (1, 0))
        if not rows:
            return None
        inner = Box(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)
        return Region(inner.moved(self.box.left, self.box.top), self.mask[inner.slices].copy())

    def fitted(self, box: Box) -> "Region":
        """Moved and stretched to fill another box."""
        if self.mask is None or box == self.box:
            return Region(box, self.mask)
        rows = (np.arange(box.height) + 0.5) * self.box.height / box.height
        columns = (np.arange(box.width) + 0.5) * self.box.width / box.width
        return Region(box, self.mask.take(rows.astype(int), 0).take(columns.astype(int), 1))

    def cut_to(self, bounds: Box) -> "Region | None":
        shown = self.box.intersection(bounds)
        return self if shown == self.box else Region(shown, self.mask_in(shown)).tight()

    def mask_in(self, box: Box) -> Mask:
        """Its pixels, as a mask of another box."""
        mask, shared = np.zeros((box.height, box.width), np.bool_), self.box.intersection(box)
        if shared.area:
            own = shared.moved(-self.box.left, -self.box.top).slices
            mask[shared.moved(-box.left, -box.top).slices] = self.mask is None or self.mask[own]
        return mask
