"""Frame rate and latency over the last moments."""

import statistics
import time
from collections import deque

WINDOW_S = 2.0


class Meter:
    """One thread may tick it while another reads."""

    def __init__(self) -> None:
        self._ticks: deque[tuple[float, float]] = deque(maxlen=240)

    def tick(self, arrived_s: float) -> float:
        """A frame that arrived at this `time.perf_counter()` is done. Returns its latency."""
        now = time.perf_counter()
        self._ticks.append((now, now - arrived_s))
        return now - arrived_s

    def rate(self) -> float | None:
        ticks = self._recent()
        span = ticks[-1][0] - ticks[0][0] if ticks else 0.0
        return (len(ticks) - 1) / span if span else None

    def latency_ms(self) -> float | None:
        ticks = self._recent()
        return 1000 * statistics.median(latency for _, latency in ticks) if ticks else None

    def _recent(self) -> list[tuple[float, float]]:
        since = time.perf_counter() - WINDOW_S
        return [tick for tick in self._ticks.copy() if tick[0] >= since]
