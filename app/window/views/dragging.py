"""What dragging does to a box. Points are in the frame's pixels."""

from dataclasses import dataclass
from typing import NamedTuple

from core.frame import Box

SMALLEST_SIDE = 8

Point = tuple[float, float]


class Grip(NamedTuple):
    """Which of a box's edges follow the pointer."""

    left: bool
    top: bool
    right: bool
    bottom: bool


WHOLE_BOX = Grip(True, True, True, True)
FAR_CORNER = Grip(False, False, True, True)


def grip_at(box: Box, point: Point, reach: float) -> Grip | None:
    """The edges within `reach` of the point; inside and near none of them, the whole box."""
    x, y = point
    if not (
        box.left - reach <= x <= box.right + reach and box.top - reach <= y <= box.bottom + reach
    ):
        return None
    inward = min(reach, box.width / 4, box.height / 4)  # a small box keeps a middle to move it by
    edges = Grip(
        x < box.left + inward, y < box.top + inward, x > box.right - inward, y > box.bottom - inward
    )
    return edges if any(edges) else WHOLE_BOX


def dragged(box: Box, grip: Grip, dx: int, dy: int, bounds: Box) -> Box:
    """The box stays in the frame, and an edge may cross its opposite."""
    if grip == WHOLE_BOX:
        dx = min(max(dx, -box.left), bounds.right - box.right)
        dy = min(max(dy, -box.top), bounds.bottom - box.bottom)
    left, right = sorted((box.left + dx * grip.left, box.right + dx * grip.right))
    top, bottom = sorted((box.top + dy * grip.top, box.bottom + dy * grip.bottom))
    x0, x1 = (min(max(x, 0), bounds.right) for x in (left, right))
    y0, y1 = (min(max(y, 0), bounds.bottom) for y in (top, bottom))
    return Box(x0, y0, x1, y1)


def is_usable(box: Box) -> bool:
    return min(box.width, box.height) >= SMALLEST_SIDE


@dataclass(frozen=True)
class Drag:
    start: Point
    box: Box
    grip: Grip
    track_id: int | None  # None while a new box is drawn

    @classmethod
    def drawing(cls, start: Point) -> "Drag":
        x, y = round(start[0]), round(start[1])
        return cls(start, Box(x, y, x, y), FAR_CORNER, None)

    def box_at(self, point: Point, bounds: Box) -> Box:
        dx, dy = round(point[0] - self.start[0]), round(point[1] - self.start[1])
        return dragged(self.box, self.grip, dx, dy, bounds)
