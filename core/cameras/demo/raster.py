"""The per-pixel work of drawing: two flat panels, then triangles with smoothed edges.

Colours are worked on as four 16-bit lanes of one integer, so that one multiplication scales them
all. Distance is kept as nearness, 1/z, which unlike z varies evenly across the screen.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from core.frame import Floats, Picture

Texels = NDArray[np.uint32]  # bytes: red, green, blue, and opacity (in textures) or glare
Indices = NDArray[np.int32]

OPAQUE = 127  # not 255, which would carry the top lane into the sign bit
_LANES = 0x00FF00FF00FF00FF
_COLOR_LANES = 0x000000FF00FF00FF
_ONE_IN_EACH_LANE = 0x0001000100010001
# A rotated grid gives nearly upright and nearly level edges four steps of cover, and not two.
_SAMPLE_X = (-0.125, 0.375, 0.125, -0.375)
_SAMPLE_Y = (-0.375, -0.125, 0.375, 0.125)
_NEAREST_M = 0.05  # triangles that come closer are left out
_SAME_SURFACE = 0.995  # the least ratio of nearness between samples that are shaded as one


class Canvas(NamedTuple):
    color: Texels
    nearness: Floats  # 1/m
    owner: NDArray[np.int16]  # the body seen in each pixel, or -1


class Scenery(NamedTuple):
    """Bodies, flattened into the arrays that are drawn."""

    vertices: Floats  # position (3), normal (3), place in the atlas (2), daylight, gloss
    triangles: Indices  # three vertices, and the part that they belong to
    starts: Indices  # each body's first vertex and first triangle, and then the ends
    atlas: Texels
    lighting: Floats  # diffuse light and highlight, by a normal's y and x in the camera


def texels(rgb: Picture, opacity: Picture | None = None) -> Texels:
    rgba = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)
    rgba[..., 3] = OPAQUE if opacity is None else opacity
    return rgba.view(np.uint32)[..., 0]


_kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
# Helpers only read their arrays, and counting references to them would cost more than they do.
_helper = njit(
    fastmath=True,
    error_model="numpy",
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)


@_helper
def _spread(texel: np.uint32) -> int:
    return (int(np.int64(texel)) | np.int64(texel) << 24) & _LANES


@_helper
def _gather(lanes: int) -> np.uint32:
    return np.uint32(lanes | lanes >> 24)


@_helper
def _mix(first: int, second: int, share: int) -> int:
    """`share` 256ths of the second colour."""
    return (first * (256 - share) + second * share) >> 8 & _LANES


@_helper
def _sample(texture: Texels, u: float, v: float) -> int:
    """Bilinear, with the edges continued outwards."""
    fine_u = min(max(int(u * 256), 0), 256 * texture.shape[1] - 257)
    fine_v = min(max(int(v * 256), 0), 256 * texture.shape[0] - 257)
    x, y, one = np.uintp(fine_u >> 8), np.uintp(fine_v >> 8), np.uintp(1)
    upper = _mix(_spread(texture[y, x]), _spread(texture[y, x + one]), fine_u & 255)
    lower = _mix(_spread(texture[y + one, x]), _spread(texture[y + one, x + one]), fine_u & 255)
    return _mix(upper, lower, fine_v & 255)


@_kernel
def draw_room(canvas: Canvas, table: Texels, wall: Texels, views: Floats) -> None:
    """Each of the two `views` takes a pixel's (x, y, 1) to its panel's (u, v, 1) times nearness."""
    color, nearness, owner = canvas
    for y in range(color.shape[0]):
        for x in range(color.shape[1]):
            u, v, near = _look(views, 0, x, y)
            lanes = _sample(table, u, v) if near > 0 and v > 0 else 0
            opacity = lanes >> 48
            if opacity < OPAQUE:
                u, v, behind = _look(views, 1, x, y)
                lanes = _mix(_sample(wall, u, v), lanes, 2 * opacity)
                near = near if 2 * opacity > OPAQUE else behind
            color[y, x], nearness[y, x], owner[y, x] = _gather(lanes & _COLOR_LANES), near, -1


@_helper
def _look(views: Floats, panel: int, column: int, row: int) -> tuple[float, float, float]:
    x, y = np.float32(column), np.float32(row)
    near = views[panel, 2, 0] * x + views[panel, 2, 1] * y + views[panel, 2, 2]
    u = views[panel, 0, 0] * x + views[panel, 0, 1] * y + views[panel, 0, 2]
    v = views[panel, 1, 0] * x + views[panel, 1, 1] * y + views[panel, 1, 2]
    return u / near, v / near, near


@_kernel
def draw_bodies(
    canvas: Canvas,
    scenery: Scenery,
    order: Indices,
    views: Floats,
    screen: Floats,
    sample_nearness: Floats,
    sample_triangles: Indices,
) -> None:
    """Draw bodies, farthest first so that edges blend with what is behind them.

    A body's view has five rows: its projection, then the camera's x and y of a normal.
    The last three arguments are scratch: five values a vertex, and twice four a pixel.
    """
    for body in order:
        tile = _project(scenery, body, views, screen, canvas.color.shape)
        left, top, right, bottom = tile
        for pixel in range(max(right - left, 0) * max(bottom - top, 0)):
            for k in range(4):
                sample_nearness[pixel, k] = 0
        for triangle in range(scenery.starts[body, 1], scenery.starts[body + 1, 1]):
            _cover(scenery.triangles, triangle, screen, tile, sample_nearness, sample_triangles)
        _resolve(canvas, scenery, body, screen, tile, sample_nearness, sample_triangles)


_Tile = tuple[int, int, int, int]


@_helper
def _project(
    scenery: Scenery, body: int, views: Floats, screen: Floats, shape: tuple[int, int]
) -> _Tile:
    """Give each vertex its x, y, nearness and normal on screen; return the pixels they span."""
    vertices = scenery.vertices
    left, top, right, bottom = shape[1], shape[0], 0, 0
    for i in range(scenery.starts[body, 0], scenery.starts[body + 1, 0]):
        for row in range(5):
            total, first = views[body, row, 3], 0 if row < 3 else 3
            for axis in range(3):
                total += views[body, row, axis] * vertices[i, first + axis]
            screen[i, row] = total
        near = 1 / max(screen[i, 2], _NEAREST_M / 2)
        x, y = screen[i, 0] * near, screen[i, 1] * near
        screen[i, 0], screen[i, 1], screen[i, 2] = x, y, near
        left, right = min(left, int(x)), max(right, int(x) + 2)
        top, bottom = min(top, int(y)), max(bottom, int(y) + 2)
    return max(left, 0), max(top, 0), min(right, shape[1]), min(bottom, shape[0])


@_helper
def _cover(
    triangles: Indices, triangle: int, screen: Floats, tile: _Tile, nearness: Floats, seen: Indices
) -> None:
    """Claim the samples where this triangle faces the camera and is the nearest so far."""
    a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
    ax, ay, near_a = screen[a, 0], screen[a, 1], screen[a, 2]
    bx, by, near_b = screen[b, 0], screen[b, 1], screen[b, 2]
    cx, cy, near_c = screen[c, 0], screen[c, 1], screen[c, 2]
    area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    if area < 1e-4 or max(near_a, near_b, near_c) > 1 / _NEAREST_M:
        return
    left, top, right, bottom = tile
    x_from, x_to = max(int(min(ax, bx, cx) + 0.625), left), min(int(max(ax, bx, cx) + 1.375), right)
    y_from, y_to = max(int(min(ay, by, cy) + 0.625), top), min(int(max(ay, by, cy) + 1.375), bottom)
    for y in range(y_from, y_to):
        for x in range(x_from, x_to):
            pixel = np.uintp((y - top) * (right - left) + x - left)
            for k in range(4):
                dx, dy = np.float32(x + _SAMPLE_X[k]) - ax, np.float32(y + _SAMPLE_Y[k]) - ay
                to_b, to_c = dx * (cy - ay) - dy * (cx - ax), dy * (bx - ax) - dx * (by - ay)
                near = near_a + (to_b * (near_b - near_a) + to_c * (near_c - near_a)) / area
                wins = (min(to_b, to_c, area - to_b - to_c) >= -1e-4) & (near > nearness[pixel, k])
                nearness[pixel, k] = near if wins else nearness[pixel, k]
                seen[pixel, k] = triangle if wins else seen[pixel, k]


@_helper
def _resolve(
    canvas: Canvas,
    scenery: Scenery,
    body: int,
    screen: Floats,
    tile: _Tile,
    nearness: Floats,
    seen: Indices,
) -> None:
    """Shade a pixel once inside a surface, and each of its samples on an edge."""
    left, top, right, bottom = tile
    for y in range(top, bottom):
        for x in range(left, right):
            pixel, behind = (y - top) * (right - left) + x - left, canvas.nearness[y, x]
            n0, n1, n2, n3 = (
                nearness[pixel, 0],
                nearness[pixel, 1],
                nearness[pixel, 2],
                nearness[pixel, 3],
            )
            nearest, farthest = max(n0, n1, n2, n3), min(n0, n1, n2, n3)
            if nearest <= behind:
                continue
            inside = farthest > max(behind, _SAME_SURFACE * nearest) and _one_part(
                scenery.triangles, seen, pixel
            )
            total = 0
            for k in range(1 if inside else 4):
                if nearness[pixel, k] > behind:
                    total += _shade(
                        scenery, screen, seen[pixel, k], x + _SAMPLE_X[k], y + _SAMPLE_Y[k]
                    )
                else:
                    total += _spread(canvas.color[y, x])
            canvas.color[y, x] = _gather(total if inside else total >> 2 & _LANES)
            if n0 > behind:
                canvas.nearness[y, x], canvas.owner[y, x] = n0, body


@_helper
def _one_part(triangles: Indices, seen: Indices, pixel: int) -> bool:
    differences = 0
    for k in range(1, 4):
        differences |= triangles[seen[pixel, k], 3] ^ triangles[seen[pixel, 0], 3]
    return differences == 0


@_helper
def _shade(scenery: Scenery, screen: Floats, triangle: int, x: float, y: float) -> int:
    vertices, triangles, _, atlas, lighting = scenery
    a, b, c = (
        np.uintp(triangles[triangle, 0]),
        np.uintp(triangles[triangle, 1]),
        np.uintp(triangles[triangle, 2]),
    )
    ax, ay = screen[a, 0] - x, screen[a, 1] - y
    bx, by = screen[b, 0] - x, screen[b, 1] - y
    cx, cy = screen[c, 0] - x, screen[c, 1] - y
    wa = (bx * cy - by * cx) * screen[a, 2]
    wb = (cx * ay - cy * ax) * screen[b, 2]
    wc = (ax * by - ay * bx) * screen[c, 2]
    scale = 1 / (wa + wb + wc)
    corners = a, b, c, wa * scale, wb * scale, wc * scale
    last = len(lighting) - 1
    column = np.uintp(min(max(int((1 + _blend(screen, 3, corners)) * last / 2), 0), last))
    row = np.uintp(min(max(int((1 + _blend(screen, 4, corners)) * last / 2), 0), last))
    daylight = _blend(vertices, 8, corners)
    diffuse = min(int(256 * lighting[row, column, 0] * daylight), 256)
    highlight = int(256 * lighting[row, column, 1] * vertices[a, 9])
    paint = _sample(atlas, _blend(vertices, 6, corners), _blend(vertices, 7, corners))
    white = 255 * _ONE_IN_EACH_LANE & _COLOR_LANES | OPAQUE << 48
    return _mix(paint * diffuse >> 8 & _COLOR_LANES, white, highlight)


@_helper
def _blend(
    values: Floats, column: int, corners: tuple[int, int, int, float, float, float]
) -> float:
    a, b, c, wa, wb, wc = corners
    return wa * values[a, column] + wb * values[b, column] + wc * values[c, column]
