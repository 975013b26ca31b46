"""Where the rest of FusionSight is."""

from pathlib import Path


def source_folder() -> Path:
    """It must come first on the path of any process that imports app, core or training.

    A wheel keeps those in _source, away from users' own modules of the same names. A checkout
    keeps them beside this package.
    """
    package = Path(__file__).resolve().parent
    source = package / "_source"
    return source if source.is_dir() else package.parent
