"""The memory through which pictures pass between the user's process and the child."""

import mmap
import os
import sys
import tempfile
import uuid

import numpy as np
from numpy.typing import NDArray

MAX_PIXELS = 4096 * 4096
_BYTES = 5 * MAX_PIXELS  # only what is written to takes up room


class SharedPictures:
    """It has no name in any file system, so it goes when its last user does."""

    def __init__(self, handle: str | None = None) -> None:
        """Create it, or attach to it by its creator's `handle`."""
        self.descriptors: list[int] = []  # for the child to inherit, and the creator to close then
        if sys.platform == "win32":
            self.handle = handle or f"fusionsight-{uuid.uuid4().hex}"
            self._memory = mmap.mmap(-1, _BYTES, tagname=self.handle)
        else:
            self.descriptors.append(int(handle) if handle else _new_file())
            self.handle = str(self.descriptors[0])
            self._memory = mmap.mmap(self.descriptors[0], _BYTES)

    def views(self, shape: tuple[int, ...]) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
        depth: NDArray[np.uint16] = np.ndarray(shape, np.uint16, self._memory)
        return np.ndarray((*shape, 3), np.uint8, self._memory, depth.nbytes), depth

    def write(self, rgb: NDArray[np.uint8], depth_mm: NDArray[np.uint16]) -> None:
        shared_rgb, shared_depth = self.views(depth_mm.shape)
        shared_rgb[:], shared_depth[:] = rgb, depth_mm

    def read(self, shape: tuple[int, ...]) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
        rgb, depth_mm = self.views(shape)
        return rgb.copy(), depth_mm.copy()


def _new_file() -> int:
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("fusionsight-pictures")
    else:
        with tempfile.TemporaryFile() as unlinked:
            descriptor = os.dup(unlinked.fileno())
    os.ftruncate(descriptor, _BYTES)
    return descriptor
