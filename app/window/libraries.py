"""What to do where a library that Qt needs is missing. It is said without importing Qt."""

import sys

from core.system.processes import pip_install

DEBIAN_PACKAGES = (
    "libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxkbcommon0 libxkbcommon-x11-0"
)


def missing_library(problem: str) -> str:
    remedy = f"Install Qt again:\n{pip_install('--force-reinstall PySide6-Essentials')}"
    if sys.platform == "linux":
        remedy = f"On Debian and Ubuntu, install what it needs:\nsudo apt install {DEBIAN_PACKAGES}"
    return f"{problem.rstrip('.')}. {remedy}"
