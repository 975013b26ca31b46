"""The Kinect for Xbox 360, through libfreenect's `freenect`."""

import ctypes
import re
import threading
from contextlib import ExitStack, suppress
from typing import Any

from core.cameras.camera import CameraSettings
from core.cameras.diagnosis import Device, Unavailable, fault, import_binding
from core.cameras.drivers.kinect_shared import NEAREST_M, KinectModel, NewestPair
from core.frame import Frame, Intrinsics
from core.system.processes import pip_install

MODEL = KinectModel("Kinect v1", usb_products=(0x02AE, 0x02BF), needs_usb_3=False)
INTRINSICS = Intrinsics(525.0, 525.0, 319.5, 239.5)  # nominal: the binding reports none


class Kinect1:
    """640x480 at 30 fps, its only mode with registered depth."""

    nearest_m = NEAREST_M

    def __init__(self, address: str, settings: CameraSettings) -> None:
        self._pair = NewestPair()
        self._undo = ExitStack()
        self._closing = threading.Event()

    def open(self) -> None:
        freenect = load_binding()
        MODEL.check_usb()
        context = _context(freenect, self._undo)
        device = freenect.open_device(context, 0) if freenect.num_devices(context) > 0 else None
        if device is None:
            raise MODEL.not_opened()
        self._undo.callback(freenect.close_device, device)
        self._start_streams(freenect, device)
        # USB packets are lost unless events are handled all the time, whoever is reading.
        pump = threading.Thread(target=self._pump, args=(freenect, context), daemon=True)
        self._closing.clear()
        pump.start()
        self._undo.callback(pump.join)

    def read(self, timeout_s: float) -> Frame:
        rgb, depth_mm, time_s = self._pair.take(timeout_s)
        return Frame(rgb, depth_mm, INTRINSICS, time_s)

    def close(self) -> None:
        self._closing.set()
        self._undo.close()

    def _start_streams(self, freenect: Any, device: Any) -> None:
        size = freenect.RESOLUTION_MEDIUM
        _succeed(freenect.set_depth_mode(device, size, freenect.DEPTH_REGISTERED), "register depth")
        _succeed(freenect.set_video_mode(device, size, freenect.VIDEO_RGB), "give colour")
        # The arrays are the driver's own buffers, which it is about to fill again.
        freenect.set_depth_callback(device, lambda _, a, __: self._pair.put("depth", a.copy()))
        freenect.set_video_callback(device, lambda _, a, __: self._pair.put("color", a.copy()))
        _succeed(freenect.start_depth(device), "start its depth stream")
        self._undo.callback(freenect.stop_depth, device)
        _succeed(freenect.start_video(device), "start its colour stream")
        self._undo.callback(freenect.stop_video, device)

    def _pump(self, freenect: Any, context: Any) -> None:
        def between_events(_: Any) -> None:
            if self._closing.is_set():
                raise freenect.Kill

        freenect.base_runloop(context, between_events)  # unlike process_events, frees the GIL


make_driver = Kinect1


def find() -> list[Device]:
    freenect = load_binding()
    with ExitStack() as undo:
        return MODEL.find(lambda: freenect.num_devices(_context(freenect, undo)) > 0)


def load_binding() -> Any:
    library = "sudo apt install libfreenect-dev"
    return import_binding(
        "freenect",
        f"Install libfreenect, then the package. On Debian and Ubuntu:\n"
        f"{library} gcc python3-dev && {pip_install('freenect')}",
        f"Install libfreenect. On Debian and Ubuntu:\n{library}",
    )


def _context(freenect: Any, undo: ExitStack) -> Any:
    context = freenect.init()
    if context is None:  # the system has no USB at all, as in a container
        raise MODEL.absent()
    undo.callback(freenect.shutdown, context)
    _leave_the_motor(freenect, context)
    return context


def _leave_the_motor(freenect: Any, context: Any) -> None:
    """The binding asks for it, and then a model 1473 or a Kinect for Windows needs firmware.

    It does not wrap the call that asks for the camera alone, and shows its pointer only as text.
    """
    if address := re.fullmatch(r"<Ctx Pointer (0x[0-9a-f]+)>", repr(context)):
        with suppress(OSError, AttributeError):  # then the log names the firmware, if it matters
            select = ctypes.CDLL(freenect.__file__).freenect_select_subdevices
            select(ctypes.c_void_p(int(address[1], 16)), freenect.DEVICE_CAMERA)


def _succeed(status: int, action: str) -> None:
    if status < 0:
        raise Unavailable(fault(f"The {MODEL.title} refused to {action} (error {status})."))
