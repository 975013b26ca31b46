"""Aakerberg's colourised surface normals (section 3.1)."""

import cv2
import numpy as np

from core.depth.filters import fill_holes, smooth
from core.frame import Depth, Floats, Intrinsics, Picture
from core.system.kernels import fast_kernel

# The paper gives no figures for its unsharp mask.
SHARPENING_SIDE_PX = 5
SHARPENING_SIGMA_PX = 1.0
SHARPENING_AMOUNT = 1.0


def normals(depth: Depth, intrinsics: Intrinsics) -> Picture:
    """Fill, smooth, colour (-dz/dx, -dz/dy, 1) as RGB, and sharpen. No depth at all is black.

    Slopes are in millimetres per pixel, as in the paper, so the intrinsics play no part.
    """
    if not depth.any():
        return np.zeros((*depth.shape, 3), np.uint8)
    picture = np.empty((*depth.shape, 3), np.uint8)
    surface = cv2.copyMakeBorder(smooth(fill_holes(depth)), 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    _color_normals(surface, picture)
    side = SHARPENING_SIDE_PX, SHARPENING_SIDE_PX
    blurred = cv2.GaussianBlur(picture, side, SHARPENING_SIGMA_PX, borderType=cv2.BORDER_REPLICATE)
    return cv2.addWeighted(picture, 1 + SHARPENING_AMOUNT, blurred, -SHARPENING_AMOUNT, 0)


@fast_kernel
def _color_normals(padded: Floats, picture: Picture) -> None:
    two, half, middle = np.float32(2), np.float32(127.5), np.float32(128)
    for y in range(picture.shape[0]):
        row = picture[y].ravel()
        for x in range(picture.shape[1]):
            # Central differences span two pixels, so this is twice the paper's vector.
            nx = padded[y + 1, x] - padded[y + 1, x + 2]
            ny = padded[y, x + 1] - padded[y + 2, x + 1]
            scale = half / np.sqrt(nx * nx + ny * ny + two * two)
            row[3 * x] = np.int32(middle + nx * scale)
            row[3 * x + 1] = np.int32(middle + ny * scale)
            row[3 * x + 2] = np.int32(middle + two * scale)
