"""A summary of how an object looks, small enough to keep and quick to compare."""

import math
from dataclasses import dataclass

import cv2

from core.frame import Floats
from core.regions.colors import likeness

# Changes that make a view worth recognising again.
RECOLOURED = 0.25  # of the palette
RESIZED = 0.18  # the logarithm of a ratio of sizes
REARRANGED = 0.25  # of the thumbnail's brightness
DARKEST = 20  # out of 255: a thumbnail darker than this is mostly noise


@dataclass(frozen=True, eq=False)
class Appearance:
    palette: Floats
    thumbnail: Floats
    span_m: float  # the side of a square that would look as large; 0 without depth
    distance_m: float
    is_cut: bool  # by the picture's edge, so that its size says little

    def change(self, other: "Appearance") -> float:
        """1 for a view that is just worth recognising again."""
        return max(self.recoloured(other), self.resized(other), self._rearranged(other))

    def may_become(self, other: "Appearance") -> bool:
        """Between two frames."""
        return not (self.has_other_colors(other) or self.has_other_shape(other))

    def has_other_colors(self, other: "Appearance") -> bool:
        """By more than a turn between two frames explains."""
        return self.recoloured(other) > 2

    def has_other_shape(self, other: "Appearance") -> bool:
        """By more than a turn between two frames, or the picture's edge, explains."""
        cut = self.is_cut or other.is_cut
        return not cut and max(self.resized(other), self._rearranged(other)) > 1.5

    def recoloured(self, other: "Appearance") -> float:
        return (1 - likeness(self.palette, other.palette)) / RECOLOURED

    def resized(self, other: "Appearance") -> float:
        return abs(math.log((self.span_m + 1e-3) / (other.span_m + 1e-3))) / RESIZED

    def _rearranged(self, other: "Appearance") -> float:
        brightness = cv2.norm(self.thumbnail, cv2.NORM_L1) + DARKEST * self.thumbnail.size
        return cv2.norm(self.thumbnail, other.thumbnail, cv2.NORM_L1) / brightness / REARRANGED
