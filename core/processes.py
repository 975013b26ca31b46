"""Starting one of our own modules as a process, from a checkout or an installation alike."""

import os
import site
import sys
from pathlib import Path

_PACKAGES = Path(__file__).resolve().parents[1]


def module_command(module: str, *arguments: object) -> list[str]:
    """Run it with `child_environment()`. -P keeps a user's own app.py or core/ off the path."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def child_environment() -> dict[str, str]:
    """Our environment, in which a child finds our packages as this process did."""
    if _PACKAGES in (Path(folder).resolve() for folder in site.getsitepackages()):
        return dict(os.environ)
    paths = [str(_PACKAGES), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
