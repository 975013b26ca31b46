import importlib
import sys

import pytest

from core.cameras import usb
from tests.core.cameras.stand_ins.kinect2_scene import binding_folder


@pytest.fixture
def install(monkeypatch):
    """Make a stand-in for a Kinect v2 binding importable, here and in child processes."""
    monkeypatch.setenv("LIBFREENECT2_LOGGER_LEVEL", "warning")

    def install(name):
        monkeypatch.syspath_prepend(binding_folder(name))
        monkeypatch.setenv("PYTHONPATH", binding_folder(name))
        return importlib.import_module(name)

    yield install
    for name in ("freenect2", "pylibfreenect2"):
        sys.modules.pop(name, None)


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Show a device to this process as Linux would, in /sys and /dev."""
    if sys.platform != "linux":
        pytest.skip("only Linux shows USB devices this way")
    monkeypatch.setattr(usb, "SYSFS", tmp_path / "sys")
    monkeypatch.setattr(usb, "NODES", tmp_path / "dev")

    def plug_in(ids, speed="5000", permitted=True, driver="uvcvideo"):
        device = usb.SYSFS / "2-1"
        (device / "2-1:1.0").mkdir(parents=True)
        (device / "2-1:1.0/driver").symlink_to(f"../../drivers/{driver}")
        (usb.SYSFS / "drivers" / driver).mkdir(parents=True)
        vendor, product = ids.split(":")
        files = {"idVendor": vendor, "idProduct": product, "speed": speed, "busnum": 2, "devnum": 9}
        for name, value in files.items():
            (device / name).write_text(f"{value}\n")
        if permitted:  # a mode would not keep root out
            (usb.NODES / "002").mkdir(parents=True)
            (usb.NODES / "002/009").touch()

    return plug_in
