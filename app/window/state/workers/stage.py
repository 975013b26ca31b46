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
        self._items: deque[tuple[Item, int]] = deque()
        self._in_hand: list[tuple[Item, int]] = []
        self._calls: deque[Callable[[], object]] = deque()
        self._wake = threading.Condition()
        self._stopped = False
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def put(self, item: Item, patience: int = 0) -> list[Item]:
        """The item waits until more than `patience` newer ones do. Returns those that gave up."""
        dropped = []
        with self._wake:
            self._items.append((item, patience))
            while len(self._items) - 1 > self._items[0][1]:
                dropped.append(self._items.popleft()[0])
            self._wake.notify_all()
        return dropped

    def await_none(self, matches: Callable[[Item], bool], timeout_s: float) -> None:
        """Wait until no such item is waiting or being handled."""

        def is_clear() -> bool:
            return not any(matches(item) for item, _ in (*self._in_hand, *self._items))

        with self._wake:
            self._wake.wait_for(lambda: self._stopped or is_clear(), timeout_s)

    def call(self, function: Callable[[], object]) -> None:
        """Run this on the thread, ahead of the waiting items. Calls are never dropped."""
        with self._wake:
            self._calls.append(function)
            self._wake.notify_all()

    def stop(self) -> None:
        """Returns at once; the thread ends after what it is doing."""
        with self._wake:
            self._stopped = True
            self._wake.notify_all()

    def _next(self) -> Callable[[], object] | None:
        with self._wake:
            self._in_hand = []
            self._wake.notify_all()
            self._wake.wait_for(lambda: self._stopped or self._calls or self._items)
            if self._stopped:
                return None
            if self._calls:
                return self._calls.popleft()
            self._in_hand = [self._items.popleft()]
            return partial(self._handle, self._in_hand[0][0])

    def _run(self) -> None:
        failing = False
        while step := self._next():
            try:
                step()
            except Exception as error:
                if not failing:  # or a lasting fault would be reported at every frame
                    self._on_error(error)
                failing = True
            else:
                failing = False
