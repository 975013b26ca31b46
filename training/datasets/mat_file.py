"""The part of MATLAB's level 5 file format that label files use: cells, structs, text, numbers.

SciPy reads the format too, but a damaged file can make it crash the process or exhaust the memory.
"""

import itertools
import struct
import zlib
from collections.abc import Iterator
from typing import Any

MAX_UNPACKED_BYTES = 32 << 20
MAX_NESTING = 8

_HEADER_BYTES = 128
_LEVEL_5_LITTLE_ENDIAN = b"\x00\x01IM"
_COMPRESSED = 15
_NUMBER_CODES = {1: "b", 2: "B", 3: "h", 4: "H", 5: "i", 6: "I", 7: "f", 9: "d", 12: "q", 13: "Q"}
_TEXT_ENCODINGS = {1: "latin-1", 2: "latin-1", 4: "utf-16-le", 16: "utf-8", 17: "utf-16-le"}
_CELL, _STRUCT, _TEXT = 1, 2, 4
_NUMERIC = range(6, 16)

Element = tuple[int, memoryview]  # its type, and its bytes


class MatError(Exception):
    """Its message says what is wrong with "it", the file."""


def read_variable(content: bytes, name: str) -> Any:
    """Text is a str. Any other array is a flat list: of numbers, of cells or of dicts.

    Whatever is wrong with the file raises `MatError`.
    """
    if content[_HEADER_BYTES - 4 : _HEADER_BYTES] != _LEVEL_5_LITTLE_ENDIAN:
        raise MatError("it is not a MATLAB file of version 5 to 7")
    try:
        for array in _variables(memoryview(content)[_HEADER_BYTES:]):
            _, _, (_, found) = itertools.islice(_elements(array), 3)
            if found == name.encode():
                return _array(array, MAX_NESTING)
    except (struct.error, zlib.error, LookupError, TypeError, ValueError) as error:
        raise MatError("it is damaged") from error
    raise MatError(f"it has no variable {name}")


def _variables(content: memoryview) -> Iterator[memoryview]:
    room = MAX_UNPACKED_BYTES
    for kind, data in _elements(content):
        if kind != _COMPRESSED:
            yield data
            continue
        unpacker = zlib.decompressobj()
        unpacked = unpacker.decompress(data, room + 1)
        if (room := room - len(unpacked)) < 0:
            raise MatError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB")
        if not unpacker.eof:
            raise MatError("it is cut short")
        yield from (array for _, array in itertools.islice(_elements(memoryview(unpacked)), 1))


def _elements(content: memoryview) -> Iterator[Element]:
    place = 0
    while place < len(content):
        kind, size = struct.unpack_from("<II", content, place)
        if kind >> 16:  # up to four bytes are kept in the tag itself
            yield kind & 0xFFFF, content[place + 4 : place + 8][: kind >> 16]
            place += 8
            continue
        place += 8 + size
        if place > len(content):
            raise MatError("it is cut short")
        yield kind, content[place - size : place]
        place += 0 if kind == _COMPRESSED else -size % 8


def _array(content: memoryview, nesting: int) -> Any:
    if not content:
        return []
    if not nesting:
        raise MatError(f"it is nested more than {MAX_NESTING} deep")
    parts = _elements(content)
    (_, flags), _dimensions, _name = itertools.islice(parts, 3)
    if flags[0] == _CELL:
        return [_array(cell, nesting - 1) for _, cell in parts]
    if flags[0] == _STRUCT:
        fields = _field_names(*itertools.islice(parts, 2))
        values = (_array(value, nesting - 1) for _, value in parts)
        return [dict(zip(fields, row, strict=True)) for row in _rows(values, len(fields))]
    ((kind, data),) = itertools.islice(parts, 1)
    if flags[0] == _TEXT:
        return str(data, _TEXT_ENCODINGS[kind])
    if flags[0] in _NUMERIC:
        return [number for (number,) in struct.iter_unpack(f"<{_NUMBER_CODES[kind]}", data)]
    raise MatError("it holds a kind of array that labels do not use")


def _field_names(length: Element, names: Element) -> list[str]:
    (width,) = struct.unpack("<i", length[1])
    starts = range(0, len(names[1]), width)
    return [str(names[1][start : start + width], "latin-1").partition("\0")[0] for start in starts]


def _rows(values: Iterator[Any], length: int) -> Iterator[list[Any]]:
    while row := list(itertools.islice(values, length)):
        yield row
