"""Keeps the views and the object panel showing the newest results, and passes edits back."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QSignalBlocker
from PySide6.QtWidgets import QWidget

from app.window.live.marks import marks_of
from app.window.live.object_panel import STRICTNESS_STEPS, ObjectPanel
from app.window.state.workbench import Workbench
from app.window.views.view_area import ViewArea
from core.project.scene_settings import RegionOfInterest

VISIBILITY_EVENTS = (QEvent.Type.Show, QEvent.Type.Hide, QEvent.Type.WindowStateChange)


class LiveDisplay(QObject):
    def __init__(self, bench: Workbench, views: ViewArea, panel: ObjectPanel, window: QWidget):
        super().__init__(window)
        self._bench, self._views, self._panel, self._window = bench, views, panel, window
        bench.live.picture.connect(self._draw)
        bench.live.settled.connect(self._draw)
        bench.live.settled.connect(self._describe)
        for signal in (bench.boxes.changed, bench.view_choices.changed, bench.outputs.changed):
            signal.connect(bench.live.settled)
        bench.projects.settings_changed.connect(self._show_settings)
        views.rearranged.connect(self._order_depth_views)
        views.large.painted.connect(bench.live.note_painted)
        views.large.clicked.connect(bench.boxes.select)
        views.large.pointed.connect(lambda at: bench.boxes.outline(at.x(), at.y()))
        views.large.refined.connect(lambda at, on: bench.boxes.refine(at.x(), at.y(), on))
        views.large.drawn.connect(bench.boxes.add)
        views.large.moved.connect(bench.boxes.move)
        panel.map.clicked.connect(bench.boxes.select)
        self._show_settings()
        panel.setEnabled(False)
        panel.strictness.valueChanged.connect(self._set_strictness)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in VISIBILITY_EVENTS:
            self._order_depth_views()
        return False

    def _is_seen(self) -> bool:
        return self._window.isVisible() and not self._window.isMinimized()

    def _order_depth_views(self) -> None:
        widths = self._views.depth_widths() if self._is_seen() else {}
        self._bench.live.pipeline.set_depth_views(widths)

    def _draw(self) -> None:
        if not self._is_seen():
            return
        live = self._bench.live
        self._views.show_frame(live.frame(), live.snapshot.depth_pictures)
        self._views.show_marks(marks_of(self._bench))
        region = self._bench.projects.settings.scene.region
        self._views.show_region(None if region == RegionOfInterest() else region)

    def _describe(self) -> None:
        if not (self._is_seen() and self._panel.isVisible()):
            return
        snapshot, track = self._bench.live.snapshot, self._bench.boxes.featured()
        naming = snapshot.namings.get(track.id) if track and not track.lost else None
        self._panel.setEnabled(snapshot.captured is not None)
        self._bench.live.pipeline.preview(track.id if track else None)
        preview = snapshot.previews.get(track.id) if track else None
        self._panel.show_object(track, naming, snapshot.view.coordinates, preview)
        marks = self._views.large.marks
        shown = {mark.id for mark in marks}
        tracks = tuple(each for each in snapshot.view.tracks if each.id in shown)
        view = replace(snapshot.view, tracks=tracks)
        self._panel.map.show_scene(view, marks, track.id if track else None)

    def _show_settings(self) -> None:
        strictness = self._bench.projects.settings.strictness
        with QSignalBlocker(self._panel.strictness):
            self._panel.strictness.setValue(round(strictness * STRICTNESS_STEPS))

    def _set_strictness(self, step: int) -> None:
        self._bench.projects.change_settings(strictness=step / STRICTNESS_STEPS)
