"""Behaves as freenect2 0.2.3 does, and keeps count of the frames that the caller has to free."""

import enum
import threading
from types import SimpleNamespace

import numpy as np

from tests.core.cameras.stand_ins import kinect2_scene as scene

FrameType = enum.Enum("FrameType", "Color Ir Depth")
FrameFormat = enum.Enum("FrameFormat", "Float BGRX RGBX")
unfreed = {}
calls = []


class NoDeviceError(RuntimeError):
    pass


class Frame:
    def __init__(self, pixels, pixel_format=FrameFormat.Float, status=0):
        self._pixels, self.format, self.status = pixels, pixel_format, status
        self.height, self.width = pixels.shape[:2]
        self._c_object = object()

    def to_array(self):
        return self._pixels


def _dispose(c_object):
    """A listener's frame, or one that was freed before, raises here and crashes for real."""
    unfreed.pop(c_object).fill(7)


lib = SimpleNamespace(freenect2_frame_dispose=_dispose)


class Registration:
    def apply(self, rgb, depth, enable_filter=True, with_big_depth=False):
        assert rgb.format is not FrameFormat.Float
        assert depth.to_array()[0, 0] == 2000, "that is the infrared image"
        big_depth = scene.big_depth() if enable_filter else np.zeros((1082, 1920), np.float32)
        small = [np.zeros((424, 512), np.float32), np.zeros((424, 512, 4), np.uint8)]
        frames = tuple(map(Frame, [*small, big_depth] if with_big_depth else small))
        unfreed.update({frame._c_object: frame.to_array() for frame in frames})
        return frames


class Device:
    def __init__(self):
        if not scene.opens():
            raise NoDeviceError
        self.color_camera_params = None
        self._stopping = threading.Event()

    @property
    def registration(self):
        assert self.color_camera_params, "only after start"
        return Registration()

    def start(self, frame_listener):
        self.color_camera_params = scene.LENS
        self._thread = threading.Thread(target=self._send, args=[frame_listener], daemon=True)
        self._thread.start()

    def stop(self):
        calls.append("stop")
        self._stopping.set()
        self._thread.join()

    def close(self):
        calls.append("close")

    def _send(self, listener):
        order = FrameFormat.RGBX if scene.condition() == "RGBX" else FrameFormat.BGRX
        color, depth = scene.color(), np.full((424, 512), 2000, np.float32)
        while not self._stopping.wait(1 / 30):
            listener(FrameType.Color, Frame(color, order))
            listener(FrameType.Color, Frame(np.zeros_like(color), order, status=1))
            listener(FrameType.Ir, Frame(depth * 9))
            listener(FrameType.Depth, Frame(depth))
