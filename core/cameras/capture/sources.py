"""From the name that a user gives to a camera."""

from pathlib import Path

from core.cameras.bags.bag import RECORDING_SUFFIXES, is_from_realsense_sdk, recordings_at
from core.cameras.bags.playback import BagPlayback
from core.cameras.camera import Calibration, Camera, CameraError, CameraSettings
from core.cameras.capture.demo_camera import DemoCamera
from core.cameras.drivers import RESET_FIRST
from core.cameras.folders.pairing import pair_files
from core.cameras.folders.replay import Replay
from core.cameras.host.hosted import HostedCamera, HostedRecording
from core.cameras.host.process import Hardware

# libfreenect2 decodes colour with VA-API, which some drivers crash in, unless that fails to start.
# Its decoder of depth needs a working OpenGL.
_NO_VA_API = {"LIBVA_DRIVER_NAME": "none"}
_DECODERS = _NO_VA_API, _NO_VA_API | {"LIBFREENECT2_PIPELINE": "cpu"}
_RESET = ({RESET_FIRST: "1"},)

HARDWARE = {
    "realsense": Hardware("RealSense", "core.cameras.drivers.realsense", fallbacks=_RESET),
    "kinect2": Hardware("Kinect v2", "core.cameras.drivers.kinect2", fallbacks=_DECODERS),
    "kinect1": Hardware("Kinect v1", "core.cameras.drivers.kinect1"),
}
ALIASES = {"kinect": Hardware("Kinect", "core.cameras.drivers.kinect", fallbacks=_DECODERS)}
# These are never looked for, as that would use the network. Some send a frame only now and then.
NETWORKED = {"ros2": Hardware("ROS 2 camera", "core.cameras.drivers.ros2", frame_limit_s=10.0)}
DEMOS = {"demo": "Demo table", "demo:hand": "Demo table with a hand"}

_PLAYER = Hardware("RealSense", "core.cameras.drivers.realsense_file", frame_limit_s=15.0)
_USUAL = CameraSettings()


def make_camera(
    name: str, settings: CameraSettings = _USUAL, calibration: Calibration | None = None
) -> Camera:
    """A camera that is not yet open. A folder named like a camera is reached as ./name."""
    if name.lower() in DEMOS:
        return DemoCamera(with_hand=name.lower() != "demo")
    if hardware := _hardware(name):
        return HostedCamera(hardware, name.partition(":")[2], settings)
    path, prefix = Path(name).expanduser(), ""
    if ":/" in name and not path.exists():  # a recording, and the start of one camera's topics
        file, _, topics = name.rpartition(":")
        path, prefix = Path(file).expanduser(), topics
    if not (name and (path.is_dir() or path.is_file())):
        raise CameraError(
            f"There is no camera, folder or file called {name!r}. "
            f"The cameras are {', '.join([*ALIASES, *HARDWARE, *NETWORKED, *DEMOS])}."
        )
    return _recording(path, prefix, calibration)


def _recording(path: Path, prefix: str, calibration: Calibration | None) -> Camera:
    files = recordings_at(path)
    if path.is_dir() and (not files or pair_files(path).pairs):
        return Replay(path, calibration)
    if not files:
        raise CameraError(
            f"{path} is not a recording ({', '.join(RECORDING_SUFFIXES)}). "
            "To replay images, give the folder that holds them."
        )
    if len(files) > 1:
        raise CameraError(f"{path} holds {len(files)} recordings. Choose one, such as {files[0]}.")
    if is_from_realsense_sdk(files[0]):
        return HostedRecording(_PLAYER, str(files[0].resolve()))
    return BagPlayback(files[0], prefix, calibration)


def camera_title(name: str) -> str:
    if hardware := _hardware(name):
        return f"{hardware.title} {name.partition(':')[2]}".strip()
    return DEMOS.get(name.lower()) or Path(name).resolve().name or name


def _hardware(name: str) -> Hardware | None:
    return (HARDWARE | ALIASES | NETWORKED).get(name.partition(":")[0].lower())
