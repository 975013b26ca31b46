"""A RealSense made with the SDK's own software device, so that all above the sensor is real.

It sees a red block 0.5 m away before a wall at 1.5 m. As on a D435, the depth camera has a wider
view than the colour camera and sits 15 mm to its right. Blue holds the frame's number.
"""

import itertools
import threading
import time

import numpy as np
import pyrealsense2 as rs

from core.cameras.drivers import realsense
from core.cameras.drivers.realsense_sdk import local_context

BASELINE_M = 0.015
BLOCK_X_M, BLOCK_Y_M, BLOCK_Z_M = (0.0, 0.1), (-0.05, 0.05), 0.5
FOCAL_PER_WIDTH = {rs.stream.depth: 0.6, rs.stream.color: 0.95}
OPTIONS = {
    rs.stream.depth: {rs.option.emitter_enabled: 1},
    rs.stream.color: {rs.option.enable_auto_exposure: 1, rs.option.exposure: 10000},
}


class SoftwareRealSense:
    def __init__(
        self, serial="123", usb="3.2", units=0.001, modes=((640, 480, 30),), color=rs.format.rgb8
    ):
        self.device, self.sensors, self._units = rs.software_device(), {}, units
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.device.register_info(rs.camera_info.usb_type_descriptor, usb)
        self._uids = itertools.count()
        depths = self._add_sensor(rs.stream.depth, rs.format.z16, modes)
        colors = self._add_sensor(rs.stream.color, color, modes)
        self.sensors[rs.stream.depth].add_read_only_option(rs.option.depth_units, units)
        offset = rs.extrinsics()
        offset.rotation, offset.translation = [1, 0, 0, 0, 1, 0, 0, 0, 1], [BASELINE_M, 0, 0]
        for depth_profile, color_profile in itertools.product(depths, colors):
            depth_profile.register_extrinsics_to(color_profile, offset)
        self.device.create_matcher(rs.matchers.default)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._stream, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def record(self, path, count, without_depth=()):
        pipeline, config = rs.pipeline(local_context(rs)), rs.config()
        pipeline.set_device(self.device)
        config.enable_record_to_file(str(path))
        pipeline.start(config)
        for number in range(1, count + 1):
            self._send(number, has_depth=number not in without_depth)
            time.sleep(1 / 30)  # the file keeps the times of arrival
        time.sleep(0.2)  # and is written by another thread
        pipeline.stop()
        return path

    def _add_sensor(self, kind, pixel_format, modes):
        sensor = self.sensors[kind] = self.device.add_sensor(kind.name)
        for option, highest in OPTIONS[kind].items():
            limits = rs.option_range()
            limits.min, limits.max, limits.step, limits.default = 0, highest, 1, 1
            sensor.add_option(option, limits, True)
        profiles = []
        for width, height, rate in modes:
            lens, stream = rs.intrinsics(), rs.video_stream()
            lens.width, lens.height, lens.ppx, lens.ppy = width, height, width / 2, height / 2
            lens.fx = lens.fy = FOCAL_PER_WIDTH[kind] * width
            stream.type, stream.fmt, stream.uid = kind, pixel_format, next(self._uids)
            stream.bpp = 2 if kind == rs.stream.depth else 3
            stream.width, stream.height, stream.fps, stream.intrinsics = width, height, rate, lens
            profiles.append(sensor.add_video_stream(stream, True))
        return profiles

    def _stream(self):
        number = 0
        while not self._stopping.wait(0.01):
            if all(sensor.get_active_streams() for sensor in self.sensors.values()):
                number += 1
                self._send(number)

    def _send(self, number, has_depth=True):
        for kind, sensor in self.sensors.items():
            for profile in (
                sensor.get_active_streams() if has_depth or kind != rs.stream.depth else ()
            ):
                video = profile.as_video_stream_profile()
                pixels = self._render(kind, video, number)
                frame = rs.software_video_frame()
                frame.pixels, frame.stride, frame.bpp = pixels, *pixels.strides[:2]
                frame.profile, frame.depth_units = video, self._units
                frame.frame_number, frame.timestamp = number, number * 1000 / video.fps()
                sensor.on_video_frame(frame)

    def _render(self, kind, video, number):
        lens, shift = video.intrinsics, BASELINE_M * (kind == rs.stream.depth)
        rows = (round(lens.ppy + lens.fy * y / BLOCK_Z_M) for y in BLOCK_Y_M)
        columns = (round(lens.ppx + lens.fx * (x - shift) / BLOCK_Z_M) for x in BLOCK_X_M)
        block = slice(*rows), slice(*columns)
        if kind == rs.stream.depth:
            depth = np.full((lens.height, lens.width), round(1.5 / self._units), np.uint16)
            depth[block] = round(BLOCK_Z_M / self._units)
            return depth
        rgb = np.zeros((lens.height, lens.width, 3), np.uint8)
        rgb[:, :, 2], rgb[(*block, 0)] = number % 256, 200
        return rgb if video.format() == rs.format.rgb8 else rgb[:, :, ::-1].copy()


class Wedged:
    """Answers nothing until it has been reset."""

    def __init__(self, plugged_in, working):
        self.supports, self.get_info = working.supports, working.get_info
        self.hardware_reset = lambda: plugged_in.insert(0, working)


def make_driver(address, settings):
    """The real driver, with one of these plugged in."""
    device, plugged_in = SoftwareRealSense(address or "123").__enter__().device, []
    plugged_in.append(Wedged(plugged_in, device) if address == "wedged" else device)
    realsense.connected, realsense.RESET_S = lambda context: plugged_in, (0, 8)
    return realsense.make_driver(address, settings)
