"""A thread that works at its own pace: when it falls behind, the newest item wins."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Stage(Generic[Item]):
    def __init__(
        self, name: str, handle: Callable[[Item], object], on_error: Callable[[Exception], object]
    ) -> None:
        self._handle, self._on_error = handle, on_error
        self._items: deque[Item] = deque()
        self._calls: deque[Callable[[], object]] = deque()
        self._wake = threading.Condition()
        self._stopped = False
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def put(self, item: Item, backlog: int = 1) -> int:
        """Keep the newest `backlog` items waiting, and return how many older ones were dropped."""
        with self._wake:
            self._items.append(item)
            dropped = max(len(self._items) - backlog, 0)
            for _ in range(dropped):
                self._items.popleft()
            self._wake.notify()
        return dropped

    def call(self, function: Callable[[], object]) -> None:
        """Run this on the thread, ahead of the waiting items. Calls are never dropped."""
        with self._wake:
            self._calls.append(function)
            self._wake.notify()

    def stop(self) -> None:
        """Returns at once; the thread ends after what it is doing."""
        with self._wake:
            self._stopped = True
            self._wake.notify()

    def _next(self) -> Callable[[], object] | None:
        with self._wake:
            self._wake.wait_for(lambda: self._stopped or self._calls or self._items)
            if self._stopped:
                return None
            if self._calls:
                return self._calls.popleft()
            return partial(self._handle, self._items.popleft())

    def _run(self) -> None:
        reported: set[type[Exception]] = set()
        while step := self._next():
            try:
                step()
            except Exception as error:
                if type(error) not in reported:  # or a fault would be reported at every frame
                    reported.add(type(error))
                    self._on_error(error)
