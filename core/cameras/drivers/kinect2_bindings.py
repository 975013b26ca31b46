"""libfreenect2's two Python bindings, behind one interface that ends at the raw images."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.cameras.camera import CameraError, CameraTimeout
from core.cameras.diagnosis import import_binding
from core.cameras.drivers.kinect_shared import NewestPair
from core.cameras.jetson import jetpack
from core.frame import Floats
from core.system.processes import pip_install

COLOR_SIZE = (1920, 1080)
DEPTH_SIZE = (512, 424)
_BIG_DEPTH_SIZE = (1920, 1082)

_SOURCE = "https://github.com/OpenKinect/libfreenect2"
_PREFIX = "$HOME/freenect2"
_BUILD_PACKAGES = (
    "build-essential cmake git pkg-config python3-dev libusb-1.0-0-dev libturbojpeg0-dev "
    "libglfw3-dev"
)
_BUILD_OPTIONS = (
    f"-DCMAKE_INSTALL_PREFIX={_PREFIX} -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DENABLE_CUDA=OFF "
    "-DENABLE_OPENCL=OFF -DENABLE_VAAPI=OFF -DBUILD_EXAMPLES=OFF"
)


class RawImages(NamedTuple):
    """Mirrored views of the driver's memory, valid only inside the block that gave them."""

    color: NDArray[np.uint8]  # 1080 x 1920 x 4
    is_bgr: bool
    big_depth: Floats  # 1082 x 1920 millimetres, registered to colour, infinite where unknown
    time_s: float | None


class Freenect2:
    def __init__(self, module: Any) -> None:
        self._module = module
        self._pair = NewestPair()

    def is_there(self) -> bool:
        try:
            self._module.Device().close()
        except self._module.NoDeviceError:
            return False
        return True

    def start(self, undo: ExitStack) -> Any:
        """The colour camera's parameters, or None if no device opens."""
        try:
            self._device = self._module.Device()
        except self._module.NoDeviceError:
            return None
        undo.callback(self._device.close)
        self._device.start(self._listen)
        undo.callback(self._device.stop)
        return self._device.color_camera_params

    @contextmanager
    def images(self, timeout_s: float) -> Iterator[RawImages]:
        color, depth, time_s = self._pair.take(timeout_s)
        _check_sizes(color, depth)
        outputs = self._device.registration.apply(
            color, depth, enable_filter=True, with_big_depth=True
        )
        try:
            is_bgr = color.format is self._module.FrameFormat.BGRX
            yield RawImages(color.to_array(), is_bgr, outputs[2].to_array(), time_s)
        finally:
            # The binding frees the listener's frames by itself, but never these.
            for frame in outputs:
                self._module.lib.freenect2_frame_dispose(frame._c_object)

    def _listen(self, kind: Any, frame: Any) -> None:
        """Must not raise, or the binding and the driver would both free the frame."""
        kinds = self._module.FrameType
        if frame.status == 0 and kind is not kinds.Ir:
            self._pair.put("color" if kind is kinds.Color else "depth", frame)


class PyLibfreenect2:
    def __init__(self, module: Any) -> None:
        self._module = module
        self._library = module.Freenect2()  # which owns the device, so it has to be kept

    def is_there(self) -> bool:
        return bool(self._library.enumerateDevices())

    def start(self, undo: ExitStack) -> Any:
        """The colour camera's parameters, or None if there is no device."""
        if not self.is_there():
            return None
        module = self._module
        self._device = device = self._library.openDefaultDevice()
        undo.callback(device.close)
        self._listener = module.SyncMultiFrameListener(
            module.FrameType.Color | module.FrameType.Depth
        )
        device.setColorFrameListener(self._listener)
        device.setIrAndDepthFrameListener(self._listener)
        device.start()
        undo.callback(device.stop)
        parameters = device.getColorCameraParams()
        self._registration = module.Registration(device.getIrCameraParams(), parameters)
        self._unused = module.Frame(*DEPTH_SIZE, 4), module.Frame(*DEPTH_SIZE, 4)
        self._big_depth = module.Frame(*_BIG_DEPTH_SIZE, 4)
        return parameters

    @contextmanager
    def images(self, timeout_s: float) -> Iterator[RawImages]:
        frames = self._listener.waitForNewFrame(milliseconds=int(timeout_s * 1000))
        if frames is None:
            raise CameraTimeout
        try:
            color, depth = frames["color"], frames["depth"]
            _check_sizes(color, depth)
            self._registration.apply(color, depth, *self._unused, bigdepth=self._big_depth)
            # This binding does not tell the format, which is BGRX except on Tegra.
            yield RawImages(
                color.asarray(np.uint8), True, self._big_depth.asarray(np.float32), None
            )
        finally:
            self._listener.release(frames)


def load_binding() -> Freenect2 | PyLibfreenect2:
    to_install = _instructions()
    to_repair = (
        f"Put libfreenect2's lib folder, such as {_PREFIX}/lib, on the library path "
        "(LD_LIBRARY_PATH on Linux)."
    )
    # On a Tegra, colour may come as RGB or BGR, and only freenect2 tells which.
    if not find_spec("freenect2") and find_spec("pylibfreenect2") and jetpack() is None:
        return PyLibfreenect2(import_binding("pylibfreenect2", to_install, to_repair))
    return Freenect2(import_binding("freenect2", to_install, to_repair))


def _instructions() -> str:
    """libfreenect2's own leave it where neither pip nor the loader finds it."""
    install = pip_install("freenect2 --no-cache-dir")
    if sys.platform != "linux":
        return (
            f"Build {_SOURCE} with -DENABLE_CUDA=OFF, put its lib/pkgconfig folder in "
            f"PKG_CONFIG_PATH, and then:\n{pip_install('freenect2')}"
        )
    steps = [
        f"sudo apt install {_BUILD_PACKAGES}",
        f"git clone {_SOURCE}",
        f"cmake -S libfreenect2 -B libfreenect2/build {_BUILD_OPTIONS}",
        "cmake --build libfreenect2/build --target install",
        f"PKG_CONFIG_PATH={_PREFIX}/lib/pkgconfig LDFLAGS=-Wl,-rpath,{_PREFIX}/lib {install}",
    ]
    return "\n".join(["Build libfreenect2, then the package. On Debian and Ubuntu:", *steps])


def _check_sizes(color: Any, depth: Any) -> None:
    """Given any others, registration silently leaves its outputs uninitialised."""
    sizes = (color.width, color.height), (depth.width, depth.height)
    if sizes != (COLOR_SIZE, DEPTH_SIZE):
        raise CameraError(f"A frame has the wrong size: colour {sizes[0]}, depth {sizes[1]}.")
