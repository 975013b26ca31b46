"""Starting one of our own modules as a process, from a checkout or an installation alike."""

import os
import sys
from pathlib import Path

_PACKAGES = Path(__file__).resolve().parents[1]


def module_command(module: str, *arguments: object) -> list[str]:
    """Run it with `child_environment()`. -P keeps a user's own app.py or core/ off the path."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def child_environment() -> dict[str, str]:
    """Our environment, with our packages ahead of any others of the same names."""
    paths = [str(_PACKAGES), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
