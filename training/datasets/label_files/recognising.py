"""Telling which of a project's frames a picture is, once it has been through a labelling tool."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from core import images
from core.project.contents import KnownFrame
from core.system.errors import UserError
from training.datasets.stamps import FRAME_DIGITS, Stamp

_THUMBNAIL = 32, 24
_MOST_DIFFERENT = 3.0  # in grey levels, on average; saving again and resizing give under 1


class KnownFrames:
    def __init__(self, frames: Iterable[KnownFrame]) -> None:
        self._frames = list(frames)
        self._by_place = {(each.session_id, each.files.index): each for each in self._frames}
        self._by_digest = defaultdict(list)
        for each in self._frames:
            self._by_digest[each.digest[:FRAME_DIGITS]].append(each)

    def find(
        self, stamp: Stamp | None, color: Path | None, *, has_depth: bool
    ) -> KnownFrame | None:
        """A picture with depth could be a new frame of a still scene, so likeness will not do."""
        if stamp and stamp.frame:
            return self._stamped(stamp)
        placed = self._by_place.get((stamp.session_id, stamp.number)) if stamp else None
        if placed and color and (is_copy if has_depth else shows)(color, placed):
            return placed
        return None if has_depth else self._with_color(color)

    def _stamped(self, stamp: Stamp) -> KnownFrame | None:
        """The same picture may be in several sessions, or in a corrected copy of its own."""
        copies = self._by_digest.get(stamp.frame, [])
        placed = self._by_place.get((stamp.session_id, stamp.number))
        ranked = [*([placed] if placed in copies else []), *copies]
        if kept := next((each for each in ranked if not each.trashed), None):
            return kept
        return (self._with_color(ranked[0].files.color) or ranked[0]) if ranked else None

    def _with_color(self, color: Path | None) -> KnownFrame | None:
        """A kept frame whose colour image is a copy of this file."""
        if color is None or not color.is_file():
            return None
        alike = self._by_length.get(color.stat().st_size, [])
        return next((each for each in alike if is_copy(color, each)), None)

    @cached_property
    def _by_length(self) -> dict[int, list[KnownFrame]]:
        found = defaultdict(list)
        for each in self._frames:
            with suppress(OSError):
                if each.files.color and not each.trashed:
                    found[each.files.color.stat().st_size].append(each)
        return found


def is_copy(color: Path, frame: KnownFrame) -> bool:
    if (own := frame.files.color) is None or not (own.is_file() and color.is_file()):
        return False
    return own.stat().st_size == color.stat().st_size and own.read_bytes() == color.read_bytes()


def shows(color: Path, frame: KnownFrame) -> bool:
    """The same view: saved again or resized at most, and neither cropped, turned nor flipped."""
    if is_copy(color, frame):
        return True
    with suppress(UserError):
        if own := frame.files.color:
            first, second = (
                cv2.resize(images.read_color(path), _THUMBNAIL, interpolation=cv2.INTER_AREA)
                for path in (color, own)
            )
            return bool(np.mean(cv2.absdiff(first, second)) <= _MOST_DIFFERENT)
    return False
