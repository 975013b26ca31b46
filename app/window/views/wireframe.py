"""An object's oriented 3D box, as it appears in the picture."""

import itertools
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from core.frame import Doubles, Intrinsics
from core.locating.rotations import rotation_of
from core.pipeline.result import Track

NEAREST_M = 0.01
AXIS_M = 0.04
AXIS_COLORS = (QColor("#ff4040"), QColor("#30d030"), QColor("#4080ff"))  # x, y and z, as in RViz

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
# Two corners share an edge if they differ along one axis.
_EDGES = [(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1]


@dataclass(frozen=True)
class Wireframe:
    """In the frame's pixels."""

    near: list[QLineF]
    far: list[QLineF]  # the edges that the object itself hides
    axes: list[QLineF]  # from its centre


def wireframe_of(track: Track, to_world: Doubles | None, lens: Intrinsics) -> Wireframe | None:
    if track.position_m is None or track.orientation is None or track.size_m is None:
        return None
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation_of(track.orientation), track.position_m
    to_camera = pose if to_world is None else np.linalg.inv(to_world) @ pose
    own = np.vstack([_CORNERS * track.size_m, np.eye(3) * AXIS_M, np.zeros(3)])
    points = own @ to_camera[:3, :3].T + to_camera[:3, 3]
    if points[:, 2].min() < NEAREST_M:
        return None
    pixels = points[:, :2] / points[:, 2:] * (lens.fx, lens.fy) + (lens.cx + 0.5, lens.cy + 0.5)
    ends = pixels.tolist()
    # An edge shows if the camera is outside one of the two faces that meet there.
    camera = -to_camera[:3, 3] @ to_camera[:3, :3]
    faces_camera = 2 * _CORNERS * camera > np.divide(track.size_m, 2)
    wireframe = Wireframe([], [], [QLineF(*ends[-1], *tip) for tip in ends[8:11]])
    for a, b in _EDGES:
        shows = (faces_camera[a] & faces_camera[b]).any()
        (wireframe.near if shows else wireframe.far).append(QLineF(*ends[a], *ends[b]))
    return wireframe


def paint_wireframe(
    painter: QPainter, wireframe: Wireframe, color: QColor, transform: QTransform
) -> None:
    strokes = [
        (QPen(color, 1, Qt.PenStyle.DotLine), wireframe.far),
        *((QPen(hue, 2), [axis]) for hue, axis in zip(AXIS_COLORS, wireframe.axes, strict=True)),
        (QPen(color, 2), wireframe.near),
    ]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for pen, lines in strokes:
        painter.setPen(pen)
        painter.drawLines([transform.map(line) for line in lines])
    painter.restore()
