"""Reading a variable of a MATLAB file with SciPy.

A damaged file can make SciPy crash, stall or exhaust the memory, so it runs in a child process.
"""

import io
import json
import struct
import sys
import time
import zlib
from pathlib import Path
from typing import Any

import psutil

from core.system.errors import UserError
from core.system.files import read_bytes
from core.system.processes import run_module

MAX_UNPACKED_BYTES = 32 << 20
MAX_MEMORY_BYTES = 1 << 30  # for the arrays that a file says it has
MAX_SECONDS = 60

_HEADER_BYTES = 128
_LEVEL_5_LITTLE_ENDIAN = b"\x00\x01IM"
_COMPRESSED = 15


def read_variable(path: Path, name: str) -> Any:
    """Text is a str. Any other array is a flat list: of numbers, of cells or of dicts."""
    content, deadline = read_bytes(path, MAX_UNPACKED_BYTES), time.monotonic() + MAX_SECONDS

    def check_time(*_: object) -> None:
        if time.monotonic() > deadline:
            raise UserError(f"it takes more than the limit of {MAX_SECONDS} seconds, as if damaged")

    try:
        _check_format_and_size(content)
        activity = "it is damaged"  # which is what a crash means
        printed = run_module(
            __name__, path, name, activity=activity, progress=check_time, nice=False
        )
        return json.loads(printed)
    except UserError as error:
        raise UserError(f"{path} cannot be read: {str(error).rstrip('.')}.") from error


def _check_format_and_size(content: bytes) -> None:
    if content[_HEADER_BYTES - 4 : _HEADER_BYTES] != _LEVEL_5_LITTLE_ENDIAN:
        raise UserError("it is not a MATLAB file of version 5 to 7")
    file, room = io.BytesIO(content[_HEADER_BYTES:]), MAX_UNPACKED_BYTES
    try:
        while tag := file.read(8):
            kind, size = struct.unpack("<II", tag)
            if len(variable := file.read(size)) < size:
                raise UserError("it is cut short")
            if kind == _COMPRESSED:
                room -= len(zlib.decompressobj().decompress(variable, room + 1))
            if room < 0:
                raise UserError(
                    f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB"
                )
    except (struct.error, zlib.error) as error:
        raise UserError("it is damaged") from error


def _plain(array: Any) -> Any:
    values = array.ravel(order="F")
    if fields := array.dtype.names:
        return [{field: _plain(each[field]) for field in fields} for each in values]
    if array.dtype.kind == "U":
        return "".join(values)
    return [_plain(each) for each in values] if array.dtype.kind == "O" else values.tolist()


def main(path: str, name: str) -> None:
    from scipy.io import loadmat

    if sys.platform == "linux":
        process = psutil.Process()
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + MAX_MEMORY_BYTES,) * 2)
    try:
        variables = loadmat(path, appendmat=False, variable_names=[name])
        if name not in variables:
            sys.exit(f"it has no variable {name}")
        print(json.dumps(_plain(variables[name])))
    except Exception:  # SciPy has no one error for a bad file
        sys.exit("it is damaged, or holds a kind of array that labels do not use")


if __name__ == "__main__":
    main(*sys.argv[1:])
