"""How far the picture has slid since the last frame, as it does when the camera turns."""

import cv2
import numpy as np

from core.frame import Floats
from core.scene.cloud import Cloud

SIZE = (48, 36)
LEAST_RESPONSE = 0.1  # under this, the two pictures have nothing in common


class Motion:
    def __init__(self) -> None:
        self._previous: Floats | None = None
        self._window = cv2.createHanningWindow(SIZE, cv2.CV_32F)

    def shift(self, cloud: Cloud) -> tuple[float, float]:
        """In the frame's pixels."""
        double = cv2.resize(cloud.rgb, (2 * SIZE[0], 2 * SIZE[1]))
        small = cv2.cvtColor(cv2.resize(double, SIZE), cv2.COLOR_RGB2GRAY).astype(np.float32)
        previous, self._previous = self._previous, (small - small.mean()) * self._window
        if previous is None:
            return 0.0, 0.0
        (dx, dy), response = cv2.phaseCorrelate(previous, self._previous)
        if not response > LEAST_RESPONSE:
            return 0.0, 0.0
        return dx * cloud.window.width / SIZE[0], dy * cloud.window.height / SIZE[1]
