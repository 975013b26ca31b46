"""The .mat file of a Washington scene."""

from pathlib import Path
from typing import Any

from core.errors import UserError
from core.frame import Box
from training.datasets.dataset import check_size

MAX_MAT_BYTES = 16 << 20


def read_scene_labels(path: Path) -> list[list[tuple[str, Box]]]:
    """The labelled boxes of each frame."""
    from scipy.io import loadmat

    check_size(path, MAX_MAT_BYTES)
    try:
        cells = loadmat(path, variable_names=["bboxes"])["bboxes"]
        return [[_labelled(entry) for entry in cell.ravel()] for cell in cells.ravel()]
    except Exception as error:  # SciPy raises a dozen kinds for a damaged file
        raise UserError(f"{path} is not a Washington scene's label file: {error!r}.") from error


def _labelled(entry: Any) -> tuple[str, Box]:
    left, top, right, bottom = (int(entry[side].item()) for side in Box._fields)
    return str(entry["category"].item()), Box(left - 1, top - 1, right, bottom)
