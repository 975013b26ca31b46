"""The large view and the small ones under it, linked in zoom and in what the pointer is on."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from app.window.kit.layouts import column, row
from app.window.state.workers.pictures import COLOR, DEFAULT_VIEWS, VIEW_TITLES, stride
from app.window.views.large_view import LargeView
from app.window.views.overlay import Mark
from app.window.views.view import SmallView, View
from core.frame import Box, Frame, Picture
from core.project.scene_settings import RegionOfInterest

GAP = 4
STRIP_SHARE = 0.25  # of the height, at most
LARGEST_ZOOM = 8.0


class ViewArea(QWidget):
    rearranged = Signal()  # other views, or other sizes of them, are now needed

    def __init__(self) -> None:
        super().__init__()
        self.large = LargeView(COLOR)
        self.small = [SmallView(key) for key in VIEW_TITLES if key != COLOR]
        self.keys: tuple[str, ...] = ()  # of the views shown, the large one first
        self._frame: Frame | None = None
        self._depth_pictures: Mapping[str, Picture] = {}
        self._visible = QRectF(*self._bounds())
        self._pointer: QPointF | None = None

        for view in self.small:
            view.chosen.connect(self.make_large)
        strip = row(*self.small, spacing=GAP)
        self._layout = column(self, self.large, strip, tall=self.large, spacing=GAP)
        for any_view in (self.large, *self.small):
            any_view.hovered.connect(self._hover)
        self.large.zoomed.connect(self._zoom)
        self.large.panned.connect(lambda shift: self._show_area(self._visible.translated(shift)))
        self.arrange(DEFAULT_VIEWS)
        self.reset_zoom()

    def arrange(self, keys: Sequence[str]) -> None:
        self.keys = tuple(dict.fromkeys(key for key in keys if key in VIEW_TITLES)) or (COLOR,)
        for view, key in zip(self._shown(), self.keys, strict=True):
            view.key = key
            view.viewport().update()
        for place, view in enumerate(self.small, start=1):
            view.setVisible(place < len(self.keys))
        self._fit_strip()
        self.show_marks(self.large.marks)

    def make_large(self, key: str) -> None:
        """Swap it with the large view, or add it if it was hidden."""
        rest = [self.keys[0] if other == key else other for other in self.keys[1:]]
        self.arrange([key, *rest] if key in self.keys else [key, *self.keys])

    def toggle(self, key: str) -> None:
        others = [other for other in self.keys if other != key]
        self.arrange(others if key in self.keys else [*others, key])

    def depth_widths(self) -> dict[str, int]:
        """How many pixels across a whole frame needs in each depth view that can be seen."""
        return {view.key: self._pixels_needed(view) for view in self._shown() if view.key != COLOR}

    def show_frame(self, frame: Frame | None, depth_pictures: Mapping[str, Picture]) -> None:
        if frame is self._frame and depth_pictures is self._depth_pictures:
            return
        before = self._bounds()
        self._frame, self._depth_pictures = frame, depth_pictures
        self.large.bounds = self._bounds()
        if self._bounds() != before:
            self.reset_zoom()
        self._show_pictures()
        self._hover(self._pointer)

    def show_marks(self, marks: Sequence[Mark]) -> None:
        for view in self._shown():
            if marks != view.marks:
                view.marks = marks
                view.viewport().update()

    def show_region(self, region: RegionOfInterest | None) -> None:
        box = None if region is None else region.box(self._bounds())
        if box != self.large.region_of_interest:
            self.large.region_of_interest = box
            self.large.viewport().update()

    def reset_zoom(self) -> None:
        self._show_area(QRectF(*self._bounds()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_strip()

    def _shown(self) -> list[View]:
        return [self.large, *self.small][: len(self.keys)]

    def _pixels_needed(self, view: View) -> int:
        return round(view.pixels_across() * self._bounds().width / self._visible.width())

    def _bounds(self) -> Box:
        return Box(0, 0, 640, 480) if self._frame is None else self._frame.bounds

    def _fit_strip(self) -> None:
        count = max(len(self.keys) - 1, 1)
        height = min(self.width() / count * 3 / 4, self.height() * STRIP_SHARE)
        for view in self.small:
            view.setFixedHeight(round(height))
        self._layout.activate()
        self._show_pictures()
        self.rearranged.emit()

    def _show_pictures(self) -> None:
        for view in self._shown():
            picture = self._depth_pictures.get(view.key)
            if view.key == COLOR and self._frame is not None:
                step = stride(self._frame, self._pixels_needed(view))
                picture = self._frame.rgb[::step, ::step]
            view.show_picture(picture, self._bounds())

    def _hover(self, point: QPointF | None) -> None:
        if point is None and self._pointer is None:
            return
        distance = None if point is None else distance_at(self._frame, point)
        self._pointer = None if distance is None else point
        self.large.distance = distance or ""
        for view in self._shown():
            view.pointer = self._pointer
            view.viewport().update()

    def _zoom(self, factor: float, about: QPointF) -> None:
        whole, now = self._bounds().width, self._visible
        shrink = min(max(now.width() / factor, whole / LARGEST_ZOOM), whole) / now.width()
        self._show_area(QRectF(about + (now.topLeft() - about) * shrink, now.size() * shrink))

    def _show_area(self, area: QRectF) -> None:
        bounds = self._bounds()
        area.moveLeft(max(min(area.left(), bounds.width - area.width()), 0))
        area.moveTop(max(min(area.top(), bounds.height - area.height()), 0))
        self._visible = area
        for view in (self.large, *self.small):
            view.show_area(area)
        self._show_pictures()
        self.rearranged.emit()


def distance_at(frame: Frame | None, point: QPointF) -> str | None:
    """None outside the frame."""
    if frame is None:
        return None
    if not (0 <= point.x() < frame.bounds.width and 0 <= point.y() < frame.bounds.height):
        return None
    millimetres = frame.depth_mm[int(point.y()), int(point.x())]
    return f"{millimetres / 1000:.3f} m" if millimetres else "no depth"
