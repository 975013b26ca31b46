"""Deciding which patches are one object."""

from collections.abc import Callable
from itertools import combinations

from core.finding.parts import Border, Part
from core.regions.colors import BLACK, likeness

Rule = Callable[[Part, Part, Border], bool]

FEWEST_PIXELS = 50
SLIMMEST_M = 0.013  # a slimmer part is a handle, a finger or a wire
NEAR_M = 0.02  # at 1 m
# Curvatures, per metre.
HOLLOW = 4.0
STRAIGHT = 10.0
LOW_M = 0.04  # an appendage that stands on the table is no taller
HIDDEN_M = 0.2  # the furthest that one end of a half-hidden thing reaches beyond the other
PLAIN = 0.1  # the chance that two of its pixels share a colour bin


def join_faces(parts: list[Part]) -> list[Part]:
    return _join(parts, _meet_at_an_edge)


def join_pieces(parts: list[Part]) -> list[Part]:
    parts = _join(parts, _share_a_rim)
    parts = _join(parts, _is_appendage)
    _join_across_occluders(parts)
    return [part for part in parts if part.labels]


def is_slight(part: Part) -> bool:
    return part.pixels < FEWEST_PIXELS or part.breadth_m < SLIMMEST_M


def _join(parts: list[Part], belongs: Rule) -> list[Part]:
    """Smallest first, give each part to the neighbour with most border that the rule allows."""
    waiting = dict.fromkeys(sorted(parts, key=lambda part: -part.pixels))
    while waiting:
        part, _ = waiting.popitem()
        allowed = [other for other, border in part.borders.items() if belongs(part, other, border)]
        if allowed:
            owner = max(allowed, key=lambda other: part.borders[other].touching)
            owner.absorb(part)
            waiting.setdefault(owner)
    return [part for part in parts if part.labels]


def _meet_at_an_edge(part: Part, other: Part, border: Border) -> bool:
    """The faces of one thing meet at outward edges; two things meet in a crease or a jump."""
    return border.convex > 4 and border.convex > sum(border) / 2


def _share_a_rim(part: Part, other: Part, border: Border) -> bool:
    """The inside of a vessel shows behind its outside, and ends at the same height."""
    outside, inside = (part, other) if border.in_front > border.behind else (other, part)
    near = NEAR_M * max(1, part.distance_m**2)
    if abs(inside.top - outside.top) > near or not _is_in_line(inside, outside):
        return False
    gap = inside.gap_m(outside)
    if inside.curvature > HOLLOW:
        # The sides of the rim are seen edge on, and often give no reading.
        near_enough = gap < max(near, inside.longest_m / 3)
        is_round = outside.curvature < -HOLLOW
        return near_enough and (border.touching > 0 or is_round)
    # Far away a hollow is lost in the noise, but it still does not bulge as the outside does.
    lining = outside.curvature < -STRAIGHT < 2 * inside.curvature and inside.pixels < outside.pixels
    return gap < near and not inside.stands and lining


def _is_in_line(inside: Part, outside: Part) -> bool:
    """Whether nearly all of the inside's columns in the picture are the outside's too."""
    (left, right), (front_left, front_right) = inside.columns, outside.columns
    return min(right, front_right) - max(left, front_left) > 0.7 * (right - left)


def _is_appendage(part: Part, other: Part, border: Border) -> bool:
    """A handle, a peak or a spout: too slight to be a thing, or in its owner's colour."""
    if part.pixels > other.pixels:
        return False
    if is_slight(part) or part.smooth_share < 0.3:
        return border.touching > 0 or part.gap_m(other) < (0 if part.stands else NEAR_M)
    if part.pixels > 0.7 * other.pixels or (part.stands and part.top - part.bottom > LOW_M):
        return False
    joined = border.touching > 0 or part.gap_m(other) < 0
    return joined and part.breadth_m < LOW_M and _have_one_color(part, other)


def _join_across_occluders(parts: list[Part]) -> None:
    """Join the two ends of a thing whose middle is hidden."""
    for occluder in parts:
        ends = [
            part
            for part, border in occluder.borders.items()
            if border.in_front + border.concave > part.outline / 4
            and abs(part.curvature) < STRAIGHT
        ]
        for first, second in combinations(ends, 2):
            if first.labels and second.labels and _continue_each_other(first, second):
                first.absorb(second)


def _continue_each_other(first: Part, second: Part) -> bool:
    if abs(first.top - second.top) > NEAR_M / 2 or second in first.borders:
        return False
    depth = max(first.depth_with_m(first), second.depth_with_m(second))
    if first.overhang_m(second) > HIDDEN_M or second.overhang_m(first) > HIDDEN_M:
        return False
    return first.depth_with_m(second) - depth < NEAR_M / 2


def _have_one_color(part: Part, owner: Part) -> bool:
    """Any two printed packets have much the same mix of colours, and in the dark all is black."""
    is_plain = float(owner.palette @ owner.palette) > PLAIN and part.palette[BLACK] < 0.6
    return is_plain and likeness(part.palette, owner.palette) > 0.7
