"""Cutting what stands out from the room into smooth patches, and noting how they meet."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Floats, Mask
from core.scene.kernel import kernel
from core.scene.cloud import Cloud, Labels
from core.scene.colors import BINS
from core.scene.planes import Doubles

Shapes = NDArray[np.uint8]

REACH = 3  # grid pixels to each side over which a bend is measured
STEEPEST = 5.0  # depth per unit of width, 79°: between neighbours, any more is a jump
VALLEY_COSINE = 0.88  # a hollow bend of 28° is a crease
RIDGE_COSINE = 0.75  # an outward bend of 41° is an edge
FEWEST_CORE_PIXELS = 10
MOST_PATCHES = 200
DIRECTIONS = 8  # along which a patch's extent on the ground is kept

# What the surface does at a pixel.
SMOOTH, RIDGE, VALLEY, EMPTY = range(4)
# How one patch meets another, per pixel of their border.
CONVEX, CONCAVE, IN_FRONT, BEHIND = range(4)
# Columns of `Patches.sums`.
PIXELS, X, Y, Z, BEND, BENDS, OUTLINE, ON_ROOM, BEFORE_ROOM, BEHIND_ROOM, CUT = range(11)
# Columns of `Patches.lows` and `Patches.highs`.
COLUMN, ROW, HEIGHT, GROUND = range(4)


@dataclass(frozen=True, eq=False)
class Patches:
    """Row k of each table is the patch labelled k; row 0 is unused."""

    labels: Labels
    sums: Doubles
    lows: Floats
    highs: Floats
    colors: Floats  # pixels in each colour bin
    met: Mask  # patch x patch
    borders: NDArray[np.int32]  # patch x patch x way of meeting


def label_patches(cloud: Cloud, loose: Floats, noise: float) -> Labels:
    return _cut(cloud, loose, noise)[0]


def _cut(cloud: Cloud, loose: Floats, noise: float) -> tuple[Labels, Floats, Shapes, Floats]:
    """Patches start from the smooth areas between creases and edges."""
    slack = STEEPEST / cloud.focal
    z = _smoothed(loose, slack, noise)
    shapes, bends = _shapes(z, cloud.ray_x, cloud.ray_y, slack, noise)
    _, labels = cv2.connectedComponents((shapes == SMOOTH).view(np.uint8), connectivity=4)
    sizes = np.bincount(labels[shapes == SMOOTH], minlength=1)
    kept = np.argsort(-sizes, kind="stable")[:MOST_PATCHES]
    kept = kept[sizes[kept] >= FEWEST_CORE_PIXELS]
    renumbered = np.zeros(len(sizes), np.int32)
    renumbered[kept] = np.arange(1, len(kept) + 1)
    _spread(labels, renumbered, z, slack, noise)
    return labels, z, shapes, bends


def cut_patches(cloud: Cloud, loose: Floats, noise: float, axes: Doubles) -> Patches:
    """`axes` holds two directions along the ground, and up."""
    labels, z, shapes, bends = _cut(cloud, loose, noise)
    slack = STEEPEST / cloud.focal
    angles = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    along = np.stack([np.cos(angles), np.sin(angles)], 1) @ axes[:2]
    directions = np.concatenate([axes[2:], along]).astype(np.float32)
    count = labels.max() + 1
    sums, colors = np.zeros((count, CUT + 1)), np.zeros((count, BINS), np.float32)
    met = np.zeros((count, count), np.bool_)
    lows = np.full((count, GROUND + DIRECTIONS), np.inf, np.float32)
    highs = -lows
    borders = np.zeros((count, count, BEHIND + 1), np.int32)
    _add_up(
        labels,
        z,
        cloud.ray_x,
        cloud.ray_y,
        cloud.colors,
        bends,
        directions,
        sums,
        colors,
        lows,
        highs,
    )
    _walk_borders(labels, cloud.z, shapes, slack, noise, sums, met, borders)
    sums[:, BEND] *= 2 * (cloud.focal / REACH) ** 2  # to a curvature, per metre
    return Patches(labels, sums, lows, highs, colors, met, borders)


@kernel
def _jump(z: float, slack: float, noise: float) -> float:
    """The largest step in depth between neighbouring pixels of one surface."""
    return z * (slack + 2 * noise * z)


@kernel
def _smoothed(z: Floats, slack: float, noise: float) -> Floats:
    """Average opposite neighbours in pairs, which leaves slopes and outlines where they are."""
    rows, columns = z.shape
    result = np.zeros((rows, columns), np.float32)
    for v in range(1, rows - 1):
        for u in range(1, columns - 1):
            here = z[v, u]
            if here == 0:
                continue
            jump, total, count = _jump(here, slack, noise), here + 0.0, 1
            for dv, du in ((0, 1), (1, 0), (1, 1), (1, -1)):
                before, after = z[v - dv, u - du], z[v + dv, u + du]
                if abs(before - here) < jump and abs(after - here) < jump:
                    total, count = total + before + after, count + 2
            result[v, u] = total / count
    return result


@kernel
def _shapes(
    z: Floats, ray_x: Floats, ray_y: Floats, slack: float, noise: float
) -> tuple[Shapes, Floats]:
    """Mark creases and edges. Also give the sideways bend of smooth pixels: hollow is positive."""
    rows, columns = z.shape
    shapes = np.empty((rows, columns), np.uint8)
    bends = np.zeros((rows, columns), np.float32)
    for v in range(rows):
        for u in range(columns):
            here = z[v, u]
            shapes[v, u] = EMPTY
            if here == 0:
                continue
            jump, shape, sideways = _jump(here, slack, noise), SMOOTH, 0.0
            for near in (z[v, u - 1], z[v, u + 1], z[v - 1, u], z[v + 1, u]):
                if near > 0 and here - near > jump:
                    shape = VALLEY
            for dv, du in ((0, REACH), (REACH, 0), (REACH - 1, REACH - 1), (REACH - 1, 1 - REACH)):
                if not (dv <= v < rows - dv and abs(du) <= u < columns - abs(du)):
                    continue
                before, after = z[v - dv, u - du], z[v + dv, u + du]
                if max(abs(before - here), abs(after - here)) > REACH * jump:
                    continue
                sag = (1 / before + 1 / after) / 2 - 1 / here
                if dv == 0:
                    sideways = sag
                if abs(sag) < noise:
                    continue
                x, y = here * ray_x[u], here * ray_y[v]
                ax, ay, az = x - before * ray_x[u - du], y - before * ray_y[v - dv], here - before
                bx, by, bz = after * ray_x[u + du] - x, after * ray_y[v + dv] - y, after - here
                lengths = ((ax * ax + ay * ay + az * az) * (bx * bx + by * by + bz * bz)) ** 0.5
                cosine = (ax * bx + ay * by + az * bz) / lengths
                if cosine < (VALLEY_COSINE if sag > 0 else RIDGE_COSINE):
                    shape = max(shape, VALLEY if sag > 0 else RIDGE)
            shapes[v, u] = shape
            bends[v, u] = sideways + 1e-12 if shape == SMOOTH else 0.0
    return shapes, bends


@kernel
def _spread(
    labels: Labels, renumbered: NDArray[np.int32], z: Floats, slack: float, noise: float
) -> None:
    """Give each crease and edge pixel to the nearest patch that reaches it without a jump."""
    rows, columns = z.shape
    queue = np.empty(rows * columns, np.int32)
    done = taken = 0
    for v in range(rows):
        for u in range(columns):
            labels[v, u] = renumbered[labels[v, u]]
            if labels[v, u]:
                queue[taken] = v * columns + u
                taken += 1
    while done < taken:
        row, column = divmod(queue[done], columns)
        done += 1
        here = z[row, column]
        jump = _jump(here, slack, noise)
        for v, u in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if labels[v, u] == 0 and abs(z[v, u] - here) < jump:
                labels[v, u], queue[taken] = labels[row, column], v * columns + u
                taken += 1


@kernel
def _add_up(
    labels: Labels,
    z: Floats,
    ray_x: Floats,
    ray_y: Floats,
    bins: NDArray[np.uint8],
    bends: Floats,
    directions: Floats,
    sums: Doubles,
    colors: Floats,
    lows: Floats,
    highs: Floats,
) -> None:
    for v in range(labels.shape[0]):
        for u in range(labels.shape[1]):
            k = labels[v, u]
            if k == 0:
                continue
            depth = z[v, u]
            x, y = depth * ray_x[u], depth * ray_y[v]
            sums[k, PIXELS] += 1
            sums[k, X] += x
            sums[k, Y] += y
            sums[k, Z] += depth
            colors[k, bins[v, u]] += 1
            sums[k, BEND] += bends[v, u]
            sums[k, BENDS] += bends[v, u] != 0
            if labels[v, u - 1] == labels[v, u + 1] == labels[v - 1, u] == labels[v + 1, u] == k:
                continue  # a smooth patch's extremes are on its outline, or nearly
            lows[k, COLUMN], highs[k, COLUMN] = min(lows[k, COLUMN], u), max(highs[k, COLUMN], u)
            lows[k, ROW], highs[k, ROW] = min(lows[k, ROW], v), max(highs[k, ROW], v)
            for d in range(len(directions)):
                along = x * directions[d, 0] + y * directions[d, 1] + depth * directions[d, 2]
                lows[k, HEIGHT + d] = min(lows[k, HEIGHT + d], along)
                highs[k, HEIGHT + d] = max(highs[k, HEIGHT + d], along)


@kernel
def _walk_borders(
    labels: Labels,
    z: Floats,
    shapes: Shapes,
    slack: float,
    noise: float,
    sums: Doubles,
    met: Mask,
    borders: NDArray[np.int32],
) -> None:
    """From each outline pixel, look outwards, across a few missing readings, at what comes next."""
    rows, columns = z.shape
    for v in range(rows):
        for u in range(columns):
            k = labels[v, u]
            if k == 0:
                continue
            for dv, du in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                row, column, gap = v + dv, u + du, 0
                if labels[row, column] == k:
                    continue
                inside = 0 < row < rows - 1 and 0 < column < columns - 1
                while inside and z[row, column] == 0 and gap < 4 * REACH:
                    row, column, gap = row + dv, column + du, gap + 1
                    inside = 0 < row < rows - 1 and 0 < column < columns - 1
                other, step = labels[row, column], z[row, column] - z[v, u]
                level = abs(step) < _jump(z[v, u], slack, noise) * (1 + min(gap, 2) / 4)
                sums[k, OUTLINE] += other != k
                if not inside:
                    sums[k, CUT] += 1
                elif z[row, column] == 0 or other == k:
                    continue
                elif other == 0:
                    sums[k, ON_ROOM if level else BEFORE_ROOM if step > 0 else BEHIND_ROOM] += 1
                elif not level:
                    met[k, other] = met[other, k] = True
                    borders[k, other, IN_FRONT if step > 0 else BEHIND] += 1
                elif gap <= REACH:
                    near = (shapes[v, u], shapes[v - dv, u - du], shapes[row, column])
                    creased = VALLEY in near or shapes[row + dv, column + du] == VALLEY
                    met[k, other] = met[other, k] = True
                    borders[k, other, CONCAVE if creased else CONVEX] += 1
