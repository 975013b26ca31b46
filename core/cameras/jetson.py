"""NVIDIA's Jetson boards, on which two of the camera bindings need care."""

import re
from pathlib import Path

RELEASE_FILE = Path("/etc/nv_tegra_release")
_JETPACKS = {32: 4, 34: 5, 35: 5, 36: 6}  # by the release of Jetson Linux; later ones are 7


def jetpack() -> int | None:
    """Its major version, or None on any other machine."""
    if not RELEASE_FILE.exists():
        return None
    release = re.search(r"R(\d+)", RELEASE_FILE.read_text(errors="replace"))
    return _JETPACKS.get(int(release[1]), 7) if release else 0
