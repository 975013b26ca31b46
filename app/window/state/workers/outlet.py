"""A destination for results, on a thread of its own, so that a slow reader holds nothing up."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from app.window.state.workers.stage import Stage
from core.pipeline.json_lines import json_line
from core.pipeline.result import Result

STANDARD_OUTPUT = Path("-")


class Destination(Protocol):
    def send(self, result: Result) -> None: ...

    def close(self) -> None: ...


class JsonFile:
    """It adds to a file that exists."""

    def __init__(self, path: Path, with_masks: bool) -> None:
        is_own = path != STANDARD_OUTPUT
        self._file = open(path if is_own else sys.stdout.fileno(), "ab", closefd=is_own)  # noqa: SIM115
        self._with_masks = with_masks

    def send(self, result: Result) -> None:
        self._file.write(f"{json_line(result, self._with_masks)}\n".encode())
        self._file.flush()

    def close(self) -> None:
        with suppress(OSError):  # which `send` has raised already
            self._file.close()


class Outlet:
    """Even opening is left to the thread, as a named pipe waits there for its reader."""

    def __init__(
        self,
        title: str,
        opened: Callable[[], Destination],
        on_error: Callable[["Outlet", Exception], object],
    ) -> None:
        self.title = title
        self._destination: Destination | None = None
        self._stage = Stage("outlet", self._send, lambda error: on_error(self, error))
        self._stage.call(lambda: self._open(opened))

    def put(self, result: Result) -> None:
        self._stage.put(result)

    def close(self) -> None:
        self._stage.call(self._close)

    def _open(self, opened: Callable[[], Destination]) -> None:
        self._destination = opened()

    def _send(self, result: Result) -> None:
        if self._destination:
            self._destination.send(result)

    def _close(self) -> None:
        self._stage.stop()
        if self._destination:
            self._destination.close()
