"""The child process: it does what the app asks of a driver, and ends when the app does."""

import ctypes
import dataclasses
import faulthandler
import importlib
import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import closing
from types import ModuleType

from core.cameras.camera import CameraSettings, CameraTimeout, EndOfFrames, Recording
from core.cameras.diagnosis import Unavailable
from core.cameras.host.wire import MARK, Message, SharedFrame
from core.cameras.nearness import NearnessWatch
from core.system.errors import UserError

_PR_SET_PDEATHSIG = 1


def main(module_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the app hears Ctrl-C too, and closes us in order
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    module = importlib.import_module(module_name)
    _answer({"type": "started"})
    requests = _requests()
    try:
        for request in requests:
            if request["type"] == "find":
                devices = list(map(dataclasses.asdict, module.find()))
                _answer({"type": "devices", "devices": devices})
            else:
                _serve(module, request, requests)
    except Unavailable as error:
        _answer({"type": "unavailable", "trouble": dataclasses.asdict(error.trouble)})
    except CameraTimeout:
        _answer({"type": "silent"})
    except UserError as error:
        _answer({"type": "refused", "message": str(error)})
    except Exception as error:  # whatever a binding raises is the app's to report
        _answer({"type": "error", "message": str(error) or repr(error)})


def _requests() -> Iterator[Message]:
    """Until the app closes the pipe, or dies.

    A driver that hangs would never see that, so a timer that needs no GIL ends the process.
    """
    for line in sys.stdin.buffer:
        request = json.loads(line)
        faulthandler.dump_traceback_later(2 * request["limit_s"], exit=True)
        yield request
        faulthandler.cancel_dump_traceback_later()
    faulthandler.dump_traceback_later(2, exit=True)


def _serve(module: ModuleType, first: Message, requests: Iterator[Message]) -> None:
    """The first request for a frame also says how to open the camera."""
    memory = SharedFrame(first["memory"])
    driver = module.make_driver(first["address"], CameraSettings(**first["settings"]))
    is_recording, reported = isinstance(driver, Recording), 0
    nearness, too_near = NearnessWatch(), ""
    with closing(driver):
        driver.open()
        request: Message | None = first
        while request:
            if request["seek"] is not None:
                driver.seek(request["seek"])
            try:
                # Give up a little before the app does, to tell silence from a hang.
                frame = driver.read(0.7 * request["limit_s"])
                answer = {"type": "frame", **memory.write(frame)}
                if nearest_m := getattr(driver, "nearest_m", 0):
                    too_near = nearness.remark(frame.depth_mm, nearest_m)
            except EndOfFrames:
                answer = {"type": "end"}
            if is_recording:
                answer |= {"length": driver.length, "skipped": driver.skipped[reported:]}
                reported += len(answer["skipped"])
            _answer({**answer, "remark": too_near or getattr(driver, "remark", "")})
            request = next(requests, None)


def _answer(message: Message) -> None:
    """In one write, so that a driver's threads cannot print into the middle of it."""
    os.write(sys.stdout.fileno(), MARK + json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    main(sys.argv[1])
    os._exit(0)  # a driver's own threads and destructors can hang an orderly exit
