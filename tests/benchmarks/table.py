"""A benchmark's result rows, and the timing that they share."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str = ""  # such as "ms", "s", "MB", "%" or "×"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""  # the counts or the two timings behind the value

    @property
    def met(self):
        """None for a figure that has no target."""
        if self.at_least is None and self.at_most is None:
            return None
        too_low = self.at_least is not None and not self.value >= self.at_least
        too_high = self.at_most is not None and not self.value <= self.at_most
        return not (too_low or too_high)


def median_ms(*contenders, rounds=15, settle_s=0):
    """Time warmed-up functions in turns, so that a change of load hits them all alike.

    `settle_s` lets one library's threads stop spinning before another library's turn.
    """
    times = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, taken in zip(contenders, times, strict=True):
            time.sleep(settle_s)
            contender()
            start = time.perf_counter()
            contender()
            taken.append((time.perf_counter() - start) * 1000)
    return [statistics.median(taken) for taken in times]


def speedup(what, ours_ms, baseline_ms, at_least=None):
    detail = f"{ours_ms:.2f} ms against {baseline_ms:.2f} ms"
    return Row(what, baseline_ms / ours_ms, "×", at_least=at_least, detail=detail)
