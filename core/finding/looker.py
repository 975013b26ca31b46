"""When the segmenter works: at once for stills and recordings, in the background when live."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from core.finding.segmenter import Look, Segmenter
from core.frame import Frame
from core.regions.motion import Keyframe

Outcome = TypeVar("Outcome")


class Looker:
    def __init__(self, segmenter: Callable[[], Segmenter | None]) -> None:
        """`segmenter` is called when one is needed. While it gives None, depth alone is used."""
        self.segmenter = segmenter
        self._on_done: Callable[[], object] | None = None
        self._last: tuple[Keyframe, Look] | None = None
        self._lock = threading.Lock()
        self._rests_until = 0.0

    @property
    def is_live(self) -> bool:
        return self._on_done is not None

    @property
    def is_resting(self) -> bool:
        """Live, work is followed by as long a rest, which leaves time for tracking and drawing."""
        return self.is_live and time.monotonic() < self._rests_until

    def go_live(self, on_done: Callable[[], object] | None = lambda: None) -> None:
        """From now on no frame waits for the segmenter. None makes them wait again."""
        self._on_done = on_done

    def can_see(self, key: Keyframe) -> bool:
        return not key.is_blank and self.segmenter() is not None

    def at(self, frame: Frame) -> Look:
        """The last look serves again while the picture stays as it was."""
        key = Keyframe(frame)
        with self._lock:
            if self._last is None or not self._last[0].motion_to(key).is_at_rest:
                segmenter = self.segmenter()
                assert segmenter
                self._last = key, segmenter.look_at(frame.rgb)
            return self._last[1]

    def start(self, work: Callable[[], Outcome]) -> Future[Outcome]:
        future, on_done = Future[Outcome](), self._on_done

        def run() -> None:
            began = time.monotonic()
            try:
                outcome = work()
                self._rests_until = 2 * time.monotonic() - began
                future.set_result(outcome)
            except Exception as error:
                future.set_exception(error)
            if on_done:
                on_done()

        if on_done:
            threading.Thread(target=run, name="close look").start()
        else:
            run()
        return future
