"""Colours as four 16-bit lanes of one integer, so that one multiplication scales them all."""

from typing import Any

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from core.frame import Picture
from core.system.kernels import OPTIONS

Texels = NDArray[np.uint32]  # bytes: red, green, blue, and opacity (in textures) or glare

OPAQUE = 127  # not 255, which would carry the top lane into the sign bit
ALL_LANES = 0x00FF00FF00FF00FF
COLOR_LANES = 0x000000FF00FF00FF
GLARING_WHITE = COLOR_LANES | OPAQUE << 48

# The kernels allocate nothing, and counting references to their arrays would take longer than
# the drawing. Helpers are never called from Python, so wrappers would only slow the compiling.
_FAST: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "_nrt": False}
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel = njit(**OPTIONS | _FAST)
helper = njit(forceinline=True, **_FAST, **_NO_WRAPPERS)


def texels(rgb: Picture, opacity: Picture | None = None) -> Texels:
    rgba = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)
    rgba[..., 3] = OPAQUE if opacity is None else opacity
    return rgba.view(np.uint32)[..., 0]


def channels(image: Texels) -> Picture:
    """The same memory, as OpenCV takes it."""
    return image[..., None].view(np.uint8)


@helper
def spread(texel: np.uint32) -> int:
    return int(np.int64(texel) | np.int64(texel) << 24) & ALL_LANES


@helper
def gather(lanes: int) -> np.uint32:
    return np.uint32(lanes | lanes >> 24)


@helper
def mix(first: int, second: int, share: int) -> int:
    """`share` 256ths of the second colour."""
    return (first * (256 - share) + second * share) >> 8 & ALL_LANES


@helper
def sample(texture: Texels, u: float, v: float) -> int:
    """Bilinear, with the edges continued outwards."""
    fine_u = min(max(int(u * 256), 0), 256 * texture.shape[1] - 257)
    fine_v = min(max(int(v * 256), 0), 256 * texture.shape[0] - 257)
    x, y, one = np.uintp(fine_u >> 8), np.uintp(fine_v >> 8), np.uintp(1)
    upper = mix(spread(texture[y, x]), spread(texture[y, x + one]), fine_u & 255)
    lower = mix(spread(texture[y + one, x]), spread(texture[y + one, x + one]), fine_u & 255)
    return mix(upper, lower, fine_v & 255)
