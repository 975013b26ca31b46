"""The user's own coordinates: a rigid 4x4 transform from the camera's, and its text file."""

import re
from pathlib import Path

import numpy as np

from core.system.errors import UserError
from core.system.files import read_text

MatrixRow = tuple[float, float, float, float]
Matrix = tuple[MatrixRow, MatrixRow, MatrixRow, MatrixRow]

LARGEST_FILE_BYTES = 64 * 1024
FARTHEST_ORIGIN_M = 50.0  # beyond this, the translation is in millimetres
ROUNDING = 0.02  # how far from a rotation a matrix typed with two decimals can be

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"\((\d[\d.]*)\)")  # a spreadsheet's negative number
_SEPARATORS = re.compile(r"""[\s,;|\[\](){}"']+""")


def as_matrix(values: np.ndarray) -> Matrix:
    first, second, third, fourth = ((a, b, c, d) for a, b, c, d in values.reshape(4, 4).tolist())
    return first, second, third, fourth


def checked_transform(matrix: Matrix) -> Matrix:
    """Pass a rotation with a translation in metres; raise ValueError for anything else."""
    values = np.array(matrix)
    rotation = values[:3, :3]
    if not np.allclose(values[3], (0, 0, 0, 1), atol=1e-6):
        raise ValueError("the last row must be 0 0 0 1, with the translation in the last column")
    if np.abs(rotation).max() > 2 or np.abs(rotation @ rotation.T - np.eye(3)).max() > ROUNDING:
        raise ValueError("the upper left 3×3 must be a rotation, with no scaling or shear")
    if np.linalg.det(rotation) < 0:
        raise ValueError("the upper left 3×3 mirrors the axes; use right-handed coordinates")
    if np.abs(values[:3, 3]).max() > FARTHEST_ORIGIN_M:
        raise ValueError(f"the translation is over {FARTHEST_ORIGIN_M:.0f} m; give it in metres")
    return matrix


def read_transform(path: Path) -> Matrix:
    """Read 16 numbers, row by row, as NumPy, JSON, a spreadsheet or a person writes them."""
    try:
        numbers = _numbers(read_text(path, LARGEST_FILE_BYTES))
        return checked_transform(as_matrix(np.array(numbers)))
    except ValueError as error:
        raise UserError(f"{path} is not a 4×4 transform: {error}.") from error


def _numbers(text: str) -> list[float]:
    """The numbers of every line that holds nothing else, after any `name =` or `name:`."""
    numbers: list[float] = []
    doubt = ""
    text = _IN_BRACKETS.sub(r"-\1", text.replace("−", "-"))
    for number, line in enumerate(text.splitlines(), start=1):
        values = re.split(r"[:=]|array", re.split(r"(?:^|\s)#", line)[0])[-1]
        fields = [field for field in _SEPARATORS.split(_with_decimal_points(values)) if field]
        words = [field for field in fields if not _NUMBER.fullmatch(field)]
        if not words:
            numbers += map(float, fields)
        elif len(words) < len(fields) / 2:
            doubt = f"{words[0][:20]!r} on line {number} is not a number"
    if len(numbers) != 16:
        raise ValueError(
            doubt or f"it must hold 4 rows of 4 numbers, but {len(numbers)} were found"
        )
    return numbers


def _with_decimal_points(line: str) -> str:
    """In a row whose four numbers are parted by something else, commas are decimal marks."""
    fields = re.split(r'[\s;|]+|","', line.strip())
    if len(fields) != 4:
        return line
    return " ".join(re.sub(r"(?<=\d),(?=\d)", ".", field) for field in fields)
