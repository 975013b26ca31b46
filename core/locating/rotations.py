"""Rotations as matrices and as quaternions. SciPy's take several times as long for just one."""

import math

import cv2
import numpy as np

from core.frame import Doubles

Quaternion = tuple[float, float, float, float]  # x, y, z, w


def quaternion_of(rotation: Doubles, near: Quaternion | None = None) -> Quaternion:
    """Of the two that mean this rotation, the one on the side of `near`."""
    x, y, z = cv2.Rodrigues(rotation)[0].ravel().tolist()
    angle = math.hypot(x, y, z)
    scale, w = math.sin(angle / 2) / angle if angle else 0.0, math.cos(angle / 2)
    if near and scale * (x * near[0] + y * near[1] + z * near[2]) + w * near[3] < 0:
        scale, w = -scale, -w
    return scale * x, scale * y, scale * z, w


def rotation_of(quaternion: Quaternion) -> Doubles:
    *axis, w = quaternion
    sine = math.hypot(*axis)
    scale = 2 * math.atan2(sine, w) / sine if sine else 0.0
    return cv2.Rodrigues(scale * np.array(axis))[0]


def composed(second: Quaternion, first: Quaternion) -> Quaternion:
    """Their product. Unlike one by way of matrices, its sign is as steady as theirs."""
    (a, b, c, d), (x, y, z, w) = second, first
    return (
        d * x + a * w + b * z - c * y,
        d * y + b * w + c * x - a * z,
        d * z + c * w + a * y - b * x,
        d * w - a * x - b * y - c * z,
    )
