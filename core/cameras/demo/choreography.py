"""Where the objects stand, and how the camera and the hand move. The table's top is z = 0."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from core.cameras.demo.meshes import Points, pose

ORBIT_S = 24.0  # the camera is back where it began after this long
TURN_S = 6.0  # a held object turns once in this long

_SPACING_M = (0.18, 0.26)  # along a row, and between rows
_USUAL_COUNT = 7


def room_scale(count: int) -> float:
    """How much larger than usual the table must be, and how much farther away the camera."""
    return np.sqrt(count / _USUAL_COUNT) if count > _USUAL_COUNT else 1.0


def arrange(heights: Sequence[float], rng: Generator) -> list[Points]:
    """A pose for each object: in loose rows with the tall at the back, and roughly facing front."""
    count = len(heights)
    rows = np.array_split(np.argsort(heights), max(1, round(np.sqrt(count / 1.6))))
    poses = {}
    for number, row in enumerate(rows):
        for slot, place in enumerate(rng.permutation(row)):
            cell = np.array([slot - (len(row) - 1) / 2, number - (len(rows) - 1) / 2])
            # Farther rows have more room in the picture.
            spacing = cell * _SPACING_M * (1 + 0.2 * number / len(rows), 1)
            x, y = spacing + rng.uniform(-1, 1, 2) * (0.008, 0.025)
            poses[place] = pose((x, y, 0), (0, 0, rng.uniform(-0.35, 0.75)))
    return [poses[place] for place in range(count)]


def viewpoint(time_s: float, scale: float) -> Points:
    """The camera's pose: swaying from side to side and bobbing, always facing the objects."""
    phase = 2 * np.pi * time_s / ORBIT_S
    bearing = np.radians(16) * np.sin(phase)
    tilt = np.radians(28 + 12 * min(scale - 1, 1) + 3.5 * np.sin(2 * phase))
    forward = np.array(
        [-np.sin(bearing) * np.cos(tilt), np.cos(bearing) * np.cos(tilt), -np.sin(tilt)]
    )
    right = np.cos(bearing), np.sin(bearing), 0
    down = np.sin(bearing) * np.sin(tilt), -np.cos(bearing) * np.sin(tilt), -np.cos(tilt)
    distance = scale * (0.8 + 0.025 * np.sin(3 * phase))
    matrix = pose((0, 0, 0.085) - distance * forward)
    matrix[:3, :3] = np.column_stack([right, down, forward])
    return matrix


def hand_pose(time_s: float, camera: Points, height_m: float) -> Points:
    """A drifting, rocking hand that keeps an object this tall in front of the camera."""
    across, rise, reach, rock, roll = np.sin(time_s * np.array([0.9, 1.3, 0.7, 1.1, 0.8]))
    middle = camera @ (0.02 + 0.06 * across, -0.06 + 0.012 * rise, 0.54 + 0.025 * reach, 1)
    return pose(middle[:3], (0.2 * rock, 0.15 * roll, 0)) @ pose((0, 0, -height_m / 2))


def turn_in_hand(time_s: float) -> Points:
    return pose(turn=(0, 0, 2 * np.pi * time_s / TURN_S))
