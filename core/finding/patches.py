"""Tables of each patch's size, place and colours, and of how it meets its neighbours."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.finding.cutting import REACH, SMOOTH, STEEPEST, VALLEY, Cut, Shapes, jump_at
from core.frame import Doubles, Floats, Mask
from core.regions.cloud import Cloud, Labels
from core.regions.colors import BINS
from core.system.kernels import kernel

WIDEST_SHADOW = 12  # grid pixels without a reading, across which two things are still neighbours
_ANGLES = np.arange(8) * np.pi / 8
_COMPASS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])

# How one patch meets another, per pixel of their border.
CONVEX, CONCAVE, IN_FRONT, BEHIND = range(4)
# Columns of `Patches.sums`: over the pixels, and then over the outline by what lies beyond it.
PIXELS, X, Y, Z, SMOOTH_PIXELS, BEND, OUTLINE, ON_ROOM, BEFORE_ROOM, BEHIND_ROOM, CUT = range(11)
# Columns of `Patches.lows` and `Patches.highs`; from GROUND on, one for each compass direction.
COLUMN, ROW, HEIGHT, GROUND = range(4)


@dataclass(frozen=True, eq=False)
class Patches:
    """Row k of each table is the patch labelled k; row 0 is unused."""

    sums: Doubles
    lows: Floats
    highs: Floats
    colors: Floats  # pixels in each colour bin
    met: Mask  # patch x patch
    borders: NDArray[np.int32]  # patch x patch x way of meeting


def tabulate(cloud: Cloud, cut: Cut, noise: float, axes: Doubles) -> Patches:
    """`axes` holds two directions along the ground, and up."""
    count = cut.count + 1
    directions = np.concatenate([axes[2:], _COMPASS @ axes[:2]]).astype(np.float32)
    lows = np.full((count, HEIGHT + len(directions)), np.inf, np.float32)
    highs = -lows
    sums, colors = np.zeros((count, CUT + 1)), np.zeros((count, BINS), np.float32)
    met, borders = np.zeros((count, count), np.bool_), np.zeros((count, count, 4), np.int32)
    labels, points = cut.labels, (cut.z, cloud.ray_x, cloud.ray_y)
    outline = np.empty(labels.size, np.int32)
    length = _add_up(labels, points, cloud.colors, cut.shapes, cut.sags, sums, colors, outline)
    _find_extents(labels, outline[:length], points, directions, lows, highs)
    slack = STEEPEST / cloud.focal
    _look_outwards(labels, outline[:length], cloud.z, cut.shapes, slack, noise, sums, met, borders)
    sums[:, BEND] *= 2 * (cloud.focal / REACH) ** 2  # from a sag to a curvature, per metre
    return Patches(sums, lows, highs, colors, met, borders)


@kernel
def _add_up(
    labels: Labels,
    points: tuple[Floats, Floats, Floats],
    bins: NDArray[np.uint8],
    shapes: Shapes,
    sags: Floats,
    sums: Doubles,
    colors: Floats,
    outline: NDArray[np.int32],
) -> int:
    """Also lists the pixels of all outlines, and returns their number."""
    z, ray_x, ray_y = points
    length = 0
    for v in range(labels.shape[0]):
        for u in range(labels.shape[1]):
            k = labels[v, u]
            if k == 0:
                continue
            sums[k, PIXELS] += 1
            sums[k, X] += z[v, u] * ray_x[u]
            sums[k, Y] += z[v, u] * ray_y[v]
            sums[k, Z] += z[v, u]
            colors[k, bins[v, u]] += 1
            if shapes[v, u] == SMOOTH:
                sums[k, SMOOTH_PIXELS] += 1
                sums[k, BEND] += sags[v, u]
            if (
                not labels[v, u - 1]
                == labels[v, u + 1]
                == labels[v - 1, u]
                == labels[v + 1, u]
                == k
            ):
                outline[length] = v * labels.shape[1] + u
                length += 1
    return length


@kernel
def _find_extents(
    labels: Labels,
    outline: NDArray[np.int32],
    points: tuple[Floats, Floats, Floats],
    directions: Floats,
    lows: Floats,
    highs: Floats,
) -> None:
    """A smooth patch's extremes are on its outline, or nearly."""
    z, ray_x, ray_y = points
    for pixel in outline:
        v, u = pixel // labels.shape[1], pixel % labels.shape[1]
        k = labels[v, u]
        for column in range(lows.shape[1]):
            value = np.float32(u if column == COLUMN else v)
            if column >= HEIGHT:
                d = column - HEIGHT
                along = ray_x[u] * directions[d, 0] + ray_y[v] * directions[d, 1] + directions[d, 2]
                value = z[v, u] * along
            lows[k, column] = min(lows[k, column], value)
            highs[k, column] = max(highs[k, column], value)


@kernel
def _look_outwards(
    labels: Labels,
    outline: NDArray[np.int32],
    z: Floats,
    shapes: Shapes,
    slack: float,
    noise: float,
    sums: Doubles,
    met: Mask,
    borders: NDArray[np.int32],
) -> None:
    """From each outline pixel, look across any missing readings at what comes next."""
    rows, columns = z.shape
    for pixel in outline:
        v, u = pixel // columns, pixel % columns
        k = labels[v, u]
        for dv, du in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            row, column, gap = v + dv, u + du, 0
            inside = 0 < row < rows - 1 and 0 < column < columns - 1
            while inside and z[row, column] == 0 and gap < WIDEST_SHADOW:
                row, column, gap = row + dv, column + du, gap + 1
                inside = 0 < row < rows - 1 and 0 < column < columns - 1
            other, step = labels[row, column], z[row, column] - z[v, u]
            if other == k:
                continue
            sums[k, OUTLINE] += 1
            sums[k, CUT] += not inside
            if not inside or z[row, column] == 0:
                continue
            level = abs(step) < jump_at(z[v, u], slack, noise) * (1 + min(gap, 2) / 4)
            if other == 0:
                sums[k, ON_ROOM if level else BEFORE_ROOM if step > 0 else BEHIND_ROOM] += 1
            elif not level or gap <= REACH:
                near = max(shapes[v, u], shapes[v - dv, u - du])
                bent = max(near, shapes[row, column], shapes[row + dv, column + du])
                touching = CONCAVE if bent == VALLEY else CONVEX
                borders[k, other, touching if level else IN_FRONT if step > 0 else BEHIND] += 1
                met[k, other] = met[other, k] = True
