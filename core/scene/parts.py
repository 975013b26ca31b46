"""Patches as the nodes of a graph, which can be joined into larger parts."""

import numpy as np

from core.frame import Box, Floats
from core.scene import patches as p
from core.scene.colors import palette
from core.scene.planes import Doubles


class Part:
    """One or more patches. Heights are along the room's up, from the camera."""

    def __init__(self, patches: p.Patches, label: int) -> None:
        self.labels = [label]
        self.sums = patches.sums[label]
        self.lows = patches.lows[label]
        self.highs = patches.highs[label]
        self.borders: dict[Part, list[int]] = {}  # pixels for each way of meeting
        self.pixels = float(self.sums[p.PIXELS])
        self.hollow = self.sums[p.BEND] > HOLLOW_CURVATURE * max(self.sums[p.BENDS], 20)

    def absorb(self, other: "Part") -> None:
        self.labels += other.labels
        other.labels = []
        self.sums = self.sums + other.sums
        self.lows = np.minimum(self.lows, other.lows)
        self.highs = np.maximum(self.highs, other.highs)
        self.hollow = (
            self.hollow
            if self.pixels > 3 * other.pixels
            else (other.hollow if other.pixels > 3 * self.pixels else self.hollow or other.hollow)
        )
        self.pixels += other.pixels
        self.borders.pop(other, None)
        for neighbour, border in other.borders.items():
            if neighbour is not self:
                self._meet(neighbour, border)
                neighbour._meet(self, neighbour.borders.pop(other))
        other.borders = {}

    def _meet(self, other: "Part", border: list[int]) -> None:
        known = self.borders.get(other)
        self.borders[other] = (
            [a + b for a, b in zip(known, border, strict=True)] if known else border
        )

    @property
    def box(self) -> Box:
        """In the cloud's grid."""
        (left, top), (right, bottom) = self.lows[:2].tolist(), self.highs[:2].tolist()
        return Box(int(left), int(top), int(right) + 1, int(bottom) + 1)

    @property
    def centre(self) -> Doubles:
        return self.sums[p.X : p.Z + 1] / self.pixels

    @property
    def distance_m(self) -> float:
        return float(self.sums[p.Z]) / self.pixels

    @property
    def bottom(self) -> float:
        return float(self.lows[p.HEIGHT])

    @property
    def top(self) -> float:
        return float(self.highs[p.HEIGHT])

    @property
    def longest_m(self) -> float:
        return max((self.highs - self.lows)[p.HEIGHT :].tolist())

    @property
    def palette(self) -> Floats:
        return palette(self.sums[p.COLORS :])

    def area_m2(self, focal: float) -> float:
        """As seen from the camera."""
        return self.pixels * (self.distance_m / focal) ** 2

    def gap_m(self, other: "Part") -> float:
        """Between the two, seen from above; negative by as much as they overlap."""
        gaps = np.maximum(self.lows - other.highs, other.lows - self.highs)
        return max(gaps[p.GROUND :].tolist())

    def overhang_m(self, other: "Part") -> float:
        """How far this reaches beyond the other, seen from above."""
        beyond = np.maximum(other.lows - self.lows, self.highs - other.highs)
        return max(beyond[p.GROUND :].tolist())


HOLLOW_CURVATURE = 4.0  # per metre: a radius of 25 cm


def parts_of(patches: p.Patches) -> list[Part]:
    parts = [Part(patches, label) for label in range(1, len(patches.sums))]
    one_way = patches.borders[1:, 1:]
    met = one_way.view(np.complex128)[..., 0] != 0
    first, second = np.nonzero(met | met.T)
    swapped = [p.CONVEX, p.CONCAVE, p.BEHIND, p.IN_FRONT]
    borders = one_way[first, second] + one_way[second, first][:, swapped]
    for a, b, border in zip(first.tolist(), second.tolist(), borders.tolist(), strict=True):
        parts[a].borders[parts[b]] = border
    return parts
