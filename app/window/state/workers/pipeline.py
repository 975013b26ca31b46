"""From the camera to the screen, in stages that never wait for one another for long.

    camera ─┬─ tracking ── naming
            │      └────── teaching or recording
            ├─ depth views
            └─ presenting

Tracking and naming are the halves of `Pipeline.step`. Each stage publishes an immutable result,
which any thread may read.
"""

import itertools
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from app.window.state.workers.meter import Meter
from app.window.state.workers.pictures import depth_pictures, first_crops
from app.window.state.workers.stage import Stage
from core.frame import Frame, Picture
from core.pipeline.collectors import Collector
from core.pipeline.result import Naming, Result, SceneView, Track
from core.project.scene_settings import SceneSettings

if TYPE_CHECKING:
    from core.finding.segmenter import Segmenter
    from core.models.inputs import Inputs
    from core.pipeline.pipeline import Pipeline
    from core.pipeline.recognizer import Recognizer
    from core.pipeline.scene import Scene

Outcome = TypeVar("Outcome")

IN_STEP_S = 0.025  # a picture waits this long for its own boxes and depth views


@dataclass(frozen=True)
class Captured:
    frame: Frame
    number: int
    arrived_s: float  # by time.perf_counter()
    shot: int  # counts up where the frames do not continue the earlier ones
    collector: Collector | None


@dataclass(frozen=True)
class Tracked:
    captured: Captured
    result: Result
    drawn: frozenset[int]  # the ids of boxes that began with the user, and not with finding
    owed_to: Collector | None = None  # which wants it once it is named


@dataclass(frozen=True)
class Snapshot:
    """The newest of everything. The boxes may be older than the frame, and the names older yet."""

    captured: Captured | None = None
    depth_pictures: Mapping[str, Picture] = field(default_factory=dict)
    view: SceneView = field(default_factory=SceneView)
    namings: Mapping[int, Naming] = field(default_factory=dict)
    is_tracking: bool = False  # not until finding has loaded, or on a first start, compiled
    previews: Mapping[int, "Inputs"] = field(default_factory=dict)  # while there is no model
    drawn: frozenset[int] = frozenset()
    tracked_in: Frame | None = None  # the frame that `view` belongs to

    def track(self, track_id: int | None) -> Track | None:
        return next((track for track in self.view.tracks if track.id == track_id), None)

    def label(self, track_id: int | None) -> str | None:
        """The name that the model gives it."""
        return next((each.label for key, each in self.namings.items() if key == track_id), None)


class LivePipeline:
    def __init__(
        self,
        on_picture: Callable[[], object],
        on_change: Callable[[], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        self.collector: Collector | None = None
        self.on_named: Callable[[Tracked, Result], object] = lambda tracked, result: None
        self.on_looked: Callable[[], object] = lambda: None
        self.naming_meter = Meter()
        self._on_picture, self._on_change = on_picture, on_change
        self._numbers = itertools.count(1)
        self._shot = 0
        self._source_began = 0  # results up to this frame number are from an earlier camera
        self._scene_settings = SceneSettings()
        self._recognizer: Recognizer | None = None
        self._segmenter: Segmenter | None = None
        self._depth_widths: Mapping[str, int] = {}

        self._progress = threading.Condition()
        self._presented: Captured | None = None
        self._tracked: Tracked | None = None
        self._encoded: tuple[int, Mapping[str, Picture]] = (0, {})
        self._namings: Mapping[int, Naming] = {}
        self._previewed_id: int | None = None
        self._previews: Mapping[int, Inputs] = {}

        self._presenting = Stage("presenting", self._present, on_error)
        self._tracking = Stage("tracking", self._track_new, on_error)
        self._encoding = Stage("depth views", self._encode, on_error)
        self._naming = Stage("naming", self._name, on_error)

    def submit(self, frame: Frame) -> None:
        collector = self.collector
        captured = Captured(frame, next(self._numbers), time.perf_counter(), self._shot, collector)
        for dropped in self._tracking.put(captured, collector.patience if collector else 0):
            if dropped.collector:
                dropped.collector.missed()
        self._encoding.put(captured)
        self._presenting.put(captured)

    def drain(self, collector: Collector, timeout_s: float) -> None:
        """Wait until it has been given the frames that arrived while it was `collector`."""
        self._tracking.await_none(lambda captured: captured.collector is collector, timeout_s)
        self._naming.await_none(lambda tracked: tracked.owed_to is collector, timeout_s)

    def cut(self) -> None:
        """The next frame does not follow from the last, as after a seek or a stall."""
        self._shot += 1

    def clear(self) -> None:
        """Forget the last camera's frames."""
        self.cut()
        self._source_began = next(self._numbers)
        self._on_picture()

    def snapshot(self) -> Snapshot:
        presented, tracked, (encoded, pictures) = self._presented, self._tracked, self._encoded
        if presented is None or presented.number < self._source_began:
            return Snapshot()
        current = tracked is not None and tracked.captured.shot == presented.shot
        return Snapshot(
            presented,
            pictures if encoded > self._source_began else {},
            tracked.result.view if tracked and current else SceneView(),
            self._namings,
            tracked is not None,
            self._previews,
            tracked.drawn if tracked else frozenset(),
            tracked.result.frame if tracked else None,
        )

    def edit(
        self,
        change: Callable[["Scene", Tracked], Outcome],
        then: Callable[[Outcome], object] | None = None,
    ) -> None:
        """Change the boxes on the tracking thread; `then` runs there once the change shows."""

        def apply() -> None:
            if self._tracked is not None:
                outcome = change(self._pipeline.scene, self._tracked)
                self._track(self._tracked.captured)
                if then is not None:
                    then(outcome)

        self._tracking.call(apply)

    def track_again(self) -> None:
        """A paused recording sends no frame that would show what has changed."""
        self.edit(lambda scene, tracked: None)

    def set_scene_settings(self, settings: SceneSettings) -> None:
        if settings != self._scene_settings:
            self._scene_settings = settings
            self.track_again()

    def set_segmenter(self, segmenter: "Segmenter") -> None:
        self._segmenter = segmenter
        self.track_again()

    def set_recognizer(self, recognizer: "Recognizer | None") -> None:
        self._recognizer = recognizer
        self.track_again()

    def preview(self, track_id: int | None) -> None:
        """Crop this object even while there is no model to name it."""
        if track_id != self._previewed_id:
            self._previewed_id = track_id
            if self._tracked is not None and self._recognizer is None:
                self._ask_for_names(self._tracked)

    def set_depth_views(self, widths: Mapping[str, int]) -> None:
        """Views that are left out cost nothing."""
        if widths != self._depth_widths:
            self._depth_widths = widths
            if self._presented is not None:
                self._encoding.put(self._presented)

    def stop(self) -> None:
        for stage in (self._presenting, self._tracking, self._encoding, self._naming):
            stage.stop()

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from core.pipeline.pipeline import Pipeline  # slow, and the first picture need not wait

        pipeline = Pipeline(self._scene_settings)
        pipeline.looker.segmenter = lambda: self._segmenter
        pipeline.looker.go_live(lambda: self.on_looked())
        return pipeline

    def _track_new(self, captured: Captured) -> None:
        if self._tracked is not None and self._tracked.captured.shot != captured.shot:
            self._pipeline.scene.interrupt()
        collector = captured.collector
        owed_to = collector if collector and collector.wants_names else None
        result = self._track(captured, owed_to)
        if collector and not owed_to:
            collector.add(result)

    def _track(self, captured: Captured, owed_to: Collector | None = None) -> Result:
        self._pipeline.scene.settings = self._scene_settings
        self._pipeline.recognizer = self._recognizer
        result = self._pipeline.track(captured.frame)
        self._tracked = tracked = Tracked(captured, result, _drawn(result, self._tracked))
        self._ask_for_names(replace(tracked, owed_to=owed_to))
        self._announce()
        return tracked.result

    def _ask_for_names(self, tracked: Tracked) -> None:
        for dropped in self._naming.put(
            tracked, tracked.owed_to.patience if tracked.owed_to else 0
        ):
            if dropped.owed_to:
                dropped.owed_to.missed()

    def _encode(self, captured: Captured) -> None:
        widths = self._depth_widths
        self._encoded = (captured.number, depth_pictures(captured.frame, widths) if widths else {})
        self._announce()

    def _name(self, tracked: Tracked) -> None:
        self._pipeline.recognizer = self._recognizer
        named = self._pipeline.name(tracked.result)
        self._namings = named.namings
        self.on_named(tracked, named)
        if tracked.owed_to:
            tracked.owed_to.add(named)
        if self._pipeline.recognizer is not None:
            self.naming_meter.tick(tracked.captured.arrived_s)
        self._previews = {
            track.id: first_crops(tracked.result.frame, track.region)
            for track in tracked.result.view.tracks
            if track.id == self._previewed_id and not track.lost and track.id not in self._namings
        }
        self._on_change()

    def _announce(self) -> None:
        with self._progress:
            self._progress.notify()
        self._on_change()

    def _present(self, captured: Captured) -> None:
        def in_step() -> bool:
            tracked = self._tracked.captured.number if self._tracked else 0
            return min(tracked, self._encoded[0]) >= captured.number

        with self._progress:
            self._progress.wait_for(in_step, captured.arrived_s + IN_STEP_S - time.perf_counter())
        self._presented = captured
        self._on_picture()


def _drawn(result: Result, before: Tracked | None) -> frozenset[int]:
    """A found object is followed while it is selected, which does not make it a drawn one."""
    found = {track.id for track in before.result.view.tracks} - before.drawn if before else set()
    return frozenset(
        track.id
        for track in result.view.tracks
        if track.kind == "pinned" or (track.kind == "followed" and track.id not in found)
    )
