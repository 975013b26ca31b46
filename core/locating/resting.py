"""How far down an object goes, where its lower part is hidden, as it is from straight above."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from core.finding.room import Room
from core.frame import Doubles, Floats
from core.locating.footprint import Footprint
from core.locating.points import Points
from core.regions.cloud import Cloud
from core.system.kernels import kernel

CLEARED_M = 0.02  # an object's foot is cleared along with its surface, up to about this height
FLUSH_M = 0.01
TALLEST_HIDDEN_M = 0.35  # over any longer drop, it is more likely held than standing
AROUND_M = 0.025  # from its footprint, where what it stands on shows
BELOW_M = 0.004  # from its footprint, where only what is under it can be
FEWEST_READINGS = 8
LEAST_SUPPORT = 0.15  # of its own pixels: any less under it is a strip of its own side
MOST_SEEN_THROUGH = 0.1  # of the space below it

# The space is tried at these places in the footprint, as a round thing is narrower underneath.
_PROBES = np.array([(0, 0), (-0.2, -0.2), (-0.2, 0.2), (0.2, -0.2), (0.2, 0.2)])
_CORNERS = np.array(list(itertools.product((-1, 1), (-1, 1), (0, -1))))
_LEVELS = np.linspace(0.1, 0.9, 6)


def resting_level(footprint: Footprint, points: Points, room: Room) -> float:
    """The height of what it rests on, or else that of its lowest point in view."""
    bottom = points.bottom
    foot = np.array([footprint.right_m, footprint.ahead_m, bottom]) @ room.axes
    drops = [sheet.height_of(*foot.tolist()) for sheet in room.supports]
    drop = min((each for each in drops if each > -CLEARED_M), default=math.inf)
    if drop < CLEARED_M:
        return bottom - drop
    if not drops:  # then which way is down is a guess
        return bottom
    angle = math.radians(footprint.angle_deg)
    turn = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    axes = np.vstack([turn @ room.axes[:2], room.axes[2]])
    column = _Column(axes, axes @ foot, np.array([footprint.length_m, footprint.width_m]))
    level = _level_shown(*column.heights_in(room.cloud), points, surface=bottom - drop)
    may_reach = 0 < bottom - level <= TALLEST_HIDDEN_M
    return level if may_reach and column.is_hidden(room.cloud, level) else bottom


def _level_shown(around: Doubles, below: Doubles, points: Points, surface: float) -> float:
    """By the heights of what shows beside and under it, which may be another object."""
    flush = points.bottom - FLUSH_M
    shows_its_side = points.top - points.bottom > CLEARED_M
    is_on_a_ledge = np.count_nonzero(around > flush) > max(FEWEST_READINGS, len(around) / 20)
    if shows_its_side and is_on_a_ledge:
        return points.bottom
    level = float(np.median(around)) if len(around) >= FEWEST_READINGS else surface
    if abs(level - surface) < FLUSH_M:
        level = surface
    stacked = below[below > level + CLEARED_M]
    if np.count_nonzero(stacked < flush) >= max(FEWEST_READINGS, LEAST_SUPPORT * points.pixels):
        return float(np.sort(stacked)[-FEWEST_READINGS])
    return level


@dataclass(frozen=True, eq=False)
class _Column:
    """The space under what shows of an object."""

    axes: Doubles  # rows along its length, its width and up, in the camera's coordinates
    top: Doubles  # the middle of its upper end, along those
    sides: Doubles

    def heights_in(self, cloud: Cloud) -> tuple[Doubles, Doubles]:
        """Of the readings around it, and of those in it."""
        halves = self.sides / 2
        corners = (self.top + _CORNERS * (*(halves + AROUND_M), TALLEST_HIDDEN_M)) @ self.axes
        rows, columns = zip(*(cloud.pixel_of(*each) for each in corners.tolist()), strict=True)
        window = min(rows), max(rows) + 1, min(columns), max(columns) + 1
        return _gather(cloud.z, (cloud.ray_x, cloud.ray_y), window, self.axes, self.top, halves)

    def is_hidden(self, cloud: Cloud, down_to: float) -> bool:
        """Otherwise the camera sees through it, and the object hangs in the air."""
        across = np.tile(self.top[:2] + _PROBES * self.sides, (len(_LEVELS), 1))
        heights = np.repeat(down_to + _LEVELS * (self.top[2] - down_to), len(_PROBES))
        places = (np.column_stack([across, heights]) @ self.axes).tolist()
        beyond = sum(cloud.z[cloud.pixel_of(x, y, z)] > z + CLEARED_M for x, y, z in places)
        return bool(beyond <= MOST_SEEN_THROUGH * len(places))


@kernel
def _gather(
    z: Floats,
    rays: tuple[Floats, Floats],
    window: tuple[int, int, int, int],
    axes: Doubles,
    top: Doubles,
    halves: Doubles,
) -> tuple[Doubles, Doubles]:
    first_row, last_row, first_column, last_column = window
    heights = np.empty((2, (last_row - first_row) * (last_column - first_column)))
    counts, offset = np.zeros(2, np.int32), np.zeros(3)
    for v in range(first_row, last_row):
        for u in range(first_column, last_column):
            for k in range(3):
                slope = axes[k, 0] * rays[0][u] + axes[k, 1] * rays[1][v] + axes[k, 2]
                offset[k] = z[v, u] * slope - top[k]
            outside = max(abs(offset[0]) - halves[0], abs(offset[1]) - halves[1])
            if z[v, u] > 0 and outside < AROUND_M and -TALLEST_HIDDEN_M < offset[2] < 0:
                k = 1 if outside < BELOW_M else 0
                heights[k, counts[k]] = top[2] + offset[2]
                counts[k] += 1
    return heights[0, : counts[0]], heights[1, : counts[1]]
