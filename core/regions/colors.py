"""Colour histograms that shading changes little: by hue and saturation, with greys apart."""

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Floats, Picture
from core.system.kernels import kernel

HUES, SATURATIONS, GREYS = 16, 4, 4
BINS = HUES * SATURATIONS + GREYS
BLACK = HUES * SATURATIONS
LEAST_CHROMA = 14  # under this, out of 255, a hue is noise
LEAST_SATURATION = 0.18
HUE_SPILL = 0.55  # enough for a flat colour that drifts into the next hue to stay the same object


def _bin_table() -> NDArray[np.uint8]:
    """The bin of each colour, by the top five bits of red, green and blue."""
    rgb = (np.indices((32, 32, 32), np.uint8).reshape(3, -1).T * 8 + 4)[None]
    hue, saturation, value = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL)[0].T / 256
    level = ((saturation - LEAST_SATURATION) / (1 - LEAST_SATURATION) * SATURATIONS).astype(int)
    vivid = (saturation >= LEAST_SATURATION) & (saturation * value * 256 >= LEAST_CHROMA)
    grey = BLACK + np.digitize(value, (0.16, 0.36, 0.62))
    return np.where(vivid, (hue * HUES).astype(int) * SATURATIONS + level, grey).astype(np.uint8)


def _blur() -> Floats:
    """How much of each bin's count spills into its neighbours, so that no edge is sharp."""

    def spill(count: int, share: float) -> NDArray[np.float64]:
        return np.eye(count) + share * (np.eye(count, k=1) + np.eye(count, k=-1))

    hues = spill(HUES, HUE_SPILL)
    hues[0, -1] = hues[-1, 0] = HUE_SPILL
    blur = np.zeros((BINS, BINS))
    blur[:BLACK, :BLACK] = np.kron(hues, spill(SATURATIONS, 0.5))
    blur[BLACK:, BLACK:] = spill(GREYS, 0.4)
    blur[:BLACK:SATURATIONS, BLACK + 1 :] = 0.1
    blur[BLACK + 1 :, :BLACK:SATURATIONS] = 0.02
    return (blur / blur.sum(1, keepdims=True)).astype(np.float32)


# Hues from red to orange, neither grey nor vivid.
SKIN = np.isin(
    np.arange(BINS), [hue * SATURATIONS + level for hue in (HUES - 1, 0, 1) for level in (0, 1, 2)]
)

_BIN_OF = _bin_table()
_BLUR = _blur()


def color_bins(rgb: Picture) -> NDArray[np.uint8]:
    packed = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR555).view(np.uint16)[..., 0]
    return _BIN_OF.take(packed)


def palette(counts: Floats, total: float) -> Floats:
    """Counts per bin as smooth shares that add up to 1."""
    return counts @ _BLUR / total


@kernel
def likeness(first: Floats, second: Floats) -> float:
    """The share of two palettes that is the same, from 0 to 1."""
    distance = 0.0
    for color in range(len(first)):
        distance += abs(first[color] - second[color])
    return 1 - distance / 2
