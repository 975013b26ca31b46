"""Where per-user files live. Nothing is created until it is written to."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    """Holds the default project, the demo's project, preferences and the log."""
    default = platformdirs.user_data_path("FusionSight", appauthor=False)
    return Path(os.environ.get("FUSIONSIGHT_HOME") or default)


def cache_folder() -> Path:
    """Holds what can be rebuilt, such as compiled networks."""
    default = platformdirs.user_cache_path("FusionSight", appauthor=False)
    return Path(os.environ.get("FUSIONSIGHT_CACHE") or default)


def default_project() -> Path:
    return home_folder() / "project"


def demo_project() -> Path:
    return home_folder() / "demo-project"
