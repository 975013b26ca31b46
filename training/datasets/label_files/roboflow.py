"""Roboflow stretches pictures to a square unless told not to, and their depth then fits no more."""

import atexit
import hashlib
import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import cv2

from core import images
from core.enlarging import Size, is_same_shape
from core.system.disk import keep_reserve
from core.system.drafts import drafting
from core.system.errors import UserError
from core.system.files import read_bytes
from core.system.folders import cache_folder

_README, _MAX_README_BYTES = "README.roboflow.txt", 1 << 20
_LEVELS = 3  # from a picture up to the README, as in train/images/


def fitted_to_depth(color: Path, size: Size, depth: Path) -> tuple[Path, Size]:
    """The picture itself, or a copy in its first shape that lasts as long as this process."""
    if ".rf." not in color.name or depth.suffix.lower() == ".raw":  # which does not tell its size
        return color, size
    height, width = images.read_raw_depth(depth).shape
    if (width, height) != size and _was_stretched(color):
        rgb = cv2.resize(images.read_color(color), (width, height), interpolation=cv2.INTER_CUBIC)
        folder = _scratch() / hashlib.sha256(os.fsencode(color.parent)).hexdigest()[:16]
        keep_reserve(folder, rgb.nbytes)
        folder.mkdir(parents=True, exist_ok=True)
        (copy := folder / f"{color.stem}.jpg").write_bytes(images.encode_color(rgb))
        return copy, (width, height)
    if not is_same_shape(size, (width, height)):
        raise UserError(
            f"{color} was resized to {size[0]}x{size[1]}, so {depth} no longer fits it, and no "
            f"{_README} says that it was only stretched. Export a version without the Resize step."
        )
    return color, size


def _was_stretched(color: Path) -> bool:
    """Other ways to resize crop the picture or add borders."""
    readmes = (folder / _README for folder in color.parents[:_LEVELS])
    found = next((path for path in readmes if path.is_file()), None)
    return found is not None and b"(Stretch)" in read_bytes(found, _MAX_README_BYTES)


@cache
def _scratch() -> Path:
    atexit.register((stack := ExitStack()).close)
    return stack.enter_context(drafting(cache_folder() / "pictures"))
