"""The lenses and the depth scale in another tool's calibration file.

JSON, YAML and text all become one tree of keys, which is searched for the names that tools use.
"""

import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from core import images
from core.cameras.camera import DEPTH_SCALES, is_possible
from core.enlarging import Size
from core.frame import Intrinsics
from core.system.errors import UserError
from core.system.files import read_text

TEXT_SUFFIXES = (".json", ".yaml", ".yml", ".txt", ".csv")
SUFFIXES = (*TEXT_SUFFIXES, ".npy")
MAX_JSON_BYTES = 16 << 20  # BOP lists every frame of a scene
MAX_TEXT_BYTES = 64 << 10
MAX_NESTING = 5
MAX_SECTIONS = 1000

# Keys are compared in lower case, with letters and digits only.
_LENS_KEYS = (
    ("fx", "flx", "focalx", "focallengthx"),
    ("fy", "fly", "focaly", "focallengthy"),
    ("cx", "ppx", "xoffset", "px", "u0", "principalpointx"),
    ("cy", "ppy", "yoffset", "py", "v0", "principalpointy"),
)
_SIZE_KEYS = (
    ("width", "imagewidth", "imgwidth", "w", "xres", "resolutionx"),
    ("height", "imageheight", "imgheight", "h", "yres", "resolutiony"),
)
_MATRIX_KEY = re.compile(r".*intrinsic.*|(cam|camera|color|rgb|depth)?(k|matrix|mtx)")
_SCALE_KEY = re.compile(
    r"(png|m)?depth(map)?(scale|units?|factor|shift|unitscalefactor|scalefactor)|factordepth"
)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_MAX_DIGITS = 40
_PADDING = " \t,;|\"'[]()"
_KEYED_LINE = re.compile(r"([^\W\d][\w.() ]*?)[\"']?[ \t:=,;|]+[\"'(\[]*(?=[-+.\d])(.*)")

Tree = dict[str, Any]


class FoundLens(NamedTuple):
    keys: str  # those that lead to it, which may say whose lens it is
    intrinsics: Intrinsics
    size: Size | None


def read_tree(path: Path) -> Tree:
    """A list or a matrix that has no name comes under "intrinsics"."""
    content: Any
    try:
        match path.suffix.lower():
            case ".json":
                content = json.loads(read_text(path, MAX_JSON_BYTES))
            case ".yaml" | ".yml":
                # OpenCV's first line is not YAML, and only the base loader passes over its tags.
                text = read_text(path, MAX_TEXT_BYTES).removeprefix("%YAML:1.0")
                content = next(yaml.load_all(text, yaml.BaseLoader), None)
            case ".npy":
                content = images.read_raw_depth(path)[:5, :5].tolist()
            case _:
                content = _parse_lines(read_text(path, MAX_TEXT_BYTES))
    except (ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read: {' '.join(str(error).split())}.") from error
    except RecursionError:
        raise UserError(f"{path} is nested too deeply.") from None
    return content if isinstance(content, dict) else {"intrinsics": content}


def lenses_in(tree: Tree) -> list[FoundLens]:
    found = []
    for keys, section, size in _sections(tree):
        named = [_first_number(section, names) for names in _LENS_KEYS]
        candidates = [("", named)]
        candidates += [(key, _of_matrix(section[key])) for key in section if _is_matrix_key(key)]
        for key, (fx, fy, cx, cy) in (each for each in candidates if all(each[1][:2])):
            if None not in (cx, cy) and is_possible(lens := Intrinsics(fx, abs(fy), cx, cy)):
                found.append(FoundLens(f"{keys} {key}", lens, size))
    return found


def depth_scales_in(tree: Tree) -> list[float]:
    """In units per metre, the likeliest first.

    Tools give one name to three things, which only their sizes tell apart: metres per unit (the
    RealSense SDK's 0.001), millimetres per unit (BOP's 0.1 or 1) and units per metre (1000).
    """
    for _, section, _ in _sections(tree):
        keys = [key for key in section if _SCALE_KEY.fullmatch(key)]
        is_replica = "fx" in section and (_number(section.get("scale")) or 0) >= 1000
        if (stated := _first_number(section, keys + ["scale"] * is_replica) or 0) > 0:
            scale = 1 / stated if stated <= 0.01 else 1000 / stated if stated <= 10 else stated
            if DEPTH_SCALES[0] <= scale <= DEPTH_SCALES[1]:
                # The SDK's 0.001 is 0.00100000005, as a 32-bit float.
                return [float(f"{scale:.6g}"), *[1.0] * (stated == 1)]
    return []


def _sections(tree: Tree) -> Iterator[tuple[str, Tree, Size | None]]:
    """Each mapping, with the keys that lead to it, and the size that it or one above it gives."""

    def walk(keys: str, node: Tree, size: Size | None, level: int) -> Iterator[Any]:
        section: Tree = {}
        for key, value in node.items():
            group, _, name = str(key).rpartition(".")  # ORB-SLAM writes Camera.fx
            holder = section.setdefault(f"{_plain(group)}.", {}) if group else section
            holder[_plain(name)] = value
        size = _size(section) or size
        yield keys, section, size
        for key, value in section.items():
            if isinstance(value, dict) and level < MAX_NESTING:
                yield from walk(f"{keys} {key}", value, size, level + 1)

    return islice(walk("", tree, None, 1), MAX_SECTIONS)


def _plain(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


def _is_matrix_key(key: str) -> bool:
    return bool(_MATRIX_KEY.fullmatch(key))


def _size(section: Tree) -> Size | None:
    sides = [_first_number(section, names) for names in _SIZE_KEYS]
    width, height = sides if all(sides) else [*_numbers(section.get("resolution")), 0, 0][:2]
    return (int(width), int(height)) if width and height and min(width, height) >= 1 else None


def _of_matrix(value: Any) -> list[Any]:
    """fx, fy, cx and cy, from these four or from a 3x3, 3x4 or 4x4 matrix; else nothing usable."""
    numbers = _numbers(value.get("data") if isinstance(value, dict) else value)
    if len(numbers) == 4:
        return numbers
    if len(numbers) in (9, 12, 16):
        matrix = np.reshape(numbers, (-1, 3 if len(numbers) == 9 else 4))[:3, :3]
        for (fx, _, cx), (zero, fy, cy), last in (matrix.tolist(), matrix.T.tolist()):
            if [zero, *last] == [0, 0, 0, 1]:  # Open3D and MATLAB store it by columns
                return [fx, fy, cx, cy]
    return [None] * 4


def _numbers(value: Any) -> list[Any]:
    """Those of a short list, or of a list of rows. Empty if anything else is in it."""
    if not isinstance(value, list) or len(value) > 16:
        return []
    rows = [row[:17] if isinstance(row, list) else [row] for row in value]
    numbers = [_number(each) for row in rows for each in row]
    return [] if None in numbers else numbers


def _first_number(section: Tree, names: Any) -> Any:
    return next((n for name in names if (n := _number(section.get(name))) is not None), None)


def _number(value: Any) -> float | None:
    text = str(value) if type(value) in (str, int, float) else ""
    is_number = len(text) <= _MAX_DIGITS and re.fullmatch(_NUMBER, text)
    return float(text) if is_number and math.isfinite(float(text)) else None


def _parse_lines(text: str) -> Tree:
    """Rows of a name and its numbers, as in the RealSense Viewer's CSV, and bare rows of numbers.

    A bare row goes on from the row before it, or has the names of a header.
    """
    tree: dict[str, list[str]] = {}
    key, header = "intrinsics", [""]
    for whole in text.splitlines():
        line = whole.partition("#")[0].strip(_PADDING)[:1000]
        if cells := _cells(line):
            if len(cells) == len(header) and "fx" in map(_plain, header):
                tree |= {name: [cell] for name, cell in zip(header, cells, strict=True)}
            else:
                tree.setdefault(key, []).extend(cells)
        elif (match := _KEYED_LINE.fullmatch(line)) and (cells := _cells(match[2])):
            key = match[1] if _is_matrix_key(_plain(match[1])) else "intrinsics"
            tree[match[1]] = cells
        elif line:
            key, header = "intrinsics", re.split(rf"[{re.escape(_PADDING)}]+", line)
    return {key: cells[0] if len(cells) == 1 else cells for key, cells in tree.items()}


def _cells(line: str) -> list[str]:
    """Empty unless all are numbers. A comma is a decimal mark if it cannot be the separator."""
    line = line.strip(_PADDING)
    words = re.split(r"[ \t;|\"'\[\]()]+", line)
    if "." not in line and all(re.fullmatch(r"[^,]+(,\d[^,]*)?", word) for word in words):
        line = line.replace(",", ".")
    cells = re.split(rf"[{re.escape(_PADDING)}]+", line)
    return cells if all(_number(cell) is not None for cell in cells) else []
