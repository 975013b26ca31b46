"""A driver that misbehaves for as long as the file at its address names a fault."""

import ctypes
import os
import sys
import time
from pathlib import Path

import numpy as np

from core.cameras.camera import CameraTimeout
from core.cameras.host.process import Hardware
from core.frame import Frame, Intrinsics

FOREVER_S = 600
MESSAGES = {
    "hang while opening": "stopped answering",
    "hang": "stopped answering",
    "hold the GIL": "stopped answering",
    "segfault": "crashed",
    "exit": "exited with status 3. It said: out of cheese",
    "wrong size": "wrong size",
    "go silent": "sends no frames",
    "raise": "failed: uvc error",
}


def hardware(limit_s=60):
    return Hardware("Test camera", __name__, open_limit_s=limit_s, frame_limit_s=limit_s)


class Faulty:
    """Every pixel of a frame holds the frame's number, so that a torn one would show."""

    def __init__(self, address, settings):
        self._switch, self._settings = Path(address), settings
        self._number = 0
        self._due = 0.0

    def open(self):
        if self._fault() == "hang while opening":
            self._hang(time.sleep)

    def read(self, timeout_s):
        self._misbehave(self._fault(), timeout_s)
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = time.monotonic() + 1 / self._settings.rate
        self._number += 1
        size = self._settings.height, self._settings.width
        rgb = np.full((*size, 3), self._number % 256, np.uint8)
        depth = np.full(size, 1000 + self._number % 256, np.uint16)
        depth = depth[1:] if self._fault() == "wrong size" else depth
        return Frame(rgb, depth, Intrinsics(525, 525, size[1] / 2, size[0] / 2), time.time())

    def close(self):
        self._switch.with_suffix(".closed").touch()

    def _fault(self):
        return self._switch.read_text() if self._switch.exists() else ""

    def _hang(self, sleep):
        self._switch.with_suffix(".hanging").touch()
        sleep(FOREVER_S)

    def _misbehave(self, fault, timeout_s):
        match fault:
            case "hang":
                self._hang(time.sleep)
            case "hold the GIL":
                self._hang(lambda _: sum(range(10**15)))
            case "segfault":
                ctypes.memmove(0, 1, 1)
            case "exit":
                print("out of cheese", file=sys.stderr, flush=True)
                os._exit(3)
            case "go silent":
                time.sleep(timeout_s)
                raise CameraTimeout
            case "raise":
                raise RuntimeError("uvc error")
            case "chatter":
                os.write(1, b"[Info] \xff{ no newline" * 5000)


make_driver = Faulty
