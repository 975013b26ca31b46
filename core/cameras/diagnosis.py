"""Why a camera cannot be used, and what to do about it."""

import importlib
import re
import sys
from dataclasses import dataclass
from enum import StrEnum
from importlib import resources
from types import ModuleType

from core.cameras.camera import CameraError
from core.system.processes import quoted

_DENIED = re.compile(
    r"LIBUSB_ERROR_ACCESS|USB_STATUS_ACCESS|Permission denied|Operation not permitted|0x80070005"
    r"|Could not open (camera|motor|device): -3",  # libfreenect prints libusb's number
)
_BUSY = re.compile(
    r"LIBUSB_ERROR_BUSY|USB_STATUS_BUSY|resource busy"
    r"|Device may be locked|Camera already streaming"  # a RealSense on Windows
)


class Cause(StrEnum):
    NO_BINDING = "no binding"
    NO_LIBRARY = "no library"
    NO_DEVICE = "no device"
    NO_PERMISSION = "no permission"
    NO_FIRMWARE = "no firmware"
    UNSUPPORTED = "unsupported"
    BUSY = "busy"
    USB_2 = "USB 2"
    FAULT = "fault"  # the driver crashed, hung or refused, for none of the reasons above


@dataclass(frozen=True)
class Trouble:
    cause: Cause
    problem: str
    remedy: str

    @classmethod
    def from_json(cls, fields: dict[str, str]) -> "Trouble":
        return cls(Cause(fields["cause"]), fields["problem"], fields["remedy"])

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}"


class Unavailable(CameraError):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(str(trouble))
        self.trouble = trouble


@dataclass(frozen=True)
class Device:
    """One camera that is plugged in."""

    title: str
    address: str = ""  # what tells it from others of its kind
    trouble: Trouble | None = None
    usable: bool = True  # despite any trouble, as a RealSense is on USB 2


def import_binding(name: str, to_install: str, to_repair: str) -> ModuleType:
    """Tells a Python package that is absent from one whose native library does not load."""
    try:
        return importlib.import_module(name)
    except (ImportError, OSError) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            problem = f"The Python package {name} is not installed."
            raise Unavailable(Trouble(Cause.NO_BINDING, problem, to_install)) from error
        problem = f"{name} is installed, but a library that it needs does not load ({error})."
        raise Unavailable(Trouble(Cause.NO_LIBRARY, problem, to_repair)) from error


def no_device(title: str, remedy: str) -> Trouble:
    return Trouble(Cause.NO_DEVICE, f"No {title} is plugged in.", remedy)


def no_permission(title: str) -> Trouble:
    remedy = "Allow camera access in the system's privacy settings, and replug it."
    if sys.platform == "linux":
        rules = resources.files("resources") / "udev" / "70-fusionsight.rules"
        remedy = (
            "Install the udev rules, then replug it. Over SSH, also join the group video.\n"
            f"sudo cp {quoted(str(rules))} /etc/udev/rules.d/ && sudo udevadm control --reload"
        )
    return Trouble(Cause.NO_PERMISSION, f"You have no permission to use the {title}.", remedy)


def busy(title: str) -> Trouble:
    problem = f"Another program is using the {title}."
    return Trouble(Cause.BUSY, problem, "Close that program, or replug the camera.")


def usb_2(title: str, consequence: str) -> Trouble:
    problem = f"The {title} is on a USB 2 link, {consequence}."
    return Trouble(Cause.USB_2, problem, "Use a USB 3 port and cable, with no hub.")


def fault(problem: str) -> Trouble:
    return Trouble(Cause.FAULT, problem, "Check its cable and power, and replug it.")


def cause_in(text: str, title: str) -> Trouble | None:
    """Drivers tell why they could not open a camera only in the wording of an error or a log."""
    if _DENIED.search(text):
        return no_permission(title)
    if "upload_firmware failed" in text:
        return Trouble(
            Cause.NO_FIRMWARE,
            "This Kinect v1 (model 1473, or for Windows) lacks its firmware, audios.bin.",
            "Fetch it with libfreenect's src/fwfetcher.py, and put it in ~/.libfreenect/.",
        )
    return busy(title) if _BUSY.search(text) else None
