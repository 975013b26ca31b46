"""An object's colours, as they would be under a white light of usual brightness."""

import cv2
import numpy as np

from core.frame import Floats, Mask, Picture
from core.system.kernels import fast_kernel

HUES, SATURATIONS, BRIGHTNESSES = 12, 2, 4  # gray is a further saturation, which has no hue
COUNT = (1 + HUES * SATURATIONS) * BRIGHTNESSES
GRAY_BELOW, BLACK_BELOW = 0.15, 0.15  # of saturation, and of the root of brightness
GRAY_WEIGHT = 0.6  # a red cap says more of a marker than its white barrel does
DARKNESS = 0.1  # hue is mostly noise below this brightness
RIM = 3  # pixels, which mix with the background

WHITE = np.full(3, 255, np.float32)
LIGHT_STEP, LIGHT_NORM = 12, 6
HEADROOM = 1.25  # of white, over the bright parts of a picture
DIMMEST, MOST_TINT = 64, 1.4  # beyond these, it is the scene and not the light


def light_of(picture: Picture) -> Floats:
    """What white looks like here, told by the picture's brighter parts ("shades of gray")."""
    pixels = picture[::LIGHT_STEP, ::LIGHT_STEP].reshape(-1, 3).astype(np.float32)
    light = HEADROOM * (pixels**LIGHT_NORM).mean(axis=0) ** (1 / LIGHT_NORM) + 1
    level = light.mean()
    return (light / level).clip(1 / MOST_TINT, MOST_TINT) * max(level, DIMMEST)


def describe(crop: Picture, mask: Mask, light: Floats) -> Floats:
    """The square root of the share of the object in each bin of hue, saturation and brightness."""
    framed = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    inwards = cv2.distanceTransform(framed, cv2.DIST_L2, 3)[1:-1, 1:-1][mask]
    if not len(inwards):
        return np.zeros(COUNT, np.float32)
    colors = cv2.cvtColor((crop[mask] / light).astype(np.float32)[None], cv2.COLOR_RGB2HSV)[0]
    counts = _histogram(colors, np.minimum(inwards, RIM) ** 2).ravel()
    return np.sqrt(counts / counts.sum())


@fast_kernel
def _histogram(colors: Floats, weights: Floats) -> Floats:
    """Each pixel is shared between the bins around it, so that a small shift changes little."""
    counts = np.zeros((1 + HUES * SATURATIONS, BRIGHTNESSES), np.float32)
    for pixel in range(len(colors)):
        degrees, saturation, brightness = colors[pixel, 0], colors[pixel, 1], colors[pixel, 2]
        saturation *= (1 + DARKNESS) * brightness / (brightness + DARKNESS)
        ring, outer = _between(saturation, GRAY_BELOW, SATURATIONS)
        level, upper = _between(np.sqrt(brightness), BLACK_BELOW, BRIGHTNESSES - 1)
        hue, onward = int(degrees / 360 * HUES), degrees / 360 * HUES % 1
        for out in range(2):
            for turn in range(2):
                share = (outer if out else 1 - outer) * (onward if turn else 1 - onward)
                row = 1 + (ring + out - 1) * HUES + (hue + turn) % HUES if ring + out else 0
                share *= weights[pixel] * (1.0 if row else GRAY_WEIGHT)
                counts[row, level] += share * (1 - upper)
                counts[row, level + 1] += share * upper
    return counts


@fast_kernel
def _between(value: float, least: float, steps: int) -> tuple[int, float]:
    """The step from `least` to 1 in which a value lies, and how far along that step."""
    place = min(max((value - least) / (1 - least), 0.0), 0.9999) * steps
    return int(place), place % 1
