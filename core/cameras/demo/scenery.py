"""Turning bodies into the arrays that are drawn, and the light that they are drawn in."""

from collections.abc import Sequence

import cv2
import numpy as np

from core.cameras.demo.lanes import texels
from core.cameras.demo.meshes import Body, Part, Points, unit
from core.cameras.demo.raster import Indices, Scenery
from core.frame import Floats

_LIGHTING_SIDE = 256
_CAMERA_TILT = np.radians(30)  # the light is fixed to the camera, which stays near this


def assemble(bodies: Sequence[Body]) -> Scenery:
    width = max((part.paint.shape[1] for body in bodies for part in body), default=2)
    vertices, triangles = [np.empty((0, 10))], [np.empty((0, 4))]
    paints, starts = [np.zeros((2, width, 3), np.uint8)], [(0, 0)]
    for body in bodies:
        for part in body:
            first_vertex, first_row = sum(map(len, vertices)), sum(map(len, paints))
            vertices.append(_vertices(part, first_row))
            corners = _triangles(*part.grid.shape[:2]) + first_vertex
            triangles.append(np.insert(corners, 3, len(triangles), axis=1))
            spare = width - part.paint.shape[1]
            paints.append(cv2.copyMakeBorder(part.paint, 0, 1, 0, spare, cv2.BORDER_REPLICATE))
        starts.append((sum(map(len, vertices)), sum(map(len, triangles))))
    return Scenery(
        np.vstack(vertices).astype(np.float32),
        np.vstack(triangles).astype(np.int32),
        np.array(starts, np.int32),
        texels(np.vstack(paints)),
        _lighting(),
    )


def _vertices(part: Part, first_row: int) -> Points:
    grid = part.grid
    # Long edges count for more, which keeps a flat face flat beside its bevel.
    around = np.gradient(np.hstack([grid[:, -2:-1], grid, grid[:, 1:2]]), axis=1)[:, 1:-1]
    normals = unit(np.cross(around, np.gradient(grid, axis=0)))
    across, up = _travelled(grid[len(grid) // 2]), _travelled(grid[:, 0])[:, None]
    height, width = part.paint.shape[:2]
    u, v = across * (width - 1), first_row + (1 - up) * (height - 1)
    daylight = np.interp(up, (0, 1), part.daylight)
    surface = np.broadcast_arrays(u, v, daylight, part.gloss)
    return np.dstack([grid, normals, *surface]).reshape(-1, 10)


def _travelled(path: Points) -> Points:
    """How far along a path each of its points is, from 0 to 1."""
    lengths = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
    return lengths / lengths[-1]


def _triangles(rings: int, points: int) -> Indices:
    corners = np.arange(rings * points, dtype=np.int32).reshape(rings, points)[:-1, :-1]
    return (corners.reshape(-1, 1) + np.array([0, points, 1, 1, points, points + 1])).reshape(-1, 3)


def _lighting() -> Floats:
    """A tall window on the left, a weaker one on the right, and a lamp overhead."""
    right, down = np.meshgrid(*[np.linspace(-1, 1, _LIGHTING_SIDE // 2, dtype=np.float32)] * 2)
    facing = np.sqrt(np.maximum(1 - right**2 - down**2, 0))
    cos, sin = np.cos(_CAMERA_TILT), np.sin(_CAMERA_TILT)
    normals = unit(np.dstack([right, -down * sin - facing * cos, facing * sin - down * cos]))
    sunlit = normals @ unit(np.array([-0.55, -0.5, 0.67]))
    diffuse = 0.66 + 0.08 * normals[..., 2] + 0.36 * np.logaddexp(0, 5 * sunlit) / 5
    mirrored = 2 * facing[..., None] * normals - (0, -cos, sin)
    bearing, rise = np.arctan2(mirrored[..., 0], -mirrored[..., 1]), mirrored[..., 2]
    tall = np.exp(-(((rise + 0.1) / 0.62) ** 6))
    highlight = (
        0.5 * tall * np.exp(-(((bearing + 1.05) / 0.17) ** 4))
        + 0.14 * tall * np.exp(-(((bearing - 1.7) / 0.3) ** 2))
        + 0.6 * np.exp(40 * (mirrored @ unit(np.array([-0.55, -0.4, 0.73])) - 1))
        + 0.1 * np.maximum(sunlit, 0) ** 4
        + 0.2 * (1 - facing) ** 3
    )
    both = np.dstack([diffuse, np.minimum(highlight, 0.9)]).astype(np.float32)
    return cv2.resize(both, (_LIGHTING_SIDE, _LIGHTING_SIDE))
