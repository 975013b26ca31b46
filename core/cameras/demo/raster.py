"""The per-pixel work of drawing: the room's two panels, then triangles with smoothed edges.

Distance is kept as nearness, 1/z, which unlike z varies evenly across the screen.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.cameras.demo.lanes import (
    ALL_LANES,
    COLOR_LANES,
    GLARING_WHITE,
    OPAQUE,
    Texels,
    gather,
    helper,
    kernel,
    mix,
    sample,
    spread,
)
from core.frame import Floats

Indices = NDArray[np.int32]
_Tile = tuple[int, int, int, int]  # left, top, right, bottom

# A row of pixels is four lines of samples, each shifted sideways by its own amount. That gives
# nearly upright and nearly level edges four steps of cover, where a square grid gives two.
LINES = 4
_LINE_SHIFTS = (-0.125, 0.375, -0.375, 0.125)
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


class Scratch(NamedTuple):
    screen: Floats  # each vertex's x, y and nearness, and its normal's x and y
    nearness: Floats  # of each sample, by line and column
    triangles: Indices  # what each sample sees


@kernel
def join_panels(canvas: Canvas, wall: Texels, planes: Floats) -> None:
    """Put the wall, as far down as it goes, behind the table top that the canvas holds.

    The two `planes` take a pixel's (x, y, 1) to the table's nearness and the wall's.
    """
    color, nearness, owner = canvas
    table_slope, wall_slope = planes[0, 0], planes[1, 0]
    for y in range(len(color)):
        table_start = planes[0, 1] * np.float32(y) + planes[0, 2]
        wall_start = planes[1, 1] * np.float32(y) + planes[1, 2]
        for x in range(color.shape[1]):
            on_table, column = color[y, x] >> 24 > OPAQUE // 2, np.float32(np.int32(x))
            start, slope = (table_start, table_slope) if on_table else (wall_start, wall_slope)
            nearness[y, x], owner[y, x] = start + slope * column, -1
        if y < len(wall):
            for x in range(color.shape[1]):
                top = spread(color[y, x])
                color[y, x] = gather(mix(spread(wall[y, x]), top, 2 * (top >> 48) + 1))
        for x in range(color.shape[1]):
            color[y, x] &= 0xFFFFFF  # from here on the last byte is glare


@kernel
def draw_bodies(
    canvas: Canvas, scenery: Scenery, order: Indices, views: Floats, scratch: Scratch
) -> None:
    """Draw bodies, farthest first so that edges blend with what is behind them.

    A body's view has five rows: its projection, then the camera's x and y of a normal.
    """
    for body in order:
        tile = _project(scenery, body, views, scratch.screen, canvas.color.shape)
        left, top, right, bottom = tile
        for line in range(LINES * top, LINES * bottom):
            for x in range(left, right):
                scratch.nearness[np.uintp(line), np.uintp(x)] = 0
        for triangle in range(scenery.starts[body, 1], scenery.starts[body + 1, 1]):
            _cover(scenery.triangles, triangle, tile, scratch)
        for y in range(top, bottom):
            for x in range(left, right):
                _resolve(canvas, scenery, body, scratch, np.uintp(x), np.uintp(y))


@helper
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


@helper
def _cover(triangles: Indices, triangle: int, tile: _Tile, scratch: Scratch) -> None:
    """Claim the samples where this triangle faces the camera and is the nearest so far."""
    screen, nearness, seen = scratch
    a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
    ax, ay, near_a = screen[a, 0], screen[a, 1], screen[a, 2]
    bx, by, near_b = screen[b, 0], screen[b, 1], screen[b, 2]
    cx, cy, near_c = screen[c, 0], screen[c, 1], screen[c, 2]
    area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    if area < 1e-4 or max(near_a, near_b, near_c) > 1 / _NEAREST_M:
        return
    per_x = ((near_b - near_a) * (cy - ay) - (near_c - near_a) * (by - ay)) / area
    per_y = ((near_c - near_a) * (bx - ax) - (near_b - near_a) * (cx - ax)) / area
    (y0, x0), (y1, x1), (y2, x2) = _top_to_bottom((ay, ax), (by, bx), (cy, cx))
    long, upper, lower = _slant(x0, y0, x2, y2), _slant(x0, y0, x1, y1), _slant(x1, y1, x2, y2)
    left, top, right, bottom = tile
    for line in range(max(_line_below(y0), LINES * top), min(_line_below(y2), LINES * bottom)):
        y, shift = _line_y(line), _LINE_SHIFTS[line & LINES - 1]
        one_side = x0 + long * (y - y0) - shift
        other_side = (x0 + upper * (y - y0) if y < y1 else x1 + lower * (y - y1)) - shift
        start = near_a + per_x * (shift - ax) + per_y * (y - ay)
        x = max(int(np.ceil(min(one_side, other_side))), left)
        end = min(max(one_side, other_side), right)
        while x < end:
            near, place = np.float32(start + per_x * x), (np.uintp(line), np.uintp(x))
            seen[place] = triangle if near > nearness[place] else seen[place]
            nearness[place] = max(near, nearness[place])
            x += 1


_Point = tuple[float, float]


@helper
def _top_to_bottom(a: _Point, b: _Point, c: _Point) -> tuple[_Point, _Point, _Point]:
    a, b = (a, b) if a[0] < b[0] else (b, a)
    b, c = (b, c) if b[0] < c[0] else (c, b)
    return (a, b, c) if a[0] < b[0] else (b, a, c)


@helper
def _slant(x0: float, y0: float, x1: float, y1: float) -> float:
    return (x1 - x0) / max(y1 - y0, 1e-6)


@helper
def _line_below(y: float) -> int:
    return int(np.ceil((y + 0.5) * LINES - 0.5))


@helper
def _line_y(line: int) -> float:
    return (line + 0.5) / LINES - 0.5


@helper
def _resolve(canvas: Canvas, scenery: Scenery, body: int, scratch: Scratch, x: int, y: int) -> None:
    """Shade a pixel once inside a surface, and each of its samples on an edge."""
    screen, nearness, seen = scratch
    first, behind = LINES * np.intp(y), canvas.nearness[y, x]
    nearest = farthest = nearness[first, x]
    for line in range(first + 1, first + LINES):
        nearest, farthest = max(nearest, nearness[line, x]), min(farthest, nearness[line, x])
    if nearest <= behind:
        return
    inside = farthest > max(behind, _SAME_SURFACE * nearest)
    if inside:
        for line in range(first + 1, first + LINES):
            inside &= scenery.triangles[seen[line, x], 3] == scenery.triangles[seen[first, x], 3]
    total = 0
    for line in range(first, first + (1 if inside else LINES)):
        if nearness[line, x] > behind:
            across = x + _LINE_SHIFTS[line & LINES - 1]
            total += _shade(
                scenery, screen, seen[line, x], np.float32(across), np.float32(_line_y(line))
            )
        else:
            total += spread(canvas.color[y, x])
    canvas.color[y, x] = gather(total if inside else total // LINES & ALL_LANES)
    if nearness[first, x] > behind:
        canvas.nearness[y, x], canvas.owner[y, x] = nearness[first, x], body


@helper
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
    scale = np.float32(1) / (wa + wb + wc)
    corners = a, b, c, wa * scale, wb * scale, wc * scale
    last = len(lighting) - 1
    column = np.uintp(min(max(int((1 + _blend(screen, 3, corners)) * last / 2), 0), last))
    row = np.uintp(min(max(int((1 + _blend(screen, 4, corners)) * last / 2), 0), last))
    daylight = _blend(vertices, 8, corners)
    diffuse = min(int(256 * lighting[row, column, 0] * daylight), 256)
    highlight = int(256 * lighting[row, column, 1] * vertices[a, 9])
    paint = sample(atlas, _blend(vertices, 6, corners), _blend(vertices, 7, corners))
    return mix(paint * diffuse >> 8 & COLOR_LANES, GLARING_WHITE, highlight)


@helper
def _blend(
    values: Floats, column: int, corners: tuple[int, int, int, float, float, float]
) -> float:
    a, b, c, wa, wb, wc = corners
    return wa * values[a, column] + wb * values[b, column] + wc * values[c, column]
