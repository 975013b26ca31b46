"""Which box is selected, which the user has named, and the edits that they make to them."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.window.state.live import LiveState
from app.window.state.workers.pipeline import Tracked
from core.frame import Box
from core.pipeline.result import Track

if TYPE_CHECKING:
    from core.pipeline.scene import Scene

OUT_OF_SIGHT_S = 2.0  # a selection outlasts an occlusion this long


class BoxState(QObject):
    changed = Signal()
    selected = Signal(bool)  # whether the user wants to type a name for it next

    def __init__(self, live: LiveState) -> None:
        super().__init__(live)
        self.selected_id: int | None = None
        self.names: dict[int, str] = {}  # replaced, never changed: the tracking thread reads it
        self._live = live
        self._borrowed: set[int] = set()  # found objects, followed while selected or named
        self._clicked: set[int] = set()  # outlined by a click, and still selected
        self._featured_id: int | None = None
        self._last_seen = 0.0
        live.settled.connect(self._forget_the_departed)

    def selection(self) -> Track | None:
        return self._live.snapshot.track(self.selected_id)

    def subject(self) -> Track | None:
        """What Teach would teach: the selected object, or the only one."""
        tracks = self._live.snapshot.view.tracks
        return tracks[0] if self.selected_id is None and len(tracks) == 1 else self.selection()

    def featured(self) -> Track | None:
        """What the side panel shows: the selected object, or else a large one, steadily."""
        snapshot = self._live.snapshot
        track = self.selection() or snapshot.track(self._featured_id)
        track = track or max(snapshot.view.tracks, key=lambda t: t.region.box.area, default=None)
        self._featured_id = track.id if track else None
        return track

    def any_follows(self) -> bool:
        """Such a box, and its name, cannot outlast a jump in a recording."""
        return any(track.kind == "followed" for track in self._live.snapshot.view.tracks)

    def select(self, track_id: int | None, to_name: bool = True) -> None:
        self.selected_id, self._last_seen = track_id, time.monotonic()
        if to_name and track_id is not None:
            self._borrow(track_id)
        self._hand_back()
        self.selected.emit(to_name and track_id is not None)
        self.changed.emit()

    def select_next(self, step: int) -> None:
        """From left to right, and round again."""
        ids = [t.id for t in sorted(self._live.snapshot.view.tracks, key=lambda t: t.region.box)]
        if ids:
            place = ids.index(self.selected_id) + step if self.selected_id in ids else 0
            self.select(ids[place % len(ids)], to_name=False)

    def add(self, box: Box, to_name: bool = True) -> None:
        self._live.edit(
            lambda scene, _: scene.pin(box), lambda track_id: self.select(track_id, to_name)
        )

    def outline(self, x: float, y: float) -> None:
        """Put a box around what is there. It goes when it is let go, unless it has a name."""
        self._click(x, y, True, None)

    def refine(self, x: float, y: float, is_on: bool) -> None:
        if (track := self.selection()) and not track.lost:
            self._click(x, y, is_on, track.id)
        elif is_on:
            self.outline(x, y)

    def add_in_middle(self) -> None:
        if frame := self._live.frame():
            self.add(frame.bounds.grown(-0.4), to_name=False)

    def move(self, track_id: int, box: Box) -> None:
        self._borrowed.discard(track_id)
        self._clicked.discard(track_id)
        self._edit(track_id, lambda scene, tracked, track: scene.pin(box, track_id))
        if track_id in self.names:  # or whatever came into it would be saved under that name
            self._edit(track_id, _follow)

    def name(self, track_id: int, name: str) -> None:
        """A named box follows its object, and is saved with that name while recording."""
        self.names = {**self.names, track_id: name}
        self._borrow(track_id)
        self._edit(track_id, _follow)
        self.changed.emit()

    def unname(self, track_id: int) -> None:
        self.names = {other: name for other, name in self.names.items() if other != track_id}
        self._hand_back()
        self.changed.emit()

    def follow_selected(self) -> None:
        if self.selected_id is not None:
            self._edit(self.selected_id, _follow)

    def remove_selected(self) -> None:
        if (track := self.selection()) and track.kind != "found":
            self._edit(track.id, lambda scene, tracked, track: scene.remove(track.id))
            self.select(None)

    def remove_all(self) -> None:
        self.names = {}
        self._live.edit(_remove_drawn)
        self.select(None)

    def _click(self, x: float, y: float, is_on: bool, track_id: int | None) -> None:
        def outline(scene: "Scene", tracked: Tracked) -> int | None:
            from core.finding.segmenter import Click

            frame, tracks = tracked.result.frame, tracked.result.view.tracks
            track = next((each for each in tracks if each.id == track_id), None)
            if not (0 <= x < frame.bounds.width and 0 <= y < frame.bounds.height):
                return None
            return scene.outline(frame, Click(x, y, is_on), track)

        def take(outlined: int | None) -> None:
            if outlined is None:
                return
            self._borrowed.discard(outlined)
            if outlined in self.names:
                self._edit(outlined, _follow)
            if track_id is None:
                self._clicked.add(outlined)
            self.select(outlined)

        self._live.edit(outline, take)

    def _borrow(self, track_id: int) -> None:
        """Finding may lose an object that is picked up while its name is being typed."""
        if (track := self._live.snapshot.track(track_id)) and track.kind == "found":
            self._borrowed.add(track_id)
            self._edit(track_id, _follow)

    def _hand_back(self) -> None:
        for track_id in self._borrowed - {self.selected_id, *self.names}:
            self._borrowed.remove(track_id)
            self._edit(track_id, lambda scene, tracked, track: scene.release(track.id))
        for track_id in self._clicked - {self.selected_id}:
            self._clicked.remove(track_id)
            if track_id not in self.names:
                self._edit(track_id, lambda scene, tracked, track: scene.remove(track.id))

    def _edit(self, track_id: int, change: Callable[["Scene", Tracked, Track], object]) -> None:
        """By the time the tracking thread gets to it, the object may have moved or gone."""

        def apply(scene: "Scene", tracked: Tracked) -> None:
            for track in tracked.result.view.tracks:
                if track.id == track_id:
                    change(scene, tracked, track)

        self._live.edit(apply)

    def _forget_the_departed(self) -> None:
        snapshot = self._live.snapshot
        self.names = {key: name for key, name in self.names.items() if snapshot.track(key)}
        if self.selection() is not None:
            self._last_seen = time.monotonic()
        elif self.selected_id is not None and time.monotonic() > self._last_seen + OUT_OF_SIGHT_S:
            self.select(None)


def _follow(scene: "Scene", tracked: Tracked, track: Track) -> None:
    if track.kind != "followed":  # starting a lost box afresh would follow the background
        scene.follow(tracked.result.frame, track.region.box, track.id)


def _remove_drawn(scene: "Scene", tracked: Tracked) -> None:
    for track in tracked.result.view.tracks:
        if track.kind != "found":
            scene.remove(track.id)
