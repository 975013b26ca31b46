"""Deciding which patches are one object."""

from collections.abc import Callable

from core.scene import patches as p
from core.scene.colors import BLACK, likeness
from core.scene.parts import Part

Rule = Callable[[Part, Part, list[int]], bool]

SMALLEST_AREA_M2 = 0.025**2
FEWEST_PIXELS = 30
RIM_M = 0.015  # how well two sides of a rim agree in height


def group(parts: list[Part], focal: float) -> list[Part]:
    parts = _join(parts, _meet_at_an_edge)
    parts = _join(parts, _share_a_rim)
    parts = _join(parts, _is_appendage)
    return _join(parts, lambda part, other, border: _is_scrap(part, focal) and _touch(border) > 0)


def _join(parts: list[Part], belongs: Rule) -> list[Part]:
    """Smallest first, give each part to the neighbour with most border that the rule allows."""
    waiting = sorted(parts, key=lambda part: -part.pixels)
    while waiting:
        part = waiting.pop()
        allowed = [other for other, border in part.borders.items() if belongs(part, other, border)]
        if allowed:
            owner = max(allowed, key=lambda other: _touch(part.borders[other]))
            owner.absorb(part)
            if owner not in waiting:
                waiting.append(owner)
    return [part for part in parts if part.labels]


def _touch(border: list[int]) -> int:
    return border[p.CONVEX] + border[p.CONCAVE]


def _meet_at_an_edge(part: Part, other: Part, border: list[int]) -> bool:
    """The faces of one thing meet at outward edges; two things meet in a crease or a jump."""
    return border[p.CONVEX] > max(sum(border) / 2, 4)


def _share_a_rim(part: Part, other: Part, border: list[int]) -> bool:
    """The inside of a vessel shows behind its outside, as high and as wide."""
    outside, inside = (part, other) if border[p.IN_FRONT] > border[p.BEHIND] else (other, part)
    if not inside.hollow or abs(inside.top - outside.top) > RIM_M:
        return False
    return inside.gap_m(outside) < RIM_M and (
        _touch(border) > 0 or likeness(part.palette, other.palette) > 0.6
    )


def _is_appendage(part: Part, other: Part, border: list[int]) -> bool:
    """A handle, a peak or a spout: a small piece in the colour of what it is fixed to."""
    if not _touch(border) or part.pixels > other.pixels / 2:
        return False
    mine = part.palette
    return mine[BLACK] < 0.7 and likeness(mine, other.palette) > 0.7


def _is_scrap(part: Part, focal: float) -> bool:
    return part.pixels < FEWEST_PIXELS or part.area_m2(focal) < SMALLEST_AREA_M2
