"""What every engine offers, whichever way it runs the networks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Lock
from typing import TypeVar

import numpy as np

from core.frame import Floats, Frame, Region
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.heads import Features, Heads, Scores
from core.models.inputs import Batch, Crops, Inputs, stack
from core.models.streams import Streams
from core.system.threads import stop_competing_for_cores

AnyBatch = Batch | Crops
Item = TypeVar("Item")

LARGEST_BATCH = 32  # bounds memory, and how long one caller keeps the others waiting


class Engine(ABC):
    """Safe to call from several threads. Every call needs at least one object."""

    name: str  # shown to the user, and part of the feature cache's key
    device: str = "cpu"
    note: str = ""  # why a faster engine is not in use

    def __init__(self, streams: Streams) -> None:
        self.streams = streams
        self._lock = Lock()
        stop_competing_for_cores()

    def features(
        self, inputs: Sequence[Inputs], names: Sequence[StreamName] = STREAM_NAMES
    ) -> Features:
        """A stream that is not among `names` is not run, and its features are zero."""
        return Features.join([self._extract(stack(part), names) for part in _batches(inputs)])

    def scores(self, inputs: Sequence[Inputs], heads: Heads) -> Scores:
        return Scores.join([self._scores(stack(part), heads) for part in _batches(inputs)])

    def score_regions(
        self, frame: Frame, regions: Sequence[Region], heads: Heads
    ) -> tuple[Scores, list[Inputs]]:
        """The quickest way from a frame to scores. It also gives what the networks saw."""
        batches = [Crops(frame, part, self.streams.architecture) for part in _batches(regions)]
        scores = Scores.join([self._scores(batch, heads) for batch in batches])
        return scores, [each for batch in batches for each in batch.inputs()]

    def _scores(self, batch: AnyBatch, heads: Heads) -> Scores:
        return heads.scores(self._extract(batch, heads.streams))

    def _extract(self, batch: AnyBatch, names: Sequence[StreamName]) -> Features:
        with self._lock:
            found = self._run(batch, names)
        for name in set(STREAM_NAMES) - set(names):
            width = self.streams.architecture.stream(name).width
            found[name] = np.zeros((len(batch.cues), width), np.float32)
        return Features(found["color"], found["depth"], batch.cues)

    @abstractmethod
    def _run(self, batch: AnyBatch, names: Sequence[StreamName]) -> dict[StreamName, Floats]: ...


def _batches(items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start : start + LARGEST_BATCH] for start in range(0, len(items), LARGEST_BATCH)]
