"""Behaves as pylibfreenect2 0.1.4 does, and keeps count of the frames that are not released."""

import ctypes
import enum

import numpy as np

from tests.core.cameras.stand_ins import kinect2_scene as scene

FrameType = enum.IntEnum("FrameType", {"Color": 1, "Ir": 2, "Depth": 4})
unfreed = {}
calls = []


class Frame:
    def __init__(self, width, height, bytes_per_pixel):
        self.width, self.height = width, height
        self._bytes = np.zeros((height, width, bytes_per_pixel), np.uint8)

    def asarray(self, dtype):
        return self._bytes if dtype == np.uint8 else self._bytes.view(np.float32)[:, :, 0]


class SyncMultiFrameListener:
    def __init__(self, frame_types):
        assert frame_types & FrameType.Color
        assert frame_types & FrameType.Depth

    def waitForNewFrame(self, frame_map=None, milliseconds=-1):
        assert isinstance(milliseconds, int)
        assert milliseconds >= 0, "it would wait for ever"
        pixels = scene.color()
        frames = {"color": Frame(*pixels.shape[1::-1], 4), "depth": Frame(512, 424, 4)}
        frames["color"].asarray(np.uint8)[:] = pixels
        unfreed[id(frames)] = frames
        return frames

    def release(self, frame_map):
        unfreed.pop(id(frame_map))["color"].asarray(np.uint8).fill(7)


class Registration:
    def __init__(self, irparams, cparams):
        assert cparams is scene.LENS

    def apply(self, rgb, depth, undistorted, registered, enable_filter=True, bigdepth=None):
        assert {(f.width, f.height) for f in (depth, undistorted, registered)} == {(512, 424)}
        if enable_filter:
            bigdepth.asarray(np.float32)[:] = scene.big_depth()


class Freenect2Device:
    def __init__(self, is_null):
        self._is_null, self._started = is_null, False

    def setColorFrameListener(self, listener):
        if self._is_null:  # the binding does not check that the device opened
            ctypes.memmove(0, 1, 1)

    def setIrAndDepthFrameListener(self, listener):
        pass

    def start(self):
        self._started = True

    def getColorCameraParams(self):
        return scene.LENS if self._started else None

    def getIrCameraParams(self):
        return None

    def stop(self):
        calls.append("stop")

    def close(self):
        calls.append("close")


class Freenect2:
    def enumerateDevices(self):
        return int(scene.condition() != "unplugged")

    def openDefaultDevice(self, pipeline=None):
        return Freenect2Device(is_null=not scene.opens())
