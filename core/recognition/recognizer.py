"""Gives tracked objects their names, running the networks only on what is new or has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.engines.engine import Engine
from core.frame import Floats, Frame
from core.models.inputs import Inputs, prepare
from core.models.model import Model
from core.recognition.evidence import Evidence
from core.scene.track import Track

BEST_CLASSES = 5
MEMORY_FRAMES = 150  # how long an object that is out of sight keeps its evidence


@dataclass(frozen=True, eq=False)
class Naming:
    label: str | None  # None for an unknown object
    confidence: float | None
    fused: dict[str, float]  # the best classes, best first
    color: dict[str, float]  # the same classes, as each stream alone scores them
    depth: dict[str, float]
    trust: tuple[float, float]  # in colour and in depth
    inputs: Inputs


@dataclass
class _Known:
    evidence: Evidence
    inputs: Inputs
    look: int
    swaps: int
    seen: int  # the turn when it was last in view


class Recognizer:
    def __init__(self, model: Model, engine: Engine, strictness: float = 0.5) -> None:
        self.model, self.engine, self.strictness = model, engine, strictness
        self._known: dict[int, _Known] = {}
        self._turn = 0

    def name(self, frame: Frame, tracks: Sequence[Track]) -> dict[int, Naming]:
        """Name every track that is not lost."""
        self._turn += 1
        visible = [track for track in tracks if not track.lost]
        self._look_at(frame, [track for track in visible if self._has_changed(track)])
        for track in visible:
            self._known[track.id].seen = self._turn
        oldest = self._turn - MEMORY_FRAMES
        self._known = {key: known for key, known in self._known.items() if known.seen > oldest}
        return {track.id: self._naming(self._known[track.id]) for track in visible}

    def forget(self) -> None:
        self._known.clear()

    def _has_changed(self, track: Track) -> bool:
        known = self._known.get(track.id)
        return known is None or (known.look, known.swaps) != (track.look, track.swaps)

    def _look_at(self, frame: Frame, tracks: list[Track]) -> None:
        if not tracks:
            return
        architecture = self.model.streams.architecture
        inputs = [prepare(frame, track.region, architecture) for track in tracks]
        scores = self.engine.scores(inputs, self.model.heads)
        for row, track in enumerate(tracks):
            known, evidence = self._known.get(track.id), Evidence(scores[[row]])
            if known and known.swaps == track.swaps:
                evidence = known.evidence.followed_by(evidence.scores)
            self._known[track.id] = _Known(
                evidence, inputs[row], track.look, track.swaps, self._turn
            )

    def _naming(self, known: _Known) -> Naming:
        scores, classes = known.evidence.scores, self.model.heads.classes
        best = np.argsort(-scores.fused[0], kind="stable")[:BEST_CLASSES].tolist()

        def ranked(probabilities: Floats) -> dict[str, float]:
            return {classes[index]: float(probabilities[0, index]) for index in best}

        fused, named = ranked(scores.fused), scores.known(self.strictness)[0]
        label = classes[best[0]]
        return Naming(
            label=label if named else None,
            confidence=fused[label] if named else None,
            fused=fused,
            color=ranked(scores.color),
            depth=ranked(scores.depth),
            trust=(float(scores.trust[0, 0]), float(scores.trust[0, 1])),
            inputs=known.inputs,
        )
