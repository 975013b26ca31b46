"""The three ways of making a crop square (Eitel et al., figure 3, and flat padding)."""

from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from core.depth.metric_normals import NO_SURFACE
from core.models.architecture import CropRule

Image = NDArray[np.uint8]
Pixel = TypeVar("Pixel", bound=np.generic)


def squared(image: Image, side: int, rule: CropRule, fill: tuple[int, ...] = NO_SURFACE) -> Image:
    if rule == "warp":
        return _resized(image, side, side)
    rows, columns = image.shape[:2]
    longest = max(rows, columns)
    height, width = max(1, round(rows * side / longest)), max(1, round(columns * side / longest))
    top, left = (side - height) // 2, (side - width) // 2
    margins = top, side - height - top, left, side - width - left
    border = cv2.BORDER_REPLICATE if rule == "replicate" else cv2.BORDER_CONSTANT
    return cv2.copyMakeBorder(_resized(image, width, height), *margins, border, value=fill)


def centre(image: NDArray[Pixel], side: int) -> NDArray[Pixel]:
    start = (len(image) - side) // 2
    return image[start : start + side, start : start + side]


def _resized(image: Image, width: int, height: int) -> Image:
    # Exact halving averages pixels and is many times faster than area resampling.
    while image.shape[0] >= 2 * height and image.shape[1] >= 2 * width:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    enlarging = width > image.shape[1] or height > image.shape[0]
    method = cv2.INTER_CUBIC if enlarging and image.ndim == 3 else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=method)
