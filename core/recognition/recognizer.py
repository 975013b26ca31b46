"""Gives tracked objects their names, running the networks only on what is new or has changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.engines.engine import Engine
from core.frame import Box, Floats, Frame
from core.models.inputs import Inputs
from core.models.model import Model
from core.recognition.evidence import CLEAR_MARGIN, UNKNOWN, Evidence, clear_verdict
from core.scene.track import Track

BEST_CLASSES = 5
SECOND_LOOKS = 2  # in one frame
LOOKS_WHEN_UNSURE = 3
LULL_FRAMES = 15
JUMP = 0.6  # boxes that overlap by less from frame to frame may be on different objects
WARY_FRAMES = 20  # long enough for a change of appearance to be noticed and looked at
FULL_BATCH, LONGEST_WAIT = 3, 5  # objects, and frames
HYSTERESIS = 0.04  # of strictness: a name is kept a little more easily than it is given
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
class _Memory:
    evidence: Evidence
    inputs: Inputs
    track: Track  # as it was at the last look
    looked: int  # the turn of that look
    named: bool
    seen: int  # the turn when it was last in view
    box: Box  # where it was then
    wary: int = 0  # frames for which a jump since the last look still casts doubt
    namings: dict[float, Naming] = field(default_factory=dict)  # at the latest strictness


class Recognizer:
    def __init__(self, model: Model, engine: Engine, strictness: float = 0.5) -> None:
        self.model, self.engine, self.strictness = model, engine, strictness
        self._memories: dict[int, _Memory] = {}
        self._turn = 0
        self._waited = 0  # frames for which some look has been put off

    def name(self, frame: Frame, tracks: Sequence[Track]) -> dict[int, Naming]:
        """Name every track that is not lost."""
        self._turn += 1
        visible = [track for track in tracks if not track.lost]
        for track in visible:
            if memory := self._memories.get(track.id):
                jumped = memory.box.iou(track.region.box) < JUMP
                memory.wary = WARY_FRAMES if jumped else max(memory.wary - 1, 0)
                memory.seen, memory.box = self._turn, track.region.box
        changed = [track for track in visible if self._has_changed(track)]
        unchanged = [track for track in visible if track not in changed]
        due = changed + self._most_overdue(unchanged)
        self._waited = self._waited + 1 if due else 0
        # Starting the networks costs as much as two objects, so routine looks wait for company.
        if len(due) >= FULL_BATCH or self._waited >= LONGEST_WAIT or any(map(self._is_urgent, due)):
            self._look_at(frame, due)
            self._waited = 0
        oldest = self._turn - MEMORY_FRAMES
        self._memories = {key: each for key, each in self._memories.items() if each.seen > oldest}
        return {track.id: self._naming(self._memories[track.id]) for track in visible}

    def forget(self) -> None:
        self._memories.clear()

    def _has_changed(self, track: Track) -> bool:
        memory = self._memories.get(track.id)
        return not memory or (memory.track.look, memory.track.swaps) != (track.look, track.swaps)

    def _is_urgent(self, track: Track) -> bool:
        """It has no name yet, or may have the wrong one, or the user is watching its box."""
        memory = self._memories.get(track.id)
        if not memory or track.kind != "found":
            return True
        if memory.track.swaps != track.swaps or memory.evidence.doubted:
            return True
        is_jumpy = memory.wary > 0 and self._turn - memory.looked < LONGEST_WAIT
        return is_jumpy and not self._is_hopeless(memory)

    def _is_hopeless(self, memory: _Memory) -> bool:
        """It is so unlike anything taught that a better view will hardly help."""
        return memory.evidence.scores.margin(self.strictness)[0] < -2 * CLEAR_MARGIN

    def _most_overdue(self, tracks: list[Track]) -> list[Track]:
        """Second looks take turns, so that they never hold the picture up."""
        last_look = max((memory.looked for memory in self._memories.values()), default=0)
        is_lull = self._turn - last_look >= LULL_FRAMES
        due = [track for track in tracks if self._is_due(track, is_lull)]
        return sorted(due, key=lambda track: self._memories[track.id].looked)[:SECOND_LOOKS]

    def _is_due(self, track: Track, is_lull: bool) -> bool:
        memory = self._memories[track.id]
        evidence = memory.evidence
        if evidence.doubted:
            return True
        verdict = clear_verdict(evidence.scores, self.strictness)
        if memory.wary:  # the new view may be a better one
            return verdict in (None, UNKNOWN) and not self._is_hopeless(memory)
        return is_lull and verdict is None and evidence.looks < LOOKS_WHEN_UNSURE

    def _look_at(self, frame: Frame, tracks: list[Track]) -> None:
        regions = [track.region for track in tracks]
        scores, inputs = self.engine.score_regions(frame, regions, self.model.heads)
        for row, track in enumerate(tracks):
            before, look = self._memories.get(track.id), scores[[row]]
            evidence, named = Evidence(look), False
            if before and before.track.swaps == track.swaps:
                changed = before.track.look != track.look
                # After a jump it may be another object, so one clear dissent is enough.
                old = replace(before.evidence, doubted=True) if before.wary else before.evidence
                evidence = old.followed_by(look, changed, self.strictness)
                named = before.named and not before.wary
            self._memories[track.id] = _Memory(
                evidence, inputs[row], track, self._turn, named, self._turn, track.region.box
            )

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

        memory.named = bool(scores.known(strictness - HYSTERESIS * memory.named)[0])
        return Naming(
            label=classes[best[0]] if memory.named else None,
            confidence=float(scores.confidence()[0]) if memory.named else None,
            fused=ranked(scores.fused),
            color=ranked(scores.color),
            depth=ranked(scores.depth),
            trust=(float(scores.trust[0, 0]), float(scores.trust[0, 1])),
            inputs=memory.inputs,
        )
