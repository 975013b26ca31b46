"""What the two Kinects share: streams that arrive apart, and bindings that never say why."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from core.cameras import diagnosis, usb
from core.cameras.camera import CameraTimeout
from core.cameras.diagnosis import Device, Trouble, Unavailable

USB_VENDOR = 0x045E
NEAREST_M = 0.5  # of both


class NewestPair:
    """Keeps the newest image of each stream for a reader on another thread."""

    def __init__(self) -> None:
        self._arrived = threading.Condition()
        self._images: dict[str, Any] = {}
        self._time_s = 0.0

    def put(self, stream: Literal["color", "depth"], image: Any) -> None:
        with self._arrived:
            self._images[stream], self._time_s = image, time.time()
            self._arrived.notify()

    def take(self, timeout_s: float) -> tuple[Any, Any, float]:
        """Colour and depth that were not taken before, and when the later of them arrived."""
        with self._arrived:
            if not self._arrived.wait_for(lambda: len(self._images) == 2, timeout_s):
                raise CameraTimeout
            return self._images.pop("color"), self._images.pop("depth"), self._time_s


@dataclass(frozen=True)
class KinectModel:
    title: str
    usb_products: tuple[int, ...]
    needs_usb_3: bool

    def plugged_in(self) -> list[usb.UsbDevice]:
        return usb.plugged_in(USB_VENDOR, self.usb_products)

    def absent(self) -> Unavailable:
        port = "a USB 3 port" if self.needs_usb_3 else "a USB port"
        remedy = f"Plug one into {port}, and connect its power adapter."
        return Unavailable(diagnosis.no_device(self.title, remedy))

    def check_usb(self) -> None:
        """Before opening, which resets a camera even if another program is using it."""
        if obstacle := self._obstacle():
            raise Unavailable(obstacle)

    def not_opened(self) -> Unavailable:
        if self.plugged_in():
            return Unavailable(diagnosis.fault(f"The {self.title} is there but does not open."))
        return self.absent()

    def find(self, is_there: Callable[[], bool]) -> list[Device]:
        """`is_there` asks the binding, where the system shows nothing."""
        if not self.plugged_in() and not is_there():
            raise self.absent()
        obstacle = self._obstacle()
        return [Device(self.title, trouble=obstacle, usable=obstacle is None)]

    def _obstacle(self) -> Trouble | None:
        obstacles = list(map(self._obstacle_of, self.plugged_in()))
        return obstacles[0] if obstacles and all(obstacles) else None

    def _obstacle_of(self, device: usb.UsbDevice) -> Trouble | None:
        if self.needs_usb_3 and not device.is_usb_3:
            return diagnosis.usb_2(self.title, "which is too slow for it")
        if not device.is_permitted:
            return diagnosis.no_permission(self.title)
        return diagnosis.busy(self.title) if device.is_claimed else None
