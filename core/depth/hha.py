"""HHA: horizontal disparity, height above the ground, and the angle to gravity."""

import numpy as np

from core.depth.filters import smooth
from core.frame import Depth, Floats, Intrinsics, Picture
from core.system.kernels import fast_kernel

NEAREST_MM = 400.0  # its disparity is the brightest red
MM_PER_HEIGHT_LEVEL = 4.0  # green spans about a metre
GROUND_PERCENTILE = 1.0  # of the heights: the lowest point itself is often a stray reading

# The search for gravity starts from a camera tilted 30 degrees down, and reaches 45 either way.
_USUAL_UP = (0.0, -np.cos(np.pi / 6), -np.sin(np.pi / 6))
_TOLERANCES_DEG = (45, 45, 30, 15, 15, 10)
_SAMPLES = 1500
_SAMPLE_REACH_PX = 3  # slopes over several pixels are steadier


def hha(depth: Depth, intrinsics: Intrinsics) -> Picture:
    """Red is disparity, green is height, blue is degrees from facing up. Missing is black."""
    surface = np.pad(np.maximum(smooth(depth), 1) * (depth > 0), 1)
    height, width = depth.shape
    xs = ((np.arange(width) - intrinsics.cx) / intrinsics.fx).astype(np.float32)
    ys = ((np.arange(height) - intrinsics.cy) / intrinsics.fy).astype(np.float32)
    picture = np.zeros((height, width, 3), np.uint8)
    if depth.any():
        up, ground_mm = find_up_and_ground(depth, intrinsics)
        focal = np.array([intrinsics.fx, intrinsics.fy], np.float32)
        _paint(surface, xs, ys, focal, up, np.float32(ground_mm), picture)
    return picture


def find_up_and_ground(depth: Depth, intrinsics: Intrinsics) -> tuple[Floats, float]:
    """The unit vector against gravity, and the ground's height along it from the camera.

    Up is the direction that the most surfaces either face or stand along.
    """
    step = max(1, round(np.sqrt(np.count_nonzero(depth) / _SAMPLES)))
    step = step if depth[::step, ::step].any() else 1
    rows, columns = (step * index for index in np.nonzero(depth[::step, ::step]))
    reach = _SAMPLE_REACH_PX * np.array([[0, 0, 0, -1, 1], [0, -1, 1, 0, 0]])[:, :, None]
    rows = np.clip(rows + reach[0], 0, depth.shape[0] - 1)
    columns = np.clip(columns + reach[1], 0, depth.shape[1] - 1)
    z = depth[rows, columns].astype(float)
    x, y = (columns - intrinsics.cx) / intrinsics.fx, (rows - intrinsics.cy) / intrinsics.fy
    centre, left, right, above, below = np.stack([x * z, y * z, z], axis=-1)
    normals = np.cross(right - left, below - above)
    lengths = np.linalg.norm(normals, axis=1)
    usable = (z.min(axis=0) > 0.95 * z.max(axis=0)) & (lengths > 0)  # no hole and no edge
    up = _settle_up((normals[usable] / lengths[usable, None]).astype(np.float32))
    return up, float(np.percentile(centre @ up, GROUND_PERCENTILE))


def _settle_up(normals: Floats) -> Floats:
    up = np.array(_USUAL_UP, np.float32)
    for tolerance in np.radians(_TOLERANCES_DEG):
        alignment = np.abs(normals @ up)
        level, upright = (
            normals[alignment > np.cos(tolerance)],
            normals[alignment < np.sin(tolerance)],
        )
        # The last term keeps the guess where the surfaces leave it open, as a lone wall does.
        cost = upright.T @ upright - level.T @ level - (1 + len(normals) / 100) * np.outer(up, up)
        best = np.linalg.eigh(cost).eigenvectors[:, 0]
        up = best if best @ up > 0 else -best
    return up


@fast_kernel
def _paint(
    padded: Floats,
    xs: Floats,
    ys: Floats,
    focal: Floats,
    up: Floats,
    ground_mm: np.float32,
    picture: Picture,
) -> None:
    zero, half, one, top = np.float32(0), np.float32(0.5), np.float32(1), np.float32(255)
    fx, fy, up_x, up_y, up_z = focal[0], focal[1], up[0], up[1], up[2]
    for y in range(len(ys)):
        row, ray_y = picture[y].ravel(), ys[y]
        for x in range(len(xs)):
            z = max(padded[y + 1, x + 1], one)
            nx = fx * _slope(padded[y + 1, x], z, padded[y + 1, x + 2])
            ny = fy * _slope(padded[y, x + 1], z, padded[y + 2, x + 1])
            nz = -z - nx * xs[x] - ny * ray_y
            cosine = (nx * up_x + ny * up_y + nz * up_z) / np.sqrt(nx * nx + ny * ny + nz * nz)
            height = z * (xs[x] * up_x + ray_y * up_y + up_z) - ground_mm
            level = max(height / np.float32(MM_PER_HEIGHT_LEVEL), zero)
            valid = one if padded[y + 1, x + 1] > zero else zero
            row[3 * x] = np.int32(valid * min(top * np.float32(NEAREST_MM) / z + half, top))
            row[3 * x + 1] = np.int32(valid * min(level + half, top))
            row[3 * x + 2] = np.int32(valid * (_arccos_degrees(cosine) + half))


@fast_kernel
def _slope(before: np.float32, z: np.float32, after: np.float32) -> np.float32:
    """The central difference, or the one-sided one beside a hole."""
    zero, one = np.float32(0), np.float32(1)
    has_before, has_after = one if before > one else zero, one if after > one else zero
    return (has_before * (z - before) + has_after * (after - z)) / max(has_before + has_after, one)


@fast_kernel
def _arccos_degrees(cosine: np.float32) -> np.float32:
    """A polynomial that is right to a tenth of a degree, and unlike `arccos` is vectorised."""
    c = min(abs(cosine), np.float32(1))
    acute = np.sqrt(np.float32(1) - c) * (
        np.float32(89.96) + c * (np.float32(-11.67) + c * np.float32(2.85))
    )
    return acute if cosine > 0 else np.float32(180) - acute
