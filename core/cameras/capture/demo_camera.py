"""The simulation as a live camera. It gives frames, and nothing of the truth behind them."""

import time
from dataclasses import replace

from core.cameras.camera import CameraTimeout
from core.frame import Frame


class DemoCamera:
    def __init__(self, with_hand: bool = False) -> None:
        self._with_hand = with_hand
        self._started = 0.0
        self._next_index = 0

    def open(self) -> None:
        # Slow to import, and the window opens cameras off its own thread.
        from core.cameras.demo import RATE, STRANGER, TAUGHT_KINDS, Simulation

        held = Simulation(kinds=TAUGHT_KINDS, held=STRANGER)
        self._simulation, self._rate = held if self._with_hand else Simulation(), RATE
        # The first frame builds the scene and loads the kernels, which no read should wait for.
        self._simulation.frame(0.0)
        self._started, self._next_index = time.perf_counter(), 0

    def read(self, timeout_s: float) -> Frame:
        elapsed = time.perf_counter() - self._started
        index = max(self._next_index, int(elapsed * self._rate))
        wait = max(index / self._rate - elapsed, 0)
        time.sleep(min(wait, timeout_s))
        if wait > timeout_s:
            raise CameraTimeout
        self._next_index, captured = index + 1, time.time()
        return replace(self._simulation.frame(index / self._rate), time_s=captured)

    def close(self) -> None:
        """There is no device or thread to release."""
