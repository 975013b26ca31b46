"""Bare pixels in a .raw file, as the RealSense Viewer and rs-convert save them."""

import math
import re
from contextlib import suppress
from pathlib import Path

from PIL import Image

from core.system.errors import UserError
from core.system.files import read_text

# No two of these give the same number of pixels, at any size.
_USUAL_SHAPES = ((4, 3), (16, 9), (53, 30), (16, 10), (64, 53))
_MAX_METADATA_BYTES = 64 << 10
_FORMATS = {2: "z16", 3: "rgb8"}  # by the bytes of a pixel


def size_of_dump(path: Path, pixel_bytes: int) -> tuple[int, int]:
    """From the Viewer's metadata, or else the preview beside it, or else its own length.

    Raises `ValueError` if that does not fit, as when the file is cut short.
    """
    length = path.stat().st_size
    stated = _from_metadata(path, _FORMATS[pixel_bytes]) or _from_preview(path)
    zooms = {
        shape: math.isqrt(length // pixel_bytes // math.prod(shape)) for shape in _USUAL_SHAPES
    }
    sizes = [stated] if stated else [(x * zoom, y * zoom) for (x, y), zoom in zooms.items()]
    for width, height in sizes:
        if width * height * pixel_bytes == length:
            return width, height
    picture = "a {}x{} picture".format(*stated) if stated else "a picture of any usual shape"
    raise ValueError(f"its {length:,} bytes are not {picture} in {_FORMATS[pixel_bytes].upper()}")


def _from_metadata(path: Path, wanted_format: str) -> tuple[int, int] | None:
    metadata = path.with_name(f"{path.stem}_metadata.csv")
    if not metadata.is_file():
        return None
    text = read_text(metadata, _MAX_METADATA_BYTES).lower()
    said = dict(re.findall(r"^\W?(format|resolution [xy])\W+(\w{1,9})", text, re.MULTILINE))
    if (stored := said.get("format", wanted_format)) != wanted_format:
        raise UserError(f"{path} holds {stored.upper()}. Save it as {wanted_format.upper()}.")
    with suppress(KeyError, ValueError):
        return int(said["resolution x"]), int(said["resolution y"])
    return None


def _from_preview(path: Path) -> tuple[int, int] | None:
    preview = path.with_suffix(".png")
    if preview.is_file():
        with suppress(OSError), Image.open(preview, formats=["PNG"]) as image:
            return image.size
    return None
