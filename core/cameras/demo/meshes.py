"""Surfaces as grids of points: rings, each closed by repeating its first point. Metres, z up."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.frame import Picture

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Part:
    """One surface of one material."""

    grid: Points  # rings x points x 3; seen from outside, rings run rightwards and stack upwards
    paint: Picture  # wrapped once round, with its bottom row on the first ring
    gloss: float  # 0 is matt, 1 is glazed
    daylight: tuple[float, float] = (1.0, 1.0)  # how much reaches the first ring, and the last

    def moved(self, pose: Points) -> Self:
        return replace(self, grid=self.grid @ pose[:3, :3].T + pose[:3, 3])


Body = tuple[Part, ...]


def points_of(body: Body) -> Points:
    return np.concatenate([part.grid.reshape(-1, 3) for part in body])


def pose(at: ArrayLike = (0, 0, 0), turn: ArrayLike = (0, 0, 0)) -> Points:
    """The 4x4 matrix that rotates about the vector `turn`, by its length, and then moves."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(np.asarray(turn, float))[0], at
    return matrix


def arc(
    centre: ArrayLike, radii: ArrayLike, start_deg: float, end_deg: float, count: int
) -> Points:
    angles = np.radians(np.linspace(start_deg, end_deg, count))
    return np.column_stack([np.cos(angles), np.sin(angles)]) * radii + centre


def circle(sides: int) -> Points:
    return arc((0, 0), 1, 0, 360, sides + 1)


def lathe(*profile: ArrayLike, section: Points | None = None) -> Points:
    """Spin (radius, height) points, or runs of them, about the upright axis."""
    radii, heights = np.vstack(profile).T
    section = circle(32) if section is None else section
    # A ring of no size would have no direction to face in.
    rings = np.maximum(radii, 1e-4)[:, None, None] * section
    return np.dstack([rings, np.broadcast_to(heights[:, None], rings.shape[:2])])


def ellipsoid(centre: ArrayLike, radii: ArrayLike, sides: int = 20) -> Points:
    ball = lathe(arc((0, 0), 1, -90, 90, sides // 2 + 3), section=circle(sides))
    return ball * np.asarray(radii, float) + np.asarray(centre, float)


def tube(path: ArrayLike, radii: ArrayLike, across: ArrayLike, sides: int = 10) -> Points:
    """A tube along a path that nowhere runs in the direction `across`."""
    centres = np.asarray(path, float)
    along = unit(np.gradient(centres, axis=0))
    first = unit(np.cross(along, np.asarray(across, float)))
    rings = circle(sides) @ np.stack([first, np.cross(along, first)], axis=1)
    return centres[:, None] + np.reshape(radii, (-1, 1, 1)) * rings


def unit(vectors: Points) -> Points:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
