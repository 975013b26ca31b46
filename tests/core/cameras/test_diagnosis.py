import json
import re
from importlib import resources

import pytest

from core.cameras.diagnosis import Cause, cause_in
from core.cameras.drivers import kinect1, kinect2, kinect_shared, realsense
from tests.commands import refusal, run


@pytest.fixture
def broken_bindings(tmp_path, monkeypatch):
    missing_library = "libusb-1.0.so.0: cannot open shared object file"
    (tmp_path / "pyrealsense2.py").write_text(f"raise ImportError({missing_library!r})")
    (tmp_path / "freenect.py").write_text("raise ModuleNotFoundError(name='freenect')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def test_cameras_gives_each_cause_its_own_remedy(broken_bindings):
    found = {device["camera"]: device for device in json.loads(run("cameras", "--json").stdout)}
    assert found["realsense"]["cause"] == "no library"
    assert "libusb-1.0.so.0" in found["realsense"]["problem"]
    assert "apt install libusb" in found["realsense"]["remedy"]
    assert found["kinect1"]["cause"] == "no binding"
    assert "pip install freenect" in found["kinect1"]["remedy"]
    assert [name for name, device in found.items() if device["ready"]] == ["demo", "demo:hand"]


def test_cameras_lists_what_is_ready_and_what_is_absent(install):
    pytest.importorskip("pyrealsense2")
    install("freenect2")
    listing = run("cameras").stdout
    assert re.search(r"^kinect2 +Kinect v2: ready$", listing, re.MULTILINE)
    assert re.search(r"^realsense +RealSense: no device\n.*USB 3 port", listing, re.MULTILINE)


@pytest.mark.parametrize(
    ("camera", "remedies"),
    [("kinect", ["pip install freenect2", "libfreenect-dev"]), ("realsense", ["libusb-1.0-0"])],
)
def test_recognize_without_a_camera_gives_the_remedy(broken_bindings, camera, remedies):
    message = refusal("recognize", "--camera", camera)
    assert all(remedy in message for remedy in remedies), message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("failed to claim usb interface, error: RS2_USB_STATUS_ACCESS", Cause.NO_PERMISSION),
        ("Cannot open '/dev/video4 Last Error: Operation not permitted", Cause.NO_PERMISSION),
        ('MFCreateDeviceSource returned: HResult 0x80070005: "Access', Cause.NO_PERMISSION),
        ("Could not open camera: -3", Cause.NO_PERMISSION),
        ("xioctl(VIDIOC_S_FMT) failed Last Error: Device or resource busy", Cause.BUSY),
        ("Failed to claim camera interface: LIBUSB_ERROR_BUSY", Cause.BUSY),
        ("Failed to set power state. Device may be locked", Cause.BUSY),
        ("Camera already streaming", Cause.BUSY),
        ("upload_firmware failed: -2", Cause.NO_FIRMWARE),
        ("Frame didn't arrive within 5000", None),
    ],
)
def test_the_wording_of_real_drivers_is_understood(text, cause):
    trouble = cause_in(text, "camera")
    assert (trouble and trouble.cause) is cause


def test_the_udev_rules_cover_every_camera_that_the_drivers_know():
    rules = (resources.files("resources") / "udev/70-fusionsight.rules").read_text()
    covered = {
        (int(vendor, 16), int(product, 16))
        for vendor, products in re.findall(r'idVendor}=="(\w+)".*idProduct}=="(.+?)"', rules)
        for product in products.split("|")
    }
    kinects = (*kinect1.MODEL.usb_products, *kinect2.MODEL.usb_products)
    assert covered >= {(kinect_shared.USB_VENDOR, product) for product in kinects}
    assert covered >= {(realsense.USB_VENDOR, product) for product in realsense.USB_PRODUCTS}
