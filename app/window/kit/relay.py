"""How other threads get something done on the GUI thread."""

import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal


class Relay(QObject):
    _posted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lock = threading.Lock()
        self._waiting: dict[Callable[[], object], None] = {}  # an ordered set
        self._closed = False
        self._posted.connect(self._run_next, Qt.ConnectionType.QueuedConnection)

    def post(self, function: Callable[[], object]) -> None:
        """A function that is already waiting is not added again, so nothing can pile up."""
        with self._lock:
            if not self._closed and function not in self._waiting:
                self._waiting[function] = None
                self._posted.emit()

    def close(self) -> None:
        """From now on nothing runs, and threads that still post do not touch Qt."""
        with self._lock:
            self._closed = True

    def _run_next(self) -> None:
        with self._lock:
            if self._closed:
                return
            function = next(iter(self._waiting))
            del self._waiting[function]
        function()
