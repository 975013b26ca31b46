"""What every engine offers, whichever way it runs the networks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Lock

import numpy as np

from core.frame import Floats
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.heads import Features, Heads, Scores
from core.models.inputs import Batch, Inputs, stack
from core.models.streams import Streams
from core.threads import stop_competing_for_cores

LARGEST_BATCH = 32  # bounds memory, and how long one caller keeps the others waiting


class Engine(ABC):
    """Safe to call from several threads. Every call needs at least one object."""

    name: str  # shown to the user, and part of the feature cache's key
    note: str = ""  # why a faster engine is not in use

    def __init__(self, streams: Streams) -> None:
        self.streams = streams
        self._lock = Lock()
        stop_competing_for_cores()

    def features(
        self, inputs: Sequence[Inputs], names: Sequence[StreamName] = STREAM_NAMES
    ) -> Features:
        """A stream that is not among `names` is not run, and its features are zero."""
        parts = []
        for batch in batches(inputs):
            with self._lock:
                found = self._run(batch, names)
            for name in set(STREAM_NAMES) - set(names):
                width = self.streams.architecture.stream(name).width
                found[name] = np.zeros((len(batch.cues), width), np.float32)
            parts.append(Features(found["color"], found["depth"], batch.cues))
        return Features.join(parts)

    def scores(self, inputs: Sequence[Inputs], heads: Heads) -> Scores:
        return heads.scores(self.features(inputs, heads.streams))

    @abstractmethod
    def _run(self, batch: Batch, names: Sequence[StreamName]) -> dict[StreamName, Floats]: ...


def batches(inputs: Sequence[Inputs]) -> list[Batch]:
    starts = range(0, len(inputs), LARGEST_BATCH)
    return [stack(inputs[start : start + LARGEST_BATCH]) for start in starts]
