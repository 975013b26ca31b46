"""Depth that shows the same view as its colour with fewer pixels, brought to the colour's size."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from core.system.errors import UserError

Size = tuple[int, int]  # width, height

_EDGE_BEND = 0.01  # of the distance: a surface that bends more from pixel to pixel has an edge
_SAME_SHAPE = 0.01  # ScanNet pairs 1296x968 with 640x480
_DECIMATIONS = range(2, 9)  # of the RealSense SDK, which then pads each side to a multiple of 4


def enlarged(depth: NDArray[Any], size: Size, depth_name: object, color_name: object) -> Any:
    """`depth`, in any unit, at this size. The names are for the error if it has another view.

    Surfaces are interpolated, since steps would ruin their normals. At an edge or a hole each pixel
    takes the nearest reading, so no point appears between an object and what lies behind it.
    """
    if depth.shape[::-1] == size:
        return depth
    small = _unpadded(depth, size)
    if small.shape[1] > size[0] or not is_same_shape((small.shape[1], small.shape[0]), size):
        raise UserError(
            f"{color_name} is {size[0]}x{size[1]} but {depth_name} is {depth.shape[1]}x"
            f"{depth.shape[0]}, so they do not show the same view. Save depth aligned to colour, "
            "at the same size or a smaller one of the same shape."
        )
    small = np.nan_to_num(small.astype(np.float32), posinf=0).clip(0)
    across, down = (abs(cv2.Sobel(small, cv2.CV_32F, n, 2 - n, ksize=1)) for n in (2, 0))
    is_edge = np.maximum(across, down) > _EDGE_BEND * small
    # NaN spreads to every pixel that an edge would have had a share in.
    smooth = cv2.resize(np.where(is_edge, np.float32(np.nan), small), size)
    nearest = cv2.resize(small, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.where(np.isnan(smooth), nearest, smooth)


def is_same_shape(one: Size, other: Size) -> bool:
    """Whether one is the other resized, give or take the rounding of its sides."""
    (small_width, small_height), (width, height) = sorted([one, other])
    misfit = abs(small_width * height - small_height * width)
    return misfit < max(width, height, _SAME_SHAPE * small_height * width)


def _unpadded(depth: NDArray[Any], size: Size) -> NDArray[Any]:
    for factor in _DECIMATIONS:
        width, height = (side // factor for side in size)
        is_padded_size = depth.shape == (height + -height % 4, width + -width % 4)
        if is_padded_size and not (depth[height:].any() or depth[:, width:].any()):
            return depth[:height, :width]
    return depth
