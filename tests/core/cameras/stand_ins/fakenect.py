"""The real Kinect v1 driver and binding, over a recording that Debian's fakenect plays.

fakenect 0.5 cannot register depth, and aborts when asked to. So here the recording holds
millimetres, and the request for registered depth is turned into one for the values as stored.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from core.cameras.drivers import kinect1
from core.cameras.host.process import Hardware

HARDWARE = Hardware("Kinect v1", __name__, open_limit_s=60)


def play(folder, monkeypatch, count=90):
    """Give child processes the environment that the fakenect script would."""
    if not (shutil.which("fakenect") and find_spec("freenect")):
        pytest.skip("needs the freenect package and Debian's libfreenect-bin")
    rows = []
    for number in range(count):
        for kind, suffix in (("d", "pgm"), ("r", "ppm")):
            rows.append(f"{kind}-{1 + number / 30:.6f}-{number}.{suffix}")
            if number < 2:
                (folder / rows[-1]).write_bytes(_image(kind, number))
            else:
                os.link(folder / rows[-5], folder / rows[-1])
    (folder / "INDEX.txt").write_text("\n".join(rows) + "\n")
    for name in ("FAKENECT_PATH", "LD_LIBRARY_PATH"):
        command = ["fakenect", folder, "printenv", name]
        monkeypatch.setenv(name, subprocess.check_output(command, text=True).strip().strip(":"))


def _image(kind, number):
    if kind == "r":
        return b"P6 640 480 255\n" + np.full((480, 640, 3), (200, 30, number), np.uint8).tobytes()
    depth = np.full((480, 640), 1000 + number, "<u2")
    depth[:, :8] = 0
    return b"P5 640 480 65535\n" + depth.tobytes()


def make_driver(address, settings):
    sys.setdlopenflags(os.RTLD_LAZY)  # fakenect lacks symbols that the binding never calls
    import freenect

    if address != "registered":
        freenect.DEPTH_REGISTERED = freenect.DEPTH_11BIT
    return kinect1.make_driver(address, settings)
