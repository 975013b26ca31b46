"""Finding a dataset's frames in a project, also where they were stored with another depth scale.

A project holds rounded millimetres, not the file's numbers. So two frames are the same if their
colour is, and if one factor turns every number of the file into the stored depth.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core import images
from core.enlarging import enlarged
from core.frame import Depth
from core.project.contents import KnownFrame
from core.project.encoded import stored_color
from core.samples import MILLIMETRES
from core.system.errors import UserError
from training.datasets.dataset import CheckedFrame

_PROBES = 64  # pixels that rule out nearly all other frames at little cost
_ROUNDING_MM = 0.51  # half a millimetre, and the error of 32-bit floats
_FEWEST_DEPTHS = 8  # without colour, a flatter frame could be any other at another distance


class Match(NamedTuple):
    stored: KnownFrame
    same_depth: bool
    old_scale: float | None = None  # units per metre, where the stored depth tells


class DepthMatcher:
    """Each stored frame is matched once at most."""

    def __init__(self, frames: Iterable[KnownFrame], sizes: set[tuple[int, int]]) -> None:
        # By what is known without opening a file: the frame's size, and the bytes of its colour.
        self._alike: dict[tuple[int, ...], list[KnownFrame]] = defaultdict(list)
        self._probes: dict[tuple[int, ...], NDArray[Any]] = {}
        self._taken: set[int] = set()
        self._sizes: set[tuple[int, int]] = set()
        for frame in frames:
            color = frame.files.color
            if frame.size in sizes and (color is None or color.is_file()):
                self._alike[*frame.size, color.stat().st_size if color else 0].append(frame)
                self._sizes.add(frame.size)

    def match(self, frame: CheckedFrame) -> Match | None:
        if frame.size not in self._sizes:
            return None
        color, _ = stored_color(frame.files)
        kind = (*frame.size, len(color))
        if not (alike := self._alike.get(kind)):
            return None
        if kind not in self._probes:
            self._probes[kind] = np.stack([_probe(_depth_of(each)) for each in alike])
        raw = images.read_raw_depth(frame.files.depth)
        # The stored depth may come from either reading of the bits, whichever is right.
        for read in (raw,) if raw.dtype.kind == "f" else (raw, images.unrotated(raw)):
            numbers = enlarged(read, frame.size, frame.files.depth, frame.files.color)
            least, most = _factors(self._probes[kind], _probe(numbers))
            for stored in (alike[row] for row in np.flatnonzero(least <= most).tolist()):
                if stored.id in self._taken or stored_color(stored.files)[0] != color:
                    continue
                if match := _compare(stored, frame, numbers):
                    self._taken.add(stored.id)
                    return match
        return None


def _compare(stored: KnownFrame, frame: CheckedFrame, numbers: NDArray[Any]) -> Match | None:
    depth = _depth_of(stored)
    if np.array_equal(depth, frame.files.load_depth()):
        return Match(stored, same_depth=True)
    if frame.files.color is None and len(np.unique(numbers[depth > 0])) < _FEWEST_DEPTHS:
        return None
    if not depth.any():  # the scale was so wrong that nothing was left, and the colour must do
        return Match(stored, same_depth=False)
    least, most = _factors(depth.ravel(), numbers.ravel())
    if least > most:
        return None
    # Whatever has no stored depth must have been no reading, or out of range.
    lost = numbers[depth == 0].astype(np.float64)
    if ((lost * least > _ROUNDING_MM) & (lost * most < images.MAX_DEPTH_MM)).any():
        return None
    return Match(stored, same_depth=False, old_scale=float(2 * MILLIMETRES / (least + most)))


def _factors(stored: NDArray[Any], numbers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The least and the greatest factor that round `numbers` to `stored`, along the last axis."""
    is_reading = np.isfinite(numbers) & (numbers > 0)
    divisors = np.where(is_reading, numbers, 1).astype(np.float64)
    least = np.where(is_reading, (stored - _ROUNDING_MM) / divisors, np.inf)
    most = np.where(is_reading, (stored + _ROUNDING_MM) / divisors, 0)
    told = stored > 0
    return least.max(-1, initial=0, where=told), most.min(-1, initial=np.inf, where=told)


def _probe(depth: NDArray[Any]) -> NDArray[Any]:
    return depth.ravel()[np.random.default_rng(0).integers(depth.size, size=_PROBES)]


def _depth_of(stored: KnownFrame) -> Depth:
    """A damaged file counts as one without depth."""
    width, height = stored.size
    with suppress(UserError):
        if (depth := stored.files.load_depth()).shape == (height, width):
            return depth
    return np.zeros((height, width), np.uint16)
