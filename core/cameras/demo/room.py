"""The table top and the wall behind it, as flat pictures with their light painted in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from core.cameras.demo.lanes import OPAQUE, Texels, channels, texels
from core.cameras.demo.meshes import Body, Points
from core.frame import Floats, Picture

_TABLE_M = (-0.8, 0.36, 0.8, -0.64)  # left, far, right, near
_TABLE_PX = (1024, 640)
_WALL_M = (-2.4, 0.7, 2.4, -1.1)  # left, top, right, bottom
_WALL_PX = (1280, 480)
_WALL_Y_M = 0.95

_WOODS = ((214, 170, 120), (190, 140, 96), (224, 196, 152), (164, 116, 82))
_WALLS = ((104, 138, 140), (128, 140, 170), (150, 160, 132), (186, 150, 134))

# Where a point's shadow falls for each metre of its height: from the window, then from the room.
_WINDOW_SHADOWS = [(0.62 + dx, 0.42 + dy) for dx in (-0.13, 0.13) for dy in (-0.13, 0.13)]
_ROOM_SHADOWS = [(0.35, 0.0), (-0.35, 0.0), (0.0, 0.35), (0.0, -0.35)]
_SHADOW_SHRINK = 2  # shadows are soft enough to be drawn small


@dataclass(frozen=True)
class Panel:
    texture: Texels
    placement: Points  # 4x3: takes a texel's (column, row, 1) to the table's (x, y, z, 1)


def table(rng: Generator, style: int, scale: float) -> Panel:
    """A wooden top with rounded corners, `scale` times the usual size."""
    width, height = _TABLE_PX
    light = _grain(rng) * _smooth([[1.04, 1.0, 0.9, 0.8], [1.0, 1.04, 0.96, 0.84]], _TABLE_PX)
    outline = np.zeros((height, width), np.uint8)
    corners = np.array([(40, 40), (width - 40, 40), (width - 40, height), (40, height)])
    cv2.fillConvexPoly(outline, corners, OPAQUE)
    cv2.polylines(outline, [corners], isClosed=True, color=OPAQUE, thickness=64)
    # Darker grain is also redder, as in real wood.
    red, green, blue = _WOODS[style % len(_WOODS)]
    tones = [
        (light, red),
        (light * (0.8 + 0.2 * light), green),
        (light * (0.6 + 0.4 * light), blue),
    ]
    wood = cv2.merge([cv2.convertScaleAbs(shade, alpha=tone) for shade, tone in tones])
    x, y = _spans(_TABLE_M, _TABLE_PX) * scale
    return Panel(texels(wood, cv2.blur(outline, (3, 5))), np.array([x, y, (0, 0, 0), (0, 0, 1)]))


def shadowed(top: Panel, bodies: Sequence[Body]) -> Panel:
    """The table top under the shadows of bodies that stand on it."""
    to_texel = np.linalg.inv(top.placement[[0, 1, 3]])[:2] / _SHADOW_SHRINK
    size = _TABLE_PX[0] // _SHADOW_SHRINK, _TABLE_PX[1] // _SHADOW_SHRINK

    def shadow(slants: Sequence[tuple[float, float]], below_m: float, blur_px: float) -> Floats:
        shapes = sum(_silhouettes(bodies, slant, below_m, to_texel, size) for slant in slants)
        return cv2.GaussianBlur(np.float32(shapes) / len(slants), (0, 0), blur_px)

    light = (
        (1 - 0.3 * shadow(_WINDOW_SHADOWS, np.inf, 2.2))
        * (1 - 0.3 * shadow(_ROOM_SHADOWS, 0.07, 3.5))
        * (1 - 0.42 * shadow([(0.1, 0.0)], 0.003, 1.5))
    )
    level = cv2.resize(cv2.convertScaleAbs(light, alpha=255), _TABLE_PX)
    lit = cv2.merge([level, level, level, np.full_like(level, 255)])
    rgba = cv2.multiply(channels(top.texture), lit, scale=1 / 255)
    return replace(top, texture=rgba.view(np.uint32)[..., 0])


def wall(rng: Generator, style: int, scale: float) -> Panel:
    """Panelling under a rail, framed prints above it, and daylight across both."""
    paint = np.array(_WALLS[style % len(_WALLS)])
    picture = cv2.resize(np.full((1, 1, 3), (232, 226, 214), np.uint8), _WALL_PX)
    rail = 176
    picture[rail:] = paint
    for left in range(20, _WALL_PX[0], 96):
        for shift, tone in (2, 1.16), (0, 0.76):
            corners = (left + shift, rail + 24 + shift), (left + 76 + shift, 400 + shift)
            cv2.rectangle(picture, *corners, (paint * tone).tolist(), 2)
    picture[rail - 6 : rail + 3], picture[rail + 3 : rail + 7] = paint * 1.22, paint * 0.7
    for left in range(130, _WALL_PX[0] - 100, 190):
        _hang_print(picture, rng, left, rail - 22)
    daylight = _smooth([[0.95, 1.0, 1.02, 0.88, 0.72], [0.7, 0.74, 0.72, 0.62, 0.5]], _WALL_PX)
    lit = cv2.multiply(picture, cv2.merge([daylight] * 3), dtype=cv2.CV_8U)
    x, z = _spans(_WALL_M, _WALL_PX) * scale
    placement = np.array([x, (0, 0, _WALL_Y_M * scale), z, (0, 0, 1)])
    return Panel(texels(cv2.GaussianBlur(lit, (0, 0), 1.0)), placement)


def _hang_print(picture: Picture, rng: Generator, left: int, bottom: int) -> None:
    """Hills under a pale sky, in a dark frame."""
    right, top = left + 110, bottom - 84
    picture[top + 3 : bottom + 3, left + 3 : right + 3] = 196, 188, 176
    picture[top:bottom, left:right] = 84, 64, 52
    picture[top + 3 : bottom - 3, left + 3 : right - 3] = 248, 246, 240
    art = picture[top + 9 : bottom - 9, left + 9 : right - 9]
    art[:] = 240, 214, 176
    rows, columns = np.indices(art.shape[:2])
    for level, color in (34, (222, 150, 112)), (46, (128, 156, 150)), (58, (62, 96, 110)):
        art[rows > level + 5 * np.sin(columns / rng.uniform(9, 18) + rng.uniform(0, 6))] = color


def _grain(rng: Generator) -> Floats:
    """The brightness, around 1, of planks that run left to right."""
    width, height = _TABLE_PX
    plank = (width, height // 8)
    planks = []
    for _ in range(8):
        rings = _smooth(rng.normal(0, 2.4, (3, 5)) + np.c_[[0, 14, 28]], plank)
        fibres = _smooth(rng.normal(0, 0.018, (plank[1] // 3, 24)), plank)
        light = rng.uniform(0.95, 1.03) + 0.022 * np.sin(rings + 0.7 * np.sin(rings)) + fibres
        light[-2:] *= 0.86
        planks.append(light)
    return cv2.GaussianBlur(np.vstack(planks), (1, 5), 0)


def _smooth(values: Sequence[Sequence[float]] | Points, size: tuple[int, int]) -> Floats:
    return cv2.resize(np.array(values, np.float32), size, interpolation=cv2.INTER_CUBIC)


def _spans(edges_m: tuple[float, float, float, float], size: tuple[int, int]) -> Points:
    """How a texel's (column, row, 1) gives the two coordinates that vary over its panel."""
    left, top, right, bottom = edges_m
    return np.array([((right - left) / size[0], 0, left), (0, (bottom - top) / size[1], top)])


def _silhouettes(
    bodies: Sequence[Body],
    slant: tuple[float, float],
    below_m: float,
    to_texel: Points,
    size: tuple[int, int],
) -> Picture:
    """1 where light that falls at this slant is stopped by something lower than `below_m`."""
    image, fraction_bits = np.zeros(size[::-1], np.uint8), 4
    for grid in (part.grid for body in bodies for part in body):
        ground = grid[..., :2] + np.minimum(grid[..., 2:], below_m) * slant
        rings = ((ground @ to_texel[:, :2].T + to_texel[:, 2]) * 2**fraction_bits).astype(np.int32)
        for first in np.flatnonzero(grid[:-1, :, 2].min(axis=1) < below_m):
            band = cv2.convexHull(rings[first : first + 2].reshape(-1, 2))
            cv2.fillConvexPoly(image, band, 1, shift=fraction_bits)
    return image
