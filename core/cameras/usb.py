"""What Linux tells of USB devices without opening them. Other systems show none."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

SYSFS = Path("/sys/bus/usb/devices")
NODES = Path("/dev/bus/usb")
USB_3_MBPS = 5000


@dataclass(frozen=True)
class UsbDevice:
    is_usb_3: bool
    is_permitted: bool
    is_claimed: bool  # by a program, through libusb


def plugged_in(vendor: int, products: Collection[int]) -> list[UsbDevice]:
    devices = []
    for folder in sorted(path.parent for path in SYSFS.glob("*/idVendor")):
        try:
            ids = _number(folder / "idVendor", 16), _number(folder / "idProduct", 16)
            if ids[0] == vendor and ids[1] in products:
                devices.append(_describe(folder))
        except OSError:
            continue  # it was unplugged just now
    return devices


def _describe(folder: Path) -> UsbDevice:
    node = NODES / f"{_number(folder / 'busnum'):03}" / f"{_number(folder / 'devnum'):03}"
    return UsbDevice(
        is_usb_3=float((folder / "speed").read_text()) >= USB_3_MBPS,
        is_permitted=os.access(node, os.R_OK | os.W_OK),
        is_claimed=any(driver.resolve().name == "usbfs" for driver in folder.glob("*:*/driver")),
    )


def _number(path: Path, base: int = 10) -> int:
    return int(path.read_text(), base)
