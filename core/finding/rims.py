"""What happens along a mask's outline: a real object's is an edge in depth or in colour."""

from typing import NamedTuple

import numpy as np

from core.finding.standing_out import StandingOut
from core.frame import Box, Doubles, Floats, Mask
from core.system.kernels import kernel

STEP = 3  # grid pixels to each side, since depth and colour are seldom aligned any better
WIDEST_SHADOW = 12  # grid pixels without a reading that are looked across
LEAST_RISE_M = 0.003
STEEPEST = 0.012  # of the depth, per pixel: a surface that slopes more is not continued
CLEAR_CONTRAST = 15.0  # in Lab
LENGTH, CUT, CONTRAST, IN_FRONT, HIDDEN, ON_SURFACE, JOINED = range(7)


class Rim(NamedTuple):
    """All but the length are shares of the outline."""

    length: float  # in grid pixels
    cut: float  # by the picture's edge; the others are shares of the rest
    contrast: float  # in colour
    in_front: float  # of what is outside, were that continued beneath it
    hidden: float  # behind what is outside
    on_surface: float  # flush with a surface, and in another colour
    joined: float  # flush with something that is no surface, and in another colour


def rim_of(box: Box, mask: Mask, scene: StandingOut) -> Rim:
    cloud, noise = scene.room.cloud, scene.room.waviness
    sums = _walk(mask, box.left, box.top, cloud.z, scene.z, scene.lab, scene.surface, noise)
    length, cut, *others = sums.tolist()
    return Rim(length, cut / length, *(each / max(length - cut, 1) for each in others))


@kernel
def _walk(
    mask: Mask, left: int, top: int, z: Floats, filled: Floats, lab: Floats, on: Mask, noise: float
) -> Doubles:
    sums = np.zeros(JOINED + 1)
    for v in range(mask.shape[0]):
        for u in range(mask.shape[1]):
            for dv, du in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                if not mask[v, u] or _is_set(mask, v + dv, u + du):
                    continue
                sums[LENGTH] += 1
                row, column = top + v + STEP * dv, left + u + STEP * du
                if not _is_inside(z.shape, row, column):
                    sums[CUT] += 1
                    continue
                inwards = 0
                while inwards < STEP - 1 and _is_set(
                    mask, v - 2 * (inwards + 1) * dv, u - 2 * (inwards + 1) * du
                ):
                    inwards += 1
                inner = top + v - inwards * dv, left + u - inwards * du
                contrast = _contrast(lab, inner, (row - dv, column - du))
                sums[CONTRAST] += contrast
                here = filled[inner]
                there, beneath = _beyond(z, filled, row, column, dv, du, STEP + inwards)
                tolerance = LEAST_RISE_M + 2 * noise * here * here
                if beneath - here > tolerance:
                    sums[IN_FRONT] += 1
                elif here - there > 4 * tolerance:
                    sums[HIDDEN] += 1
                else:
                    sums[ON_SURFACE if on[row, column] else JOINED] += contrast
    return sums


@kernel
def _is_inside(shape: tuple[int, int], row: int, column: int) -> bool:
    return 0 <= row < shape[0] and 0 <= column < shape[1]


@kernel
def _is_set(mask: Mask, row: int, column: int) -> bool:
    return _is_inside(mask.shape, row, column) and mask[row, column]


@kernel
def _contrast(lab: Floats, first: tuple[int, int], second: tuple[int, int]) -> float:
    square = 0.0
    for channel in range(3):
        square += (lab[first[0], first[1], channel] - lab[second[0], second[1], channel]) ** 2
    return min(square**0.5 / CLEAR_CONTRAST, 1.0)


@kernel
def _beyond(
    z: Floats, filled: Floats, row: int, column: int, dv: int, du: int, back: int
) -> tuple[float, float]:
    """The next depth outwards, and that of its surface if it went on `back` pixels inwards."""
    for gap in range(WIDEST_SHADOW):
        v, u = row + gap * dv, column + gap * du
        if not _is_inside(z.shape, v + STEP * dv, u + STEP * du):
            break
        if z[v, u] > 0:
            slope = (z[v, u] - filled[v + STEP * dv, u + STEP * du]) / STEP
            return z[v, u], z[v, u] + slope * (back + gap) * (abs(slope) < STEEPEST * z[v, u])
    return filled[row, column], filled[row, column]
