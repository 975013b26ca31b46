"""RealSense depth cameras, through pyrealsense2."""

import itertools
import math
import os
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

from core.cameras import diagnosis, usb
from core.cameras.camera import CameraError, CameraSettings, CameraTimeout
from core.cameras.diagnosis import Cause, Device, Trouble, Unavailable
from core.cameras.drivers import RESET_FIRST
from core.cameras.drivers.realsense_sdk import aligned_frame, load_sdk, local_context
from core.frame import Frame

TITLE = "RealSense"
USB_VENDOR = 0x8086
USB_PRODUCTS = (
    *(0x0AD1, 0x0AD2, 0x0AD3, 0x0AD4, 0x0AD5, 0x0AD6, 0x0AF6, 0x0AFE, 0x0AFF, 0x0B00),
    *(0x0B01, 0x0B03, 0x0B07, 0x0B3A, 0x0B4B, 0x0B4D, 0x0B52, 0x0B56, 0x0B5B, 0x0B5C),
    *(0x1155, 0x1156),
)
DROPPED_BY_THE_SDK = {"L515": (0x0B3D, 0x0B64), "SR300": (0x0AA5, 0x0B48)}
RESET_S = (1.5, 8.0)  # for a camera that is reset to go, and to be back
_DISPARITIES = 126  # that a D400 searches, which sets how near it can see
WARM_UP_S = 0.5  # automatic exposure starts too dark


class Mode(NamedTuple):
    width: int
    height: int
    rate: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at {self.rate} fps"

    def distance(self, other: "Mode") -> float:
        return sum(abs(math.log(ours / theirs)) for ours, theirs in zip(self, other, strict=True))


class RealSense:
    def __init__(self, serial: str, settings: CameraSettings) -> None:
        self._serial, self._settings = serial, settings
        self._pipeline: Any = None
        self._frames_to_skip = 0
        self._numbers = (-1, -1)
        self.remark = ""
        self.nearest_m = 0.0

    def open(self) -> None:
        rs = load_sdk()
        context = local_context(rs)
        device = _choose(rs, connected(context), self._serial)
        if was_reset := bool(os.environ.get(RESET_FIRST)):
            device = _reset(rs, context, device)
        pipeline = rs.pipeline(context)
        pipeline.set_device(device)  # or `start` would search for one, holding the GIL
        wish = Mode(self._settings.width, self._settings.height, self._settings.rate)
        mode, config = _best_mode(rs, device, pipeline, wish)
        self.nearest_m = _nearest_m(rs, device, pipeline.start(config))
        self._rs, self._pipeline, self._align = rs, pipeline, rs.align(rs.stream.color)
        self._frames_to_skip = math.ceil(WARM_UP_S * mode.rate)
        _set_controls(rs, device, self._settings)
        remarks = [_slow_link(rs, device), mode != wish and f"{wish} is not offered; using {mode}."]
        remarks.append(was_reset and f"The {TITLE} did not start, so it was reset.")
        self.remark = " ".join(map(str, filter(None, remarks)))

    def read(self, timeout_s: float) -> Frame:
        while self._frames_to_skip:
            self._next_pair(timeout_s)
            self._frames_to_skip -= 1
        return aligned_frame(self._rs, self._align, self._next_pair(timeout_s), time.time())

    def close(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            pipeline.stop()

    def _next_pair(self, timeout_s: float) -> Any:
        """When one stream drops a frame, the pipeline repeats its last; such pairs are left out."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            arrived, pair = self._pipeline.try_wait_for_frames(math.ceil(left_s * 1000))
            if arrived and (color := pair.get_color_frame()) and (depth := pair.get_depth_frame()):
                numbers = color.frame_number, depth.frame_number
                if numbers[0] != self._numbers[0] and numbers[1] != self._numbers[1]:
                    self._numbers = numbers
                    return pair
        raise CameraTimeout


make_driver = RealSense


def find() -> list[Device]:
    rs = load_sdk()
    return [_describe(rs, device) for device in connected(local_context(rs))]


def connected(context: Any) -> list[Any]:
    """At least one device. The SDK leaves out those that it may not open."""
    if devices := list(context.query_devices()):
        return devices
    if any(not device.is_permitted for device in usb.plugged_in(USB_VENDOR, USB_PRODUCTS)):
        raise Unavailable(diagnosis.no_permission(TITLE))
    for model, products in DROPPED_BY_THE_SDK.items():
        if usb.plugged_in(USB_VENDOR, products):
            problem = f"This is a {TITLE} {model}, for which the SDK no longer has a driver."
            remedy = "Run it with an older realsense-ros, and use a bag of that or --camera ros2."
            raise Unavailable(Trouble(Cause.UNSUPPORTED, problem, remedy))
    remedy = "Plug one into a USB 3 port."
    if sys.platform != "linux":  # which alone shows what else is plugged in
        remedy += f" The SDK no longer has a driver for the {' or the '.join(DROPPED_BY_THE_SDK)}."
    raise Unavailable(diagnosis.no_device(TITLE, remedy))


def _reset(rs: Any, context: Any, device: Any) -> Any:
    """As good as replugging, for a camera that is there but sends nothing."""
    serial, deadline = _info(rs, device, "serial_number"), time.monotonic() + RESET_S[1]
    device.hardware_reset()
    time.sleep(RESET_S[0])
    while time.monotonic() < deadline:
        with suppress(Unavailable, RuntimeError):
            return _choose(rs, connected(context), serial)
        time.sleep(0.2)
    raise Unavailable(diagnosis.fault(f"The {TITLE} was reset, and has not come back."))


def _nearest_m(rs: Any, device: Any, streams: Any) -> float:
    sensor = _sensor_of(device, rs.stream.depth)
    if not sensor.supports(rs.option.stereo_baseline):
        return 0.0
    lens = streams.get_stream(rs.stream.depth).as_video_stream_profile().intrinsics
    return lens.fx * sensor.get_option(rs.option.stereo_baseline) / 1000 / _DISPARITIES


def _choose(rs: Any, devices: list[Any], serial: str) -> Any:
    serials = [_info(rs, device, "serial_number") for device in devices]
    if not serial:
        return devices[0]
    if serial in serials:
        return devices[serials.index(serial)]
    problem = f"No {TITLE} with the serial number {serial} is plugged in."
    remedy = f"Plug it in, or use {' or '.join(f'realsense:{other}' for other in serials)}."
    raise Unavailable(Trouble(Cause.NO_DEVICE, problem, remedy))


def _describe(rs: Any, device: Any) -> Device:
    title, serial = _info(rs, device, "name") or TITLE, _info(rs, device, "serial_number")
    try:
        for kind in (rs.stream.depth, rs.stream.color):  # only opening shows that it is in use
            sensor = _sensor_of(device, kind)
            sensor.open(next(p for p in sensor.profiles if p.stream_type() == kind))
            sensor.close()
    except (RuntimeError, CameraError) as error:
        trouble = diagnosis.cause_in(str(error), TITLE) or diagnosis.fault(str(error))
        return Device(title, serial, trouble, usable=False)
    return Device(title, serial, _slow_link(rs, device))


def _slow_link(rs: Any, device: Any) -> Trouble | None:
    if _info(rs, device, "usb_type_descriptor").startswith("2"):
        return diagnosis.usb_2(TITLE, "which offers fewer modes")
    return None


def _info(rs: Any, device: Any, name: str) -> str:
    key = getattr(rs.camera_info, name)
    return device.get_info(key) if device.supports(key) else ""


def _sensor_of(device: Any, kind: Any) -> Any:
    for sensor in device.sensors:
        if any(profile.stream_type() == kind for profile in sensor.profiles):
            return sensor
    raise CameraError(f"This {TITLE} has no {kind.name} stream. Use a model with colour and depth.")


def _modes(device: Any, kind: Any, pixel_format: Any) -> set[Mode]:
    profiles = [
        profile.as_video_stream_profile()
        for profile in _sensor_of(device, kind).profiles
        if (profile.stream_type(), profile.format()) == (kind, pixel_format)
    ]
    return {Mode(profile.width(), profile.height(), profile.fps()) for profile in profiles}


def _best_mode(rs: Any, device: Any, pipeline: Any, wish: Mode) -> tuple[Mode, Any]:
    """The colour mode nearest to the wish, with the depth mode nearest to that."""
    colors = _modes(device, rs.stream.color, rs.format.rgb8)
    depths = _modes(device, rs.stream.depth, rs.format.z16)
    pairs = [pair for pair in itertools.product(colors, depths) if pair[0].rate == pair[1].rate]
    pairs.sort(key=lambda pair: (pair[0].distance(wish), pair[1].distance(pair[0]), pair))
    for color, depth in pairs:
        config = rs.config()
        config.enable_stream(rs.stream.color, color.width, color.height, rs.format.rgb8, color.rate)
        config.enable_stream(rs.stream.depth, depth.width, depth.height, rs.format.z16, depth.rate)
        if config.can_resolve(rs.pipeline_wrapper(pipeline)):
            return color, config
    lacking = f"The {TITLE} offers no mode with both colour and depth."
    raise Unavailable(_slow_link(rs, device) or diagnosis.fault(lacking))


def _set_controls(rs: Any, device: Any, settings: CameraSettings) -> None:
    """Each is set even to its default, because a camera keeps what the last program set."""
    depth, color = _sensor_of(device, rs.stream.depth), _sensor_of(device, rs.stream.color)
    _set(depth, rs.option.emitter_enabled, float(settings.emitter))
    _set(color, rs.option.enable_auto_exposure, float(settings.exposure_ms is None))
    if settings.exposure_ms is not None:
        # A colour sensor counts in 100 µs. The D405 takes colour from its depth sensor: 1 µs.
        shares_sensor = any(profile.stream_type() == rs.stream.depth for profile in color.profiles)
        _set(
            color, rs.option.exposure, round(settings.exposure_ms * (1000 if shares_sensor else 10))
        )


def _set(sensor: Any, option: Any, value: float) -> None:
    if sensor.supports(option):
        limits = sensor.get_option_range(option)
        sensor.set_option(option, min(max(value, limits.min), limits.max))
