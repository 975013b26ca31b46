"""Cutting a depth picture into smooth patches, along its jumps, creases and edges."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Floats
from core.regions.cloud import LEAST_NOISE, Cloud, Labels
from core.system.kernels import fast_kernel, kernel

Shapes = NDArray[np.uint8]

REACH = 3  # grid pixels to each side over which a bend is measured
# The sideways one comes last, as it is its sags that are kept.
LINES = (REACH, 0), (REACH - 1, REACH - 1), (REACH - 1, 1 - REACH), (0, REACH)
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


def cut(cloud: Cloud, loose: Floats, noise: float, far_m: float = 1000) -> Cut:
    slack = STEEPEST / cloud.focal
    z, sags = np.zeros((2, *loose.shape), np.float32)
    shapes = np.zeros(loose.shape, np.uint8)
    _smooth(loose, slack, noise, far_m, z)
    _mark_jumps(z, slack, noise, shapes)
    for line in LINES:
        _mark_bends(z, (cloud.ray_x, cloud.ray_y), line, slack, noise, shapes, sags)
    smooth = (shapes == SMOOTH).view(np.uint8)
    count, labels = cv2.connectedComponents(smooth, connectivity=4)
    sizes = count_labels(labels, count)
    kept = np.argsort(-sizes, kind="stable")[:MOST_PATCHES]
    kept = kept[sizes[kept] >= FEWEST_SMOOTH_PIXELS]
    renumbered = np.zeros(count, np.int32)
    renumbered[kept] = np.arange(1, len(kept) + 1)
    _spread(labels, renumbered, z, shapes, slack, noise, np.empty(z.size, np.int32))
    return Cut(labels, len(kept), z, shapes, sags)


def without_flying_pixels(cloud: Cloud) -> Cloud:
    """Resizing depth with interpolation leaves readings in the air at every outline and hole."""
    z = cloud.z.copy()
    _drop_ramps(cloud.z, STEEPEST / cloud.focal, z)
    return replace(cloud, z=z)


@kernel
def count_labels(labels: Labels, count: int) -> NDArray[np.int32]:
    """The pixels that bear each of so many labels. Label 0 is not counted."""
    sizes = np.zeros(count, np.int32)
    for v in range(labels.shape[0]):
        for u in range(labels.shape[1]):
            if labels[v, u]:
                sizes[labels[v, u]] += 1
    return sizes


@kernel
def jump_at(z: np.float32, slack: float, noise: float) -> np.float32:
    """The largest step in depth between neighbouring pixels of one surface."""
    return z * (np.float32(slack) + np.float32(2 * noise) * z)


# The next four take whole rows without branching, which lets the compiler use vector instructions.
@fast_kernel
def _drop_ramps(z: Floats, slack: float, result: Floats) -> None:
    """A reading with a jump on either side of it is on no surface."""
    for v in range(1, len(z) - 1):
        above, row, below, kept = z[v - 1, 1:], z[v], z[v + 1, 1:], result[v, 1:]
        for u in range(len(row) - 2):
            here = row[u + 1]
            jump, is_flying = jump_at(here, slack, LEAST_NOISE), False
            for before, after in ((row[u], row[u + 2]), (above[u], below[u])):
                is_flying |= min(abs(before - here), abs(after - here)) > jump
            kept[u] = here * np.float32(not is_flying)


@fast_kernel
def _smooth(z: Floats, slack: float, noise: float, far_m: float, result: Floats) -> None:
    """Average opposite neighbours in pairs, which leaves slopes and outlines where they are."""
    far = np.float32(far_m)
    for v in range(1, len(z) - 1):
        above, row, below, smoothed = z[v - 1], z[v], z[v + 1], result[v, 1:]
        for u in range(len(row) - 2):
            here = row[u + 1]
            jump, total, count = jump_at(here, slack, noise), here, np.float32(1)
            for before, after in (
                (row[u], row[u + 2]),
                (above[u + 1], below[u + 1]),
                (above[u], below[u + 2]),
                (above[u + 2], below[u]),
            ):
                joined = np.float32(max(abs(before - here), abs(after - here)) < jump)
                total, count = total + joined * (before + after), count + joined + joined
            smoothed[u] = total / count * np.float32(here <= far)


@fast_kernel
def _mark_jumps(z: Floats, slack: float, noise: float, shapes: Shapes) -> None:
    """The far side of a jump counts as a crease."""
    for v in range(1, len(z) - 1):
        above, row, below, marks = z[v - 1, 1:], z[v], z[v + 1, 1:], shapes[v, 1:]
        for u in range(len(row) - 2):
            here = row[u + 1]
            limit, behind = here - jump_at(here, slack, noise), False
            for near in (row[u], row[u + 2], above[u], below[u]):
                behind |= (near > 0) & (near < limit)
            marks[u] = (here > 0) * (VALLEY if behind else SMOOTH)


@fast_kernel
def _mark_bends(
    z: Floats,
    rays: tuple[Floats, Floats],
    line: tuple[int, int],
    slack: float,
    noise: float,
    shapes: Shapes,
    sags: Floats,
) -> None:
    """Look this many rows and columns to either side of each pixel."""
    (ray_x, ray_y), (dv, du) = rays, line
    edge, least = abs(du), np.float32(noise)
    rays_before, rays_here, rays_after = ray_x[edge - du :], ray_x[edge:], ray_x[edge + du :]
    for v in range(dv, len(z) - dv):
        befores, heres, afters = z[v - dv, edge - du :], z[v, edge:], z[v + dv, edge + du :]
        y_before, y_here, y_after = ray_y[v - dv], ray_y[v], ray_y[v + dv]
        marks, row_sags = shapes[v, edge:], sags[v, edge:]
        for u in range(z.shape[1] - 2 * edge):
            before, here, after = befores[u], heres[u], afters[u]
            az, bz = here - before, after - here
            joined = max(abs(az), abs(bz)) < np.float32(REACH) * jump_at(here, slack, noise)
            product = max(before * here * after, np.float32(1e-9))
            sag = (here * (before + after) * np.float32(0.5) - before * after) / product
            row_sags[u] = sag = sag * np.float32(joined)
            x, y = here * rays_here[u], here * y_here
            ax, ay = x - before * rays_before[u], y - before * y_before
            bx, by = after * rays_after[u] - x, after * y_after - y
            along = ax * bx + ay * by + az * bz
            squares = (ax * ax + ay * ay + az * az) * (bx * bx + by * by + bz * bz)
            limit = np.float32(VALLEY_COSINE**2 if sag > 0 else RIDGE_COSINE**2)
            is_bent = (abs(sag) >= least) & (along * abs(along) < limit * squares)
            marks[u] = max(marks[u], np.uint8(is_bent * (VALLEY if sag > 0 else RIDGE)))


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
