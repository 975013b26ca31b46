"""Colour, depth and mask files. Pillow reads them, because it tells a file's size before decoding
it and refuses a truncated one; OpenCV encodes them, because it is faster. Neither sees a path
that it could garble."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from core.frame import Depth, Mask, Picture
from core.raw_dumps import size_of_dump
from core.system.errors import UserError

# The best first, for a frame that is saved twice.
COLOR_SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".ppm", ".jpg", ".jpeg", ".webp", ".raw")
DEPTH_SUFFIXES = (".npy", ".exr", ".raw", ".tif", ".tiff", ".png", ".pgm")
MAX_PIXELS = 4096 * 4096
MAX_BYTES = 8 * MAX_PIXELS + 4096  # the largest picture as 64-bit floats
MAX_DEPTH_MM = 65535

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "PPM", "WEBP")
_DEPTH_MODES = ("I", "F")  # Pillow's names for every single channel of more than 8 bits
_LEAST_VALUES = 24
_ROTATED_SHARE = 0.75  # real depth gives under 0.15, and over 0.95 once rotated
# Rows of depth resemble the row above, so this is both quicker and smaller than the default.
_FAST_PNG = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP),
)


class DamagedImage(UserError):
    """One file is missing, cut short or not an image. Its neighbours may well be fine."""


def read_color(source: Path | bytes, name: str = "") -> Picture:
    """`name` is what an error calls the bytes."""
    if isinstance(source, Path) and source.suffix.lower() == ".raw":
        return _read_dump(source, "u1", 3)
    with _opened(source, name) as image:
        if image.mode.startswith("I;16"):
            grey = (np.asarray(image) >> 8).astype(np.uint8)
            return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def read_depth(path: Path, units_per_metre: float) -> Depth:
    return to_millimetres(read_raw_depth(path), units_per_metre)


def unrotated(raw: NDArray[Any]) -> NDArray[Any]:
    """SUN RGB-D, SUN3D and the Princeton robot sets rotate each 16-bit value left by three."""
    bits = np.nan_to_num(raw).astype(np.uint16)
    return (bits >> 3) | (bits << 13)


def has_rotated_bits(raw: NDArray[Any]) -> bool | None:
    """None where there are too few different values to tell.

    Rotation leaves the slowest-changing bits lowest, so neighbours differ by multiples of 8.
    Each value has one vote, since a sensor's own step is 8 at some distances.
    """
    if raw.dtype.kind == "f" or not 0 <= raw.min() <= raw.max() <= MAX_DEPTH_MM:
        return False
    rows = raw[::4].astype(np.int32)
    left, right = rows[:, :-1], rows[:, 1:]
    steps = (left != right) & (left > 0) & (right > 0)
    counts = np.bincount(left[steps])
    if np.count_nonzero(counts) < _LEAST_VALUES:
        return None
    eights = np.bincount(left[steps], (left - right)[steps] % 8 == 0)
    return bool(np.mean(eights[counts > 0] / counts[counts > 0]) > _ROTATED_SHARE)


def read_raw_depth(source: Path | bytes, name: str = "") -> NDArray[Any]:
    """The numbers in the file, in whatever unit they are."""
    if isinstance(source, Path):
        match source.suffix.lower():
            case ".npy":
                return _read_array(source)
            case ".exr":
                return _read_exr(source)
            case ".raw":
                return _read_dump(source, "<u2", 1)[:, :, 0]
    with _opened(source, name) as image:
        if image.mode.startswith(_DEPTH_MODES):
            return np.asarray(image)
        kind = "an 8-bit image" if image.mode in ("1", "L", "LA") else "a coloured picture"
    raise _not_depth(name or source, kind)


def read_size(path: Path) -> tuple[int, int]:
    """The width and height of a picture, from its header."""
    if path.suffix.lower() == ".raw":
        with _reading(path):
            return size_of_dump(path, 3)
    with _opened(path) as image:
        return image.size


def read_mask(source: Path | bytes) -> Mask:
    with _opened(source, "A stored mask") as image:
        return np.asarray(image.convert("L")) > 0


def to_millimetres(values: NDArray[Any], units_per_metre: float) -> Depth:
    """A new array in which whatever is not a distance (NaN, infinite, negative, too far) is 0."""
    if values.dtype == np.uint16 and units_per_metre == 1000:
        return values.copy()
    with np.errstate(over="ignore", invalid="ignore"):
        millimetres = np.rint(values.astype(np.float32) * np.float32(1000 / units_per_metre))
        millimetres[~((millimetres > 0) & (millimetres <= MAX_DEPTH_MM))] = 0
    return millimetres.astype(np.uint16)


def encode_color(rgb: Picture) -> bytes:
    """A JPEG of high quality: PNG is too slow to keep up with a camera."""
    return _encode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), cv2.IMWRITE_JPEG_QUALITY, 95)


def encode_depth(depth: Depth) -> bytes:
    """A lossless 16-bit PNG."""
    return _encode(".png", depth, *_FAST_PNG)


def encode_mask(mask: Mask) -> bytes:
    """A 1-bit PNG."""
    return _encode(".png", mask.astype(np.uint8), cv2.IMWRITE_PNG_BILEVEL, 1)


def _encode(suffix: str, pixels: NDArray[Any], *options: int) -> bytes:
    return cv2.imencode(suffix, pixels, options)[1].tobytes()


def _read_array(path: Path) -> NDArray[Any]:
    with _reading(path):
        _check_file(path)
        # Mapping reads the header alone, and never unpickles.
        array: NDArray[Any] = np.lib.format.open_memmap(path, mode="r")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim != 2 or not array.size or array.dtype.kind not in "uif" or array.itemsize == 1:
        raise _not_depth(path, f"a {array.dtype} array of shape {array.shape}")
    _check_size(path, array.shape[1], array.shape[0])
    return np.array(array, order="C")


def _read_exr(path: Path) -> NDArray[Any]:
    import Imath
    import OpenEXR

    with _reading(path):
        _check_file(path)
        try:
            # The newer File class reports damage on standard output, among the JSON lines.
            file = OpenEXR.InputFile(io.BytesIO(path.read_bytes()))
            window, names = file.header()["dataWindow"], list(file.header()["channels"])
            width, height = window.max.x - window.min.x + 1, window.max.y - window.min.y + 1
            _check_size(path, width, height)
            wanted = [name for name in names if re.search(r"^z$|depth", name.lower())][:1]
            wanted = wanted or [name for name in names if name.lower() != "a"][:3]
            contents = file.channels(wanted, Imath.PixelType(Imath.PixelType.FLOAT))
        except OSError as error:
            raise DamagedImage(f"{path} is not a whole OpenEXR image.") from error
        planes = [np.frombuffer(each, np.float32).reshape(height, width) for each in contents]
        # Some tools write the distances as red, and some as red, green and blue alike.
        first, *others = [plane for plane in planes if plane.any()] or planes
    if not all(np.array_equal(first, other, equal_nan=True) for other in others):
        raise _not_depth(path, "a coloured picture")
    return first


def _read_dump(path: Path, kind: str, channels: int) -> NDArray[Any]:
    with _reading(path):
        _check_file(path)
        width, height = size_of_dump(path, channels * np.dtype(kind).itemsize)
        _check_size(path, width, height)
        return np.fromfile(path, kind).reshape(height, width, channels)


def _not_depth(path: object, kind: str) -> UserError:
    return UserError(
        f"{path} is {kind}, so the distances in it are lost. "
        "Save raw depth as a 16-bit PNG or TIFF, or as a 2-D .npy array."
    )


@contextmanager
def _opened(source: Path | bytes, name_of_bytes: str = "") -> Iterator[Image.Image]:
    name = source if isinstance(source, Path) else name_of_bytes
    with _reading(name):
        if isinstance(source, Path):
            _check_file(source)
        file = source if isinstance(source, Path) else io.BytesIO(source)
        with Image.open(file, formats=_FORMATS) as image:
            _check_size(name, *image.size)
            yield image


@contextmanager
def _reading(name: Path | str) -> Iterator[None]:
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UserError(f"{name} has more than the limit of {MAX_PIXELS:,} pixels.") from error
    except Image.UnidentifiedImageError as error:
        raise DamagedImage(f"{name} is not a PNG, JPEG, TIFF, BMP, PPM or WebP image.") from error
    except (OSError, TokenError, TypeError, ValueError, SyntaxError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DamagedImage(f"{name} cannot be read: {cause}.") from error


def _check_file(path: Path) -> None:
    size = path.stat().st_size
    if size == 0:  # which is also the size of a pipe, where reading would wait for ever
        raise DamagedImage(f"{path} is empty.")
    if size > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB for an image.")


def _check_size(name: Path | str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UserError(f"{name} is {width}x{height}; the limit is {MAX_PIXELS:,} pixels.")
