"""Cutting a depth picture into smooth patches, along its jumps, creases and edges."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Floats
from core.kernels import kernel
from core.scene.cloud import Cloud, Labels

Shapes = NDArray[np.uint8]

REACH = 3  # grid pixels to each side over which a bend is measured
STEEPEST = 5.0  # depth per unit of width, 79°: between neighbours, any more is a jump
VALLEY_COSINE = 0.88  # a hollow bend of 28° is a crease
RIDGE_COSINE = 0.75  # an outward bend of 41° is an edge
FEWEST_SMOOTH_PIXELS = 10
MOST_PATCHES = 200

# What the surface does at a pixel.
EMPTY, SMOOTH, RIDGE, VALLEY = range(4)


@dataclass(frozen=True, eq=False)
class Cut:
    labels: Labels  # none along the grid's edge, so every labelled pixel has four neighbours
    count: int  # of patches
    z: Floats  # smoothed
    shapes: Shapes
    sags: Floats  # inverse depth behind the sideways chord: positive where hollow


def cut(cloud: Cloud, loose: Floats, noise: float, far_m: float = np.inf) -> Cut:
    slack = STEEPEST / cloud.focal
    z, sags = np.zeros((2, *loose.shape), np.float32)
    shapes = np.zeros(loose.shape, np.uint8)
    _smooth(loose, slack, noise, far_m, z)
    _mark_shapes(z, cloud.ray_x, cloud.ray_y, slack, noise, shapes, sags)
    smooth = (shapes == SMOOTH).view(np.uint8)
    count, labels = cv2.connectedComponents(smooth, connectivity=4)
    sizes = count_labels(labels, np.zeros(count, np.int32))
    kept = np.argsort(-sizes, kind="stable")[:MOST_PATCHES]
    kept = kept[sizes[kept] >= FEWEST_SMOOTH_PIXELS]
    renumbered = np.zeros(count, np.int32)
    renumbered[kept] = np.arange(1, len(kept) + 1)
    _spread(labels, renumbered, z, shapes, slack, noise, np.empty(z.size, np.int32))
    return Cut(labels, len(kept), z, shapes, sags)


@kernel
def count_labels(labels: Labels, sizes: NDArray[np.int32]) -> NDArray[np.int32]:
    for v in range(labels.shape[0]):
        for u in range(labels.shape[1]):
            if labels[v, u]:
                sizes[labels[v, u]] += 1
    return sizes


@kernel
def jump_at(z: float, slack: float, noise: float) -> float:
    """The largest step in depth between neighbouring pixels of one surface."""
    return z * (slack + 2 * noise * z)


@kernel
def _smooth(z: Floats, slack: float, noise: float, far_m: float, result: Floats) -> None:
    """Average opposite neighbours in pairs, which leaves slopes and outlines where they are."""
    rows, columns = z.shape
    for v in range(1, rows - 1):
        for u in range(1, columns - 1):
            here = z[v, u]
            if here == 0 or here > far_m:
                continue
            jump, total, count = jump_at(here, slack, noise), here + 0.0, 1
            for dv, du in ((0, 1), (1, 0), (1, 1), (1, -1)):
                before, after = z[v - dv, u - du], z[v + dv, u + du]
                if abs(before - here) < jump and abs(after - here) < jump:
                    total, count = total + before + after, count + 2
            result[v, u] = total / count


@kernel
def _mark_shapes(
    z: Floats,
    ray_x: Floats,
    ray_y: Floats,
    slack: float,
    noise: float,
    shapes: Shapes,
    sags: Floats,
) -> None:
    """Look along four lines through each pixel. The far side of a jump counts as a crease."""
    rows, columns = z.shape
    for v in range(rows):
        for u in range(columns):
            here = z[v, u]
            if here == 0:
                continue
            jump, shape = jump_at(here, slack, noise), SMOOTH
            for near in (z[v, u - 1], z[v, u + 1], z[v - 1, u], z[v + 1, u]):
                if near > 0 and here - near > jump:
                    shape = VALLEY
            for dv, du in ((0, REACH), (REACH, 0), (REACH - 1, REACH - 1), (REACH - 1, 1 - REACH)):
                if not (dv <= v < rows - dv and abs(du) <= u < columns - abs(du)):
                    continue
                before, after = z[v - dv, u - du], z[v + dv, u + du]
                if abs(before - here) > REACH * jump or abs(after - here) > REACH * jump:
                    continue
                sag = (here * (before + after) / 2 - before * after) / (before * here * after)
                if dv == 0:
                    sags[v, u] = sag
                if abs(sag) < noise:
                    continue
                x, y = here * ray_x[u], here * ray_y[v]
                ax, ay, az = x - before * ray_x[u - du], y - before * ray_y[v - dv], here - before
                bx, by, bz = after * ray_x[u + du] - x, after * ray_y[v + dv] - y, after - here
                along = ax * bx + ay * by + az * bz
                squares = (ax * ax + ay * ay + az * az) * (bx * bx + by * by + bz * bz)
                limit, bent = (VALLEY_COSINE, VALLEY) if sag > 0 else (RIDGE_COSINE, RIDGE)
                if along * abs(along) < limit * limit * squares and bent > shape:
                    shape = bent
            shapes[v, u] = shape


@kernel
def _spread(
    labels: Labels,
    renumbered: NDArray[np.int32],
    z: Floats,
    shapes: Shapes,
    slack: float,
    noise: float,
    queue: NDArray[np.int32],
) -> None:
    """Give each crease and edge pixel to the nearest patch that reaches it without a jump."""
    rows, columns = z.shape
    done = taken = 0
    for v in range(rows):
        for u in range(columns):
            if labels[v, u] == 0:
                continue
            labels[v, u] = renumbered[labels[v, u]]
            around = shapes[v - 1, u] | shapes[v + 1, u] | shapes[v, u - 1] | shapes[v, u + 1]
            if labels[v, u] and around > SMOOTH:
                queue[taken] = v * columns + u
                taken += 1
    while done < taken:
        row, column = queue[done] // columns, queue[done] % columns
        done += 1
        here = z[row, column]
        jump = jump_at(here, slack, noise)
        for v, u in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if labels[v, u] == 0 and z[v, u] > 0 and abs(z[v, u] - here) < jump:
                labels[v, u], queue[taken] = labels[row, column], v * columns + u
                taken += 1
