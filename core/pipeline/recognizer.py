"""Gives tracked objects their names, running the networks only on what is new or has changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.engines.engine import Engine
from core.frame import Floats, Frame, Region
from core.models.inputs import Inputs
from core.models.model import Model
from core.pipeline.evidence import Evidence
from core.pipeline.result import Naming, Track

BEST_CLASSES = 5
# Starting the networks costs as much as two objects, so objects that can wait do so for company.
FULL_BATCH, LONGEST_WAIT_S = 3, 0.12
RECHECK_S = 0.95  # a name is checked, and a dissent confirmed, within this time


@dataclass
class _Memory:
    evidence: Evidence
    inputs: Inputs
    track: Track  # as it was when it was last scored
    age_s: float  # the track's, when it was last in view
    waited_s: float = 0.0  # to be scored again
    namings: dict[float, Naming] = field(default_factory=dict)  # at the latest strictness


class Recognizer:
    def __init__(self, model: Model, engine: Engine, strictness: float = 0.5) -> None:
        self.model, self.engine, self.strictness = model, engine, strictness
        self._memories: dict[int, _Memory] = {}

    def name(self, frame: Frame, tracks: Sequence[Track]) -> dict[int, Naming]:
        """Name every track that is not lost."""
        visible = [track for track in tracks if not track.lost]
        # What was out of sight, or may have been swapped, starts afresh.
        self._memories = {
            track.id: memory
            for track in visible
            if (memory := self._memories.get(track.id)) and memory.track.breaks == track.breaks
        }
        waits = {track: wait_s for track in visible if (wait_s := self._wait_s(track)) is not None}
        if len(waits) >= FULL_BATCH or min(waits.values(), default=1) <= 0:
            self._score(frame, list(waits))
        return {track.id: self._naming(self._memories[track.id]) for track in visible}

    def familiarity(self, frame: Frame, regions: Sequence[Region]) -> list[float]:
        """Positive for each that would be named. Any thread may ask."""
        scores, _ = self.engine.score_regions(frame, regions, self.model.heads)
        return scores.margin(self.strictness).tolist()

    def _wait_s(self, track: Track) -> float | None:
        """How much longer scoring it can wait, or None if there is no need."""
        memory = self._memories.get(track.id)
        if not memory or memory.evidence.is_doubted:
            return 0
        gap_s, memory.age_s = track.age_s - memory.age_s, track.age_s
        left_s = memory.track.age_s + RECHECK_S - (track.age_s + gap_s)
        if memory.track.changes == track.changes:
            return left_s if left_s < LONGEST_WAIT_S else None
        if track.kind != "found":  # the user is watching its box
            return 0
        memory.waited_s += gap_s
        return min(left_s, LONGEST_WAIT_S - memory.waited_s)

    def _score(self, frame: Frame, tracks: list[Track]) -> None:
        regions = [track.region for track in tracks]
        scores, inputs = self.engine.score_regions(frame, regions, self.model.heads)
        for row, track in enumerate(tracks):
            if before := self._memories.get(track.id):
                evidence = before.evidence.followed_by(scores[[row]], self.strictness)
            else:
                evidence = Evidence.first(scores[[row]], track.kind == "found", self.strictness)
            self._memories[track.id] = _Memory(evidence, inputs[row], track, track.age_s)

    def _naming(self, memory: _Memory) -> Naming:
        strictness = self.strictness  # which another thread may change
        if strictness not in memory.namings:
            memory.namings = {strictness: self._decide(memory, strictness)}
        return memory.namings[strictness]

    def _decide(self, memory: _Memory, strictness: float) -> Naming:
        scores, classes = memory.evidence.scores, self.model.heads.classes
        best = np.argsort(-scores.fused[0], kind="stable")[:BEST_CLASSES].tolist()

        def ranked(probabilities: Floats) -> dict[str, float]:
            return {classes[index]: float(probabilities[0, index]) for index in best}

        is_named = memory.evidence.verdict(strictness) is not None
        return Naming(
            label=classes[best[0]] if is_named else None,
            confidence=float(scores.confidence()[0]) if is_named else None,
            fused=ranked(scores.fused),
            chances=ranked(scores.chances()),
            color=ranked(scores.color),
            depth=ranked(scores.depth),
            trust=(float(scores.trust[0, 0]), float(scores.trust[0, 1])),
            inputs=memory.inputs,
        )
