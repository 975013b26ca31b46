"""Patches as the nodes of a graph, which can be joined into larger parts."""

from operator import add, sub
from typing import NamedTuple

import numpy as np

from core.finding import patches as p
from core.frame import Box, Doubles, Floats
from core.regions.colors import palette

STANDING_SHARE = 0.12  # of an outline: as much as a tall box's foot


class Border(NamedTuple):
    """The pixels along which a part meets another, by how it does, counted on both sides."""

    convex: int
    concave: int
    in_front: int
    behind: int

    @property
    def touching(self) -> int:
        return self.convex + self.concave


class Part:
    """One or more patches. Heights are along the room's up, from the camera."""

    def __init__(self, patches: p.Patches, label: int, focal: float) -> None:
        self.labels = [label]
        self.borders: dict[Part, Border] = {}
        self._focal = focal
        self._sums: list[float] = patches.sums[label].tolist()
        self._lows: list[float] = patches.lows[label].tolist()
        self._highs: list[float] = patches.highs[label].tolist()
        self._colors = patches.colors[label]
        self._palette: Floats | None = None
        self.pixels = self._sums[p.PIXELS]
        # Sideways, per metre, of its largest patch. Hollow is positive.
        self.curvature = self._sums[p.BEND] / max(self._sums[p.SMOOTH_PIXELS], 1)
        self._largest_patch = self.pixels

    def absorb(self, other: "Part") -> None:
        self.labels += other.labels
        self._sums = list(map(add, self._sums, other._sums))
        self._lows = [a if a < b else b for a, b in zip(self._lows, other._lows, strict=True)]
        self._highs = [a if a > b else b for a, b in zip(self._highs, other._highs, strict=True)]
        self._colors, self._palette = self._colors + other._colors, None
        self.pixels += other.pixels
        if other._largest_patch > self._largest_patch:
            self.curvature, self._largest_patch = other.curvature, other._largest_patch
        if shared := self.borders.pop(other, None):
            self._sums[p.OUTLINE] -= min(sum(shared), other.outline)
        for neighbour, border in other.borders.items():
            if neighbour is not self:
                self._meet(neighbour, border)
                neighbour._meet(self, neighbour.borders.pop(other))
        other.labels, other.borders = [], {}

    def _meet(self, other: "Part", border: Border) -> None:
        known = self.borders.get(other)
        self.borders[other] = Border(*map(add, known, border)) if known else border

    def set_apart(self) -> None:
        """Let no neighbour join it."""
        for neighbour in self.borders:
            del neighbour.borders[self]
        self.borders = {}

    @property
    def columns(self) -> tuple[float, float]:
        """The left and right of its box."""
        return self._lows[p.COLUMN], self._highs[p.COLUMN] + 1

    @property
    def box(self) -> Box:
        """In the cloud's grid."""
        left, top, right, bottom = map(int, self._lows[:2] + self._highs[:2])
        return Box(left, top, right + 1, bottom + 1)

    @property
    def centre(self) -> Doubles:
        return np.array(self._sums[p.X : p.Z + 1]) / self.pixels

    @property
    def distance_m(self) -> float:
        return self._sums[p.Z] / self.pixels

    @property
    def bottom(self) -> float:
        return self._lows[p.HEIGHT]

    @property
    def top(self) -> float:
        return self._highs[p.HEIGHT]

    @property
    def longest_m(self) -> float:
        return max(map(sub, self._highs[p.HEIGHT :], self._lows[p.HEIGHT :]))

    @property
    def breadth_m(self) -> float:
        """Twice its area over its outline: the width of a strip, or half that of a square."""
        return 2 * self.pixels / max(self._sums[p.OUTLINE], 4) * self.distance_m / self._focal

    @property
    def smooth_share(self) -> float:
        return self._sums[p.SMOOTH_PIXELS] / self.pixels

    @property
    def palette(self) -> Floats:
        if self._palette is None:
            self._palette = palette(self._colors, self.pixels)
        return self._palette

    @property
    def stands(self) -> bool:
        """Whether it meets a surface of the room."""
        return self.share(p.ON_ROOM) > STANDING_SHARE

    @property
    def outline(self) -> float:
        return self._sums[p.OUTLINE]

    def share(self, way: int) -> float:
        """Of its outline."""
        return self._sums[way] / max(self.outline, 1)

    def gap_m(self, other: "Part") -> float:
        """Between the two, seen from above; negative where they overlap."""
        return max(_beyond(self._lows, other._highs), _beyond(other._lows, self._highs))

    def overhang_m(self, other: "Part") -> float:
        """How far this reaches beyond the other, seen from above."""
        return max(_beyond(other._lows, self._lows), _beyond(self._highs, other._highs))

    def depth_with_m(self, other: "Part") -> float:
        """The narrowest that the two are together, seen from above."""
        return min(
            max(self._highs[k], other._highs[k]) - min(self._lows[k], other._lows[k])
            for k in range(p.GROUND, len(self._lows))
        )


def _beyond(first: list[float], second: list[float]) -> float:
    return max(map(sub, first[p.GROUND :], second[p.GROUND :]))


def parts_of(patches: p.Patches, focal: float) -> list[Part]:
    parts = [Part(patches, label, focal) for label in range(1, len(patches.sums))]
    first, second = np.nonzero(patches.met[1:, 1:])
    one_way = patches.borders[1:, 1:]
    other_way = one_way[second, first][:, (p.CONVEX, p.CONCAVE, p.BEHIND, p.IN_FRONT)]
    borders = (one_way[first, second] + other_way).tolist()
    for a, b, border in zip(first.tolist(), second.tolist(), borders, strict=True):
        parts[a].borders[parts[b]] = Border(*border)
    return parts
