"""How a frame gets from the child to the app.

The app asks for one frame at a time, with a line of JSON on the child's standard input. The child
writes the pixels into shared memory and then answers with a line on its standard output. It does
not write again until it is asked again, so the app can never see half a frame.
"""

import dataclasses
import mmap
import os
import sys
import tempfile
import uuid
from typing import Any

import numpy as np

from core.cameras.camera import CameraError
from core.frame import Depth, Frame, Header, Intrinsics, Picture

Message = dict[str, Any]

MARK = b"\x1eanswer "  # all else that the child prints is its driver's log
MAX_PIXELS = 1920 * 1200
_BYTES = MAX_PIXELS * 5


class SharedFrame:
    """Memory that has no name in any file system, so it goes when its last user does."""

    def __init__(self, handle: int | str | None = None) -> None:
        """Create the memory, or attach to it by its creator's `handle`."""
        self.handle = _new_handle() if handle is None else handle
        if sys.platform == "win32":
            self._memory = mmap.mmap(-1, _BYTES, tagname=str(self.handle))
        else:
            self._memory = mmap.mmap(int(self.handle), _BYTES)

    @property
    def descriptors(self) -> list[int]:
        """What the child has to inherit."""
        return [self.handle] if isinstance(self.handle, int) else []

    def write(self, frame: Frame) -> Message:
        """Store the pixels, and return the rest."""
        _check(frame)
        depth, rgb = self._views(*frame.depth_mm.shape)
        depth[:], rgb[:] = frame.depth_mm, frame.rgb
        return {
            "shape": depth.shape,
            "intrinsics": list(map(float, dataclasses.astuple(frame.intrinsics))),
            "time_s": frame.time_s,
            "index": frame.index,
            "header": frame.header,
        }

    def read(self, rest: Message) -> Frame:
        depth, rgb = self._views(*rest["shape"])
        intrinsics = Intrinsics(*rest["intrinsics"])
        header = rest["header"] and Header(*rest["header"])
        time_s, index = rest["time_s"], rest["index"]
        return Frame(rgb.copy(), depth.copy(), intrinsics, time_s, index, header=header)

    def close(self) -> None:
        self._memory.close()
        for descriptor in self.descriptors:
            os.close(descriptor)

    def _views(self, height: int, width: int) -> tuple[Depth, Picture]:
        depth: Depth = np.ndarray((height, width), np.uint16, self._memory)
        return depth, np.ndarray((height, width, 3), np.uint8, self._memory, depth.nbytes)


def _new_handle() -> int | str:
    if sys.platform == "win32":
        return f"fusionsight-{uuid.uuid4().hex}"
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("fusionsight-frame")
    else:
        with tempfile.TemporaryFile() as unlinked:
            descriptor = os.dup(unlinked.fileno())
    os.ftruncate(descriptor, _BYTES)
    return descriptor


def _check(frame: Frame) -> None:
    rgb, depth = frame.rgb, frame.depth_mm
    fits = depth.ndim == 2 and 0 < depth.size <= MAX_PIXELS and rgb.shape == (*depth.shape, 3)
    if not (fits and rgb.dtype == np.uint8 and depth.dtype == np.uint16):
        raise CameraError(
            f"A frame has the wrong size or type: colour {rgb.dtype} {rgb.shape}, "
            f"depth {depth.dtype} {depth.shape}."
        )
