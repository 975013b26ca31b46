"""Which cameras are plugged in, and what stands in the way of the others."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

from core.cameras.camera import CameraTimeout
from core.cameras.diagnosis import Cause, Trouble, Unavailable
from core.cameras.host.process import DriverProcess
from core.cameras.sources import HARDWARE
from core.system.progress import Progress, quietly

FIND_LIMIT_S = 10.0
_POLL_S = 0.1


@dataclass(frozen=True)
class Finding:
    camera: str  # its name for `make_camera`
    title: str
    ready: bool
    cause: Cause | None = None  # a camera that is ready may still be on USB 2
    problem: str = ""
    remedy: str = ""


def survey(progress: Progress = quietly) -> list[Finding]:
    """A finding for each device, and for each kind that has none. The kinds are asked at once."""
    with ExitStack() as stack:
        processes = {}
        for kind, hardware in HARDWARE.items():
            # The fallback is the way of running that is least likely to crash.
            process = stack.enter_context(closing(DriverProcess(hardware, hardware.fallback)))
            process.ask({"type": "find"}, FIND_LIMIT_S)
            processes[kind] = process
        return [
            finding
            for kind, process in processes.items()
            for finding in _findings(kind, process, progress)
        ]


def _findings(kind: str, process: DriverProcess, progress: Progress) -> list[Finding]:
    while True:
        progress("Looking for cameras", 0, 0)
        try:
            devices = process.answer(_POLL_S)["devices"]
        except CameraTimeout:
            continue
        except Unavailable as error:
            return [_finding(kind, HARDWARE[kind].title, False, error.trouble)]
        return [
            _finding(
                f"{kind}:{device['address']}".rstrip(":"),
                device["title"],
                device["usable"],
                device["trouble"] and Trouble.from_json(device["trouble"]),
            )
            for device in devices
        ]


def _finding(camera: str, title: str, ready: bool, trouble: Trouble | None) -> Finding:
    if trouble is None:
        return Finding(camera, title, ready)
    return Finding(camera, title, ready, trouble.cause, trouble.problem, trouble.remedy)
