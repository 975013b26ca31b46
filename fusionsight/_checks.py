"""The user's arrays and numbers as the pipeline takes them, or why they cannot be."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusionsight._memory import MAX_PIXELS
from fusionsight.errors import InputError
from fusionsight.results import FourNumbers

SMALLEST_SIDE = 16
NEAREST_MM = 30  # no depth camera reads nearer


def pictures(rgb: ArrayLike, depth_mm: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    color, depth = np.asarray(rgb), np.asarray(depth_mm)
    if color.ndim != 3 or color.shape[2] != 3:
        raise InputError(f"rgb must have the shape (height, width, 3), not {color.shape}.")
    if color.dtype != np.uint8:
        raise InputError(f"rgb must be uint8, from 0 to 255, not {color.dtype}.")
    if depth.shape != color.shape[:2]:
        raise InputError(
            f"depth_mm has the shape {depth.shape}, but must be aligned to rgb, "
            f"with the shape {color.shape[:2]}."
        )
    if min(depth.shape) < SMALLEST_SIDE or depth.size > MAX_PIXELS:
        raise InputError(
            f"A frame must have at least {SMALLEST_SIDE} pixels a side and at most "
            f"{MAX_PIXELS:,} in all, but its shape is {depth.shape}."
        )
    return color, _millimetres(depth)


def _millimetres(depth: np.ndarray) -> NDArray[np.uint16]:
    if depth.dtype.kind == "f":
        raise InputError(
            f"depth_mm must be whole millimetres, but it is {depth.dtype}, which usually means "
            "metres. For those, pass np.nan_to_num(depth * 1000, posinf=0).astype(np.uint16)."
        )
    if depth.dtype.kind not in "iu" or depth.itemsize == 1:
        raise InputError(f"depth_mm must be uint16 millimetres, not {depth.dtype}.")
    if depth.dtype != np.uint16:
        depth = np.where((depth > 0) & (depth < 1 << 16), depth, 0).astype(np.uint16)
    if 0 < (farthest := depth[::8, ::8].max()) < NEAREST_MM:
        raise InputError(
            f"depth_mm must be millimetres, but goes only to {farthest}, as metres do."
        )
    return depth


def four_numbers(intrinsics: ArrayLike) -> FourNumbers:
    values = numbers(intrinsics, "intrinsics").ravel()
    if len(values) not in (4, 9):
        raise InputError("intrinsics must be (fx, fy, cx, cy), or the 3x3 camera matrix.")
    fx, fy, cx, cy = (values if len(values) == 4 else values[[0, 4, 2, 5]]).tolist()
    return fx, fy, cx, cy


def lens(intrinsics: ArrayLike, shape: tuple[int, ...]) -> FourNumbers:
    (fx, fy, cx, cy), (height, width) = four_numbers(intrinsics), shape
    if not (min(fx, fy) > width / 20 and 1 <= cx < width and 1 <= cy < height):
        raise InputError(
            f"fx={fx:g}, fy={fy:g}, cx={cx:g}, cy={cy:g} cannot be the intrinsics, in pixels, of "
            f"a {width}x{height} frame. Check their order, and the resolution that they are for."
        )
    return fx, fy, cx, cy


def pose(camera_pose: ArrayLike | None) -> list[list[float]] | None:
    """The child checks that it is rigid."""
    if camera_pose is None:
        return None
    matrix = numbers(camera_pose, "camera_pose")
    if matrix.shape != (4, 4):
        raise InputError(f"camera_pose must be a 4x4 matrix, but its shape is {matrix.shape}.")
    return matrix.tolist()


def seconds(time: float) -> float:
    value = numbers(time, "time")
    if value.ndim or abs(value) > 1e11:
        raise InputError(f"time must be one number of seconds, not {time!r}.")
    return float(value)


def sides(box: ArrayLike) -> list[int]:
    values = numbers(box, "box")
    if values.shape != (4,) or (values[:2] >= values[2:]).any():
        raise InputError(f"box must be (left, top, right, bottom) in pixels, not {box!r}.")
    return [round(side) for side in values.tolist()]


def numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be made of numbers: {error}.") from error
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be made of finite numbers, not {values!r}.")
    return array
