"""Asking a learned segmenter which pixels make up the thing in a box, or under a click."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Box, Floats, Picture, Region

SIDE = 512  # of the square that the network sees; its masks have a quarter of that
MOST_AT_ONCE = 4  # prompts: more take more memory, and no less time
# What the network takes a point for.
OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(4)

Embedding = Sequence[Any]  # the engine's own arrays


class Click(NamedTuple):
    x: float
    y: float
    is_on: bool = True  # the object, as opposed to what must be left out

    @property
    def pixel(self) -> Box:
        return Box(0, 0, 1, 1).moved(int(self.x), int(self.y))


class Prompt(NamedTuple):
    box: Box | None = None
    clicks: tuple[Click, ...] = ()

    def points(self) -> list[tuple[float, float, int]]:
        clicks = [(x + 0.5, y + 0.5, INSIDE if is_on else OUTSIDE) for x, y, is_on in self.clicks]
        box = self.box
        corners = [(*box[:2], TOP_LEFT), (*box[2:], BOTTOM_RIGHT)] if box else []
        return [*corners, *clicks]


@dataclass(frozen=True, eq=False)
class Outline:
    """One reading of a prompt, such as a part, the whole, or the stack that it is in."""

    logits: Floats  # over the whole picture, coarsely; positive on the object
    quality: float  # the network's guess at its overlap with the true mask

    def region(self, width: int, height: int) -> Region | None:
        """In a picture of this size, without specks. None if nothing is left."""
        x, y, columns, rows = cv2.boundingRect((self.logits > 0).view(np.uint8))
        sx, sy = width / self.logits.shape[1], height / self.logits.shape[0]
        sides = (x - 1) * sx, (y - 1) * sy, (x + columns + 1) * sx, (y + rows + 1) * sy
        around = Box(*map(round, sides)).intersection(Box(0, 0, width, height))
        if not (columns and around.area):
            return None
        left, top = (around.left + 0.5) / sx - 0.5, (around.top + 0.5) / sy - 0.5
        logits = cv2.warpAffine(
            self.logits,
            np.array([[1 / sx, 0, left], [0, 1 / sy, top]]),
            (around.width, around.height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return Region(around, without_specks(logits > 0)).tight()


def without_specks(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    if count <= 2:
        return mask
    sizes = stats[1:, cv2.CC_STAT_AREA]
    return np.append(False, sizes >= sizes.max() / 10)[labels]


class Segmenter(ABC):
    """Safe to call from several threads."""

    name: str

    def __init__(self) -> None:
        self._lock = Lock()

    def look_at(self, rgb: Picture) -> "Look":
        """The slow half, which all prompts in one picture share."""
        square = as_square(rgb)
        with self._lock:
            return Look(self, self._embed(square[None]), rgb.shape[1], rgb.shape[0])

    def decode(self, embedding: Embedding, points: Floats) -> list[list[Outline]]:
        with self._lock:
            logits, qualities = self._decode(embedding, points)
        return [list(map(Outline, *each)) for each in zip(logits, qualities.tolist(), strict=True)]

    @abstractmethod
    def _embed(self, pictures: NDArray[np.uint8]) -> Embedding: ...

    @abstractmethod
    def _decode(self, embedding: Embedding, points: Floats) -> tuple[Floats, Floats]:
        """`points` is prompts × points × (x, y, meaning), with x and y from 0 to 1."""


def as_square(rgb: Picture) -> Picture:
    while min(rgb.shape[:2]) >= 2 * SIDE:
        rgb = cv2.pyrDown(rgb)
    return cv2.resize(rgb, (SIDE, SIDE))


@dataclass(frozen=True, eq=False)
class Look:
    """A picture that the segmenter has seen."""

    segmenter: Segmenter
    embedding: Embedding
    width: int
    height: int

    def outlines(self, prompts: Sequence[Prompt]) -> list[list[Outline]]:
        """Three readings of each prompt."""
        points = [prompt.points() for prompt in prompts]
        scale = np.array([self.width, self.height, 1], np.float32)
        found: dict[int, list[Outline]] = {}
        for length in set(map(len, points)):  # padding would change the answers
            alike = [row for row, each in enumerate(points) if len(each) == length]
            for start in range(0, len(alike), MOST_AT_ONCE):
                rows = alike[start : start + MOST_AT_ONCE]
                batch = np.array([points[row] for row in rows], np.float32) / scale
                found.update(zip(rows, self.segmenter.decode(self.embedding, batch), strict=True))
        return [found[row] for row in range(len(prompts))]
