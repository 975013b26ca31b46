"""Ways of blinding a camera's colour. Training sees none of them."""

import cv2
import numpy as np


def _exposed(rgb, rng, gain, offset, noise):
    grain = rng.standard_normal(rgb.shape, np.float32) * noise
    return np.clip(rgb * np.float32(gain) + offset + grain, 0, 255).astype(np.uint8)


def _defocused(rgb, rng):
    small = cv2.GaussianBlur(cv2.resize(rgb, None, fx=0.25, fy=0.25), (0, 0), 4)
    return _exposed(cv2.resize(small, rgb.shape[1::-1]), rng, 1, 0, 1)


BLINDINGS = {
    "lights off": lambda rgb, rng: _exposed(rgb, rng, 0.04, 0, 4),
    "dark at high gain": lambda rgb, rng: _exposed(rgb, rng, 0.1, 20, 20),
    "glare": lambda rgb, rng: _exposed(rgb, rng, 6, 150, 2),
    "fogged lens": lambda rgb, rng: _exposed(rgb, rng, 0.05, 180, 2),
    "out of focus": _defocused,
    "static": lambda rgb, rng: rng.integers(256, size=rgb.shape, dtype=np.uint8),
}
