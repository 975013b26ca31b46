"""Which cameras are plugged in, and what stands in the way of the others."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

from core.cameras.camera import CameraTimeout
from core.cameras.capture.sources import HARDWARE
from core.cameras.diagnosis import Cause, Trouble, Unavailable
from core.cameras.host.process import DriverProcess
from core.system.progress import Progress, quietly

FIND_LIMIT_S = 10.0
_POLL_S = 0.1


@dataclass(frozen=True)
class Availability:
    camera: str  # its name for `make_camera`
    title: str
    ready: bool
    cause: Cause | None = None  # a camera that is ready may still be on USB 2
    problem: str = ""
    remedy: str = ""


def discover(progress: Progress = quietly) -> list[Availability]:
    """An entry for each device, and for each kind that has none. The kinds are asked at once."""
    with ExitStack() as stack:
        processes = {}
        for kind, hardware in HARDWARE.items():
            # The last fallback is the way of running that is least likely to crash.
            safest = hardware.fallbacks[-1] if hardware.fallbacks else {}
            process = stack.enter_context(closing(DriverProcess(hardware, safest)))
            process.ask({"type": "find"}, FIND_LIMIT_S)
            processes[kind] = process
        return [
            device
            for kind, process in processes.items()
            for device in _devices(kind, process, progress)
        ]


def _devices(kind: str, process: DriverProcess, progress: Progress) -> list[Availability]:
    while True:
        progress("Looking for cameras", 0, 0)
        try:
            reports = process.answer(_POLL_S)["devices"]
        except CameraTimeout:
            continue
        except Unavailable as error:
            return [_device(kind, HARDWARE[kind].title, False, error.trouble)]
        return [
            _device(
                f"{kind}:{report['address']}".rstrip(":"),
                report["title"],
                report["usable"],
                report["trouble"] and Trouble.from_json(report["trouble"]),
            )
            for report in reports
        ]


def _device(camera: str, title: str, ready: bool, trouble: Trouble | None) -> Availability:
    if trouble is None:
        return Availability(camera, title, ready)
    return Availability(camera, title, ready, trouble.cause, trouble.problem, trouble.remedy)
