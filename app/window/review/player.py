"""Playing a session's frames, with their boxes over them."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, QTimer, Signal
from PySide6.QtWidgets import QWidget

from app.window.kit.layouts import column, row
from app.window.kit.task_queue import TaskQueue
from app.window.kit.theme import class_color, icon
from app.window.kit.widgets import plain_label
from app.window.review import parts
from app.window.review.timeline import Timeline
from app.window.state.workers.pictures import COLOR
from app.window.views.large_view import LargeView
from app.window.views.overlay import Mark
from app.window.views.thumbnails import frame_picture
from core.frame import Box, Picture
from core.project.contents import StoredBox, StoredFrame
from core.system.errors import UserError
from core.system.progress import Progress

FRAME_MS = 33

Loaded = tuple[int, Picture | None, str]  # a frame's id, its picture, and why there is none


class Player(QWidget):
    """`shown` is the frame on screen, which trails the timeline while a picture is loading."""

    changed = Signal()  # of `shown`, `selected` or `problem`

    def __init__(self) -> None:
        super().__init__()
        self.frames: Sequence[StoredFrame] = ()
        self.shown: StoredFrame | None = None
        self.problem = ""
        self._selected_id: int | None = None
        self._wanted: StoredFrame | None = None
        self._places: dict[int, int] = {}
        self._loading = TaskQueue(self)
        self._clock = QTimer(self, interval=FRAME_MS)
        self._clock.timeout.connect(self._advance)

        self.view = LargeView(COLOR)
        self.view.setAccessibleName("Frame")
        self.view.clicked.connect(self.select)
        self.timeline = timeline = Timeline()
        timeline.valueChanged.connect(self._load)
        self.play = parts.action(self, "Play or pause", self._toggle, "play", "Space")
        steps = [
            parts.action(self, "Previous frame", lambda: self._step(-1), "skip-previous", ","),
            self.play,
            parts.action(self, "Next frame", lambda: self._step(1), "skip-next", "."),
        ]
        self.position = plain_label(muted=True)
        buttons = (parts.button(step, text=False) for step in steps)
        transport = row(*buttons, timeline, self.position, wide=timeline)
        column(self, self.view, transport, tall=self.view)

    @property
    def selected(self) -> StoredBox | None:
        boxes = self.shown.boxes if self.shown else ()
        return next((box for box in boxes if box.id == self._selected_id), None)

    def onwards(self) -> Sequence[StoredFrame]:
        """The frame on screen, and those after it."""
        return self.frames[self._places[self.shown.id] :] if self.shown else ()

    def show_frames(self, frames: Sequence[StoredFrame], box_id: int | None = None) -> None:
        """Go to the frame of this box, or else stay at the same frame if it is among them."""
        self.frames = frames
        self._places = {frame.id: place for place, frame in enumerate(frames)}
        place = self._places.get(self._wanted.id, 0) if self._wanted else 0
        for box in (box for frame in frames for box in frame.boxes if box.id == box_id):
            place, self._selected_id = self._places[box.frame_id], box.id
        self.timeline.show_frames(frames)
        self.timeline.setValue(place)
        self.setEnabled(bool(frames))
        widest = f"{len(frames):,} of {len(frames):,}"
        self.position.setFixedWidth(self.fontMetrics().horizontalAdvance(f" {widest} "))
        if self.shown and self.shown.id in self._places:
            self.shown = frames[self._places[self.shown.id]]
        else:
            self.pause()
            self.shown = None
            self.view.show_picture(None, self.view.bounds)
        self._show_boxes()
        self._load()

    def select(self, box_id: int | None) -> None:
        self._selected_id = box_id
        self._show_boxes()

    def select_next(self) -> None:
        ids = [box.id for box in self.shown.boxes] if self.shown else []
        if ids:
            self.select(ids[(ids.index(self.selected.id) + 1) % len(ids) if self.selected else 0])
            self.view.setFocus()

    def hold(self, box_id: int, box: Box) -> None:
        """Show a box where it was put, and keep hands off until the change has been saved."""
        self.view.marks = [
            replace(mark, box=box if mark.id == box_id else mark.box, editable=False)
            for mark in self.view.marks
        ]
        self.view.viewport().update()

    def pause(self) -> None:
        self._clock.stop()
        self.play.setIcon(icon("play"))

    def _toggle(self) -> None:
        if self._clock.isActive():
            self.pause()
            return
        if self.timeline.value() == self.timeline.maximum():
            self.timeline.setValue(0)
        self._clock.start()
        self.play.setIcon(icon("pause"))

    def _advance(self) -> None:
        if self.timeline.value() == self.timeline.maximum() or not self.isVisible():
            self.pause()
        elif not self._loading.busy:
            self.timeline.setValue(self.timeline.value() + 1)

    def _step(self, frames: int) -> None:
        self.pause()
        self.timeline.setValue(self.timeline.value() + frames)

    def _load(self) -> None:
        place = self.timeline.value()
        self._wanted = self.frames[place] if self.frames else None
        self.position.setText(f" {place + 1:,} of {len(self.frames):,}" if self.frames else "")
        if self._wanted is not None and (self._wanted is not self.shown or self._loading.busy):
            self._loading.add(self._read_wanted, self._take)

    def _read_wanted(self, _: Progress) -> Loaded | None:
        if (frame := self._wanted) is None:
            return None
        try:
            return frame.id, frame_picture(frame.files), ""
        except UserError as error:
            return frame.id, None, str(error)

    def _take(self, loaded: Loaded | None) -> None:
        if loaded is None or loaded[0] not in self._places:
            return
        frame_id, picture, self.problem = loaded
        before = self.selected
        self.shown = frame = self.frames[self._places[frame_id]]
        if before is not None and self.selected is None:  # keep to the same object
            alike = [box for box in frame.boxes if box.class_id == before.class_id]
            nearest = max(alike, key=lambda box: box.box.iou(before.box), default=None)
            self._selected_id = nearest.id if nearest else None
        if frame.bounds != self.view.bounds:
            self.view.bounds = frame.bounds
            self.view.show_area(QRectF(0, 0, frame.bounds.width, frame.bounds.height))
        self.view.show_picture(picture, frame.bounds)
        self._show_boxes()

    def _show_boxes(self) -> None:
        boxes = self.shown.boxes if self.shown else ()
        self.view.marks = [self._mark(box) for box in boxes]
        self.view.viewport().update()
        self.changed.emit()

    def _mark(self, box: StoredBox) -> Mark:
        label, selected = box.sample.label, box.id == self._selected_id
        detail = "model-labelled" * box.sample.model_labelled
        return Mark(box.id, box.box, label, detail, class_color(box.class_id), True, selected)
