"""The Kinect for Xbox One, through libfreenect2."""

import os
import time
from contextlib import ExitStack
from dataclasses import replace

import cv2

from core.cameras.camera import CameraSettings
from core.cameras.diagnosis import Device
from core.cameras.drivers.kinect2_bindings import COLOR_SIZE, RawImages, load_binding
from core.cameras.drivers.kinect_shared import NEAREST_M, KinectModel
from core.frame import Frame, Intrinsics
from core.images import to_millimetres
from core.samples import MILLIMETRES

MODEL = KinectModel("Kinect v2", usb_products=(0x02C4, 0x02D8), needs_usb_3=True)
SIZES = ((640, 360), (960, 540), (1280, 720), COLOR_SIZE)


class Kinect2:
    nearest_m = NEAREST_M

    def __init__(self, address: str, settings: CameraSettings) -> None:
        # By height, because depth does not reach the sides of the wide colour image.
        self._size = min(SIZES, key=lambda size: abs(size[1] - settings.height))
        self._undo = ExitStack()
        on_cpu = os.environ.get("LIBFREENECT2_PIPELINE") == "cpu"
        self.remark = "Depth is being decoded on the CPU, which is slower than OpenGL." * on_cpu

    def open(self) -> None:
        os.environ.setdefault("LIBFREENECT2_LOGGER_LEVEL", "warning")
        self._binding = load_binding()
        MODEL.check_usb()
        lens = self._binding.start(self._undo)
        if lens is None:
            raise MODEL.not_opened()
        self._intrinsics = _unmirrored(Intrinsics(lens.fx, lens.fy, lens.cx, lens.cy), self._size)

    def read(self, timeout_s: float) -> Frame:
        with self._binding.images(timeout_s) as raw:
            return self._frame(raw)

    def close(self) -> None:
        self._undo.close()

    def _frame(self, raw: RawImages) -> Frame:
        time_s = raw.time_s or time.time()
        color = cv2.flip(cv2.resize(raw.color, self._size, interpolation=cv2.INTER_AREA), 1)
        rgb = cv2.cvtColor(color, cv2.COLOR_BGRA2RGB if raw.is_bgr else cv2.COLOR_RGBA2RGB)
        # Averaging would invent distances between an object and what is behind it.
        depth = cv2.resize(raw.big_depth[1:-1], self._size, interpolation=cv2.INTER_NEAREST_EXACT)
        return Frame(rgb, to_millimetres(cv2.flip(depth, 1), MILLIMETRES), self._intrinsics, time_s)


make_driver = Kinect2


def find() -> list[Device]:
    return MODEL.find(load_binding().is_there)


def _unmirrored(native: Intrinsics, size: tuple[int, int]) -> Intrinsics:
    flipped = replace(native, cx=COLOR_SIZE[0] - 1 - native.cx)
    return flipped.scaled(size[0] / COLOR_SIZE[0], size[1] / COLOR_SIZE[1])
