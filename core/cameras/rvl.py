"""Wilson's lossless RVL code for depth, which ROS's compressedDepth offers beside PNG.

Runs of holes alternate with runs of readings, each stored as its change from the one before. Every
number takes three bits a nibble, lowest first, and the fourth bit says that more follow.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.images import MAX_PIXELS, DamagedImage
from core.system.kernels import kernel

_SIZE = struct.Struct("<II")


def decode_rvl(content: bytes) -> NDArray[np.uint16]:
    width, height = _SIZE.unpack_from(content) if len(content) > _SIZE.size else (0, 0)
    if 0 < width * height <= MAX_PIXELS:
        words = np.frombuffer(content, "<u4", (len(content) - _SIZE.size) // 4, _SIZE.size)
        depth = np.zeros(width * height, np.uint16)
        if _fill(depth, words):
            return depth.reshape(height, width)
    raise DamagedImage("A depth image in the RVL code is cut short or garbled.")


@kernel
def _fill(depth: NDArray[Any], words: NDArray[Any]) -> bool:
    at = number = shift = reading = readings_left = 0
    is_after_holes = False
    for place in range(8 * len(words)):
        nibble: Any = np.int64(words[place >> 3]) >> (28 - 4 * (place & 7))
        number |= (nibble & 7) << shift
        shift += 3
        if nibble & 8:
            if shift > 30:
                return False
            continue
        if readings_left:
            reading += (number >> 1) ^ -(number & 1)
            depth[at] = reading
            at, readings_left = at + 1, readings_left - 1
        elif is_after_holes:
            readings_left, is_after_holes = number, False
        else:
            at, is_after_holes = at + number, True
        if at + readings_left > len(depth):
            return False
        if at == len(depth):
            return True
        number = shift = 0
    return False
