"""Eitel's patterns of missing depth (section III-C).

A mask is two patches of real holes, added or subtracted and perhaps inverted. The bank keeps the
frames' holes and how each mask is made from them, which is a hundredth of the masks themselves.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
import safetensors.numpy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from core.frame import Mask
from core.system.errors import UserError
from core.system.files import write_atomically
from core.system.progress import Progress, quietly

PATCHES = 33_000
GROUPS = 5
MASKS = 50_000
SIDE = 256
# The paper leaves these two open. Most inverted masks hide most of the object, and one that hides
# all of it, or nothing, teaches nothing.
INVERTED_SHARE = 0.25
KEPT_RANGE = (0.1, 0.999)

FRAME_SIZE = (640, 480)  # every frame's holes are brought to a Kinect's size
MAX_FILE_BYTES = 100_000_000
_FORMAT = "1"
_BATCH = 500
_LEAST_YIELD = 0.1  # of usable masks in a batch, below which the frames are given up on

Bits = NDArray[np.uint8]  # rows of pixels packed eight to a byte; a set bit is a hole
Table = NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class NoiseBank:
    source: str  # a sentence for the user
    holes: Bits  # one picture for each source frame
    patches: Table  # frame, top row and left byte; from the fewest holes to the most
    recipes: Table  # for each mask: two patches, whether subtracted, whether inverted

    def __len__(self) -> int:
        return len(self.recipes)

    def mask(self, number: int) -> Mask:
        """True where a reading is kept."""
        missing = _combine(self.holes, self.patches, self.recipes[[number]])[0]
        return np.unpackbits(~missing, axis=1).view(np.bool_)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Mask:
        """A random mask of this height and width, scaled to the longer of them as crops are."""
        height, width = shape[:2]
        side = max(height, width)
        mask = self.mask(int(rng.integers(len(self)))).view(np.uint8)
        square = cv2.resize(mask, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        top, left = (side - height) // 2, (side - width) // 2
        return square[top : top + height, left : left + width].view(np.bool_)

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[Any]] = {
            "holes": self.holes,
            "patches": self.patches,
            "recipes": self.recipes,
        }
        content = safetensors.numpy.save(arrays, {"format": _FORMAT, "source": self.source})
        write_atomically(path, content)

    @classmethod
    def load(cls, path: Path) -> Self:
        remedy = "Build it again with the `noise` command."
        if not 0 < path.stat().st_size <= MAX_FILE_BYTES:
            raise UserError(f"{path} is empty, or too large for a noise bank. {remedy}")
        try:
            with safe_open(path, "numpy") as file:
                about = file.metadata() or {}
                if about.get("format") != _FORMAT:
                    raise UserError(f"{path} is not a noise bank of this version. {remedy}")
                arrays = [file.get_tensor(name) for name in ("holes", "patches", "recipes")]
        except (SafetensorError, TypeError) as error:  # TypeError: an element type NumPy lacks
            raise UserError(f"{path} is damaged ({error}). {remedy}") from error
        if not _fit_together(*arrays):
            raise UserError(f"{path} is damaged (its tables do not match). {remedy}")
        return cls(about.get("source", ""), *arrays)


class TooFewHoles(UserError):
    """The frames have next to no missing readings, or next to nothing else."""


def pack_holes(missing: Mask) -> Bits:
    resized = cv2.resize(missing.view(np.uint8), FRAME_SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.packbits(resized, axis=1)


def draw_bank(
    holes: Bits, source: str, progress: Progress = quietly, count: int = MASKS
) -> NoiseBank:
    """The same holes always give the same bank."""
    rng = np.random.default_rng(0)
    patches = _draw_patches(holes, round(PATCHES * count / MASKS), rng, progress)
    accepted, total = [], 0
    while total < count:
        progress("Combining noise patches", total, count)
        recipes = _draw_recipes(len(patches), rng)
        kept = 1 - _count(_combine(holes, patches, recipes)) / SIDE**2
        usable = (kept >= KEPT_RANGE[0]) & (kept <= KEPT_RANGE[1])
        if usable.mean() < _LEAST_YIELD:
            raise TooFewHoles(
                f"{source} They have too few holes to make noise from, or too few readings. "
                "Use depth as a camera gave it, with its holes unfilled."
            )
        accepted.append(recipes[usable])
        total += len(accepted[-1])
    return NoiseBank(source, holes, patches, np.concatenate(accepted)[:count])


def _draw_patches(holes: Bits, count: int, rng: Generator, progress: Progress) -> Table:
    patches = rng.integers(_windows(holes).shape[:3], size=(count, 3)).astype(np.uint16)
    missing = []
    for start in range(0, count, _BATCH):
        progress("Cutting noise patches", start, count)
        missing.append(_count(_cut(holes, patches[start : start + _BATCH])))
    return patches[np.argsort(np.concatenate(missing), kind="stable")]


def _draw_recipes(patch_count: int, rng: Generator) -> Table:
    """Each fifth of the sorted patches is a density group, and a pair never shares one."""
    first = rng.integers(GROUPS, size=_BATCH)
    groups = np.stack([first, (first + rng.integers(1, GROUPS, _BATCH)) % GROUPS], axis=1)
    size = patch_count // GROUPS
    pairs = groups * size + rng.integers(size, size=groups.shape)
    switches = rng.random((_BATCH, 2)) < (0.5, INVERTED_SHARE)
    return np.hstack([pairs, switches]).astype(np.uint16)


def _combine(holes: Bits, patches: Table, recipes: Table) -> Bits:
    first, second = _cut(holes, patches[recipes[:, 0]]), _cut(holes, patches[recipes[:, 1]])
    subtracted, inverted = recipes[:, 2:].T[..., None, None] > 0
    missing = np.where(subtracted, first & ~second, first | second)
    return np.where(inverted, ~missing, missing)


def _windows(holes: Bits) -> Bits:
    return sliding_window_view(holes, (SIDE, SIDE // 8), axis=(1, 2))


def _cut(holes: Bits, patches: Table) -> Bits:
    return _windows(holes)[tuple(patches.T)]


def _count(bits: Bits) -> NDArray[np.int64]:
    return np.bitwise_count(bits.reshape(len(bits), -1).view(np.uint64)).sum(1, dtype=np.int64)


def _fit_together(holes: Bits, patches: Table, recipes: Table) -> bool:
    layout = [(array.dtype.name, array.shape[1:]) for array in (holes, patches, recipes)]
    frame = FRAME_SIZE[1], FRAME_SIZE[0] // 8
    return bool(
        layout == [("uint8", frame), ("uint16", (3,)), ("uint16", (4,))]
        and len(recipes)
        and (patches < _windows(holes).shape[:3]).all()
        and (recipes[:, :2] < len(patches)).all()
    )
