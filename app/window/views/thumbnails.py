"""Small pictures of samples, made in the background for just those that are on screen."""

from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from app.window.kit.tasks import Task
from app.window.kit.widgets import to_qimage
from core import images
from core.depth.palettes import jet
from core.frame import Box, Picture
from core.project.project import Project
from core.samples import FrameFiles, Sample
from core.system.errors import UserError

SIDE = 192  # twice what is shown, for high-DPI screens
CACHED = 600  # a few screens, in under 90 MB
BATCH = 12

Lookup = Callable[[Sequence[int]], Mapping[int, Sample]]  # is called on a worker thread


@dataclass(frozen=True)
class Thumbnail:
    image: QImage | None
    problem: str = ""  # why there is no image


class Thumbnails(QObject):
    """By an id, such as a box's. A box never moves, so its picture never goes stale."""

    arrived = Signal()

    def __init__(self, lookup: Lookup, parent: QObject) -> None:
        super().__init__(parent)
        self._lookup = lookup
        self._cache: OrderedDict[int, Thumbnail] = OrderedDict()
        self._wanted: list[int] = []
        self._loading = False
        self._capacity = CACHED

    def get(self, box_id: int) -> Thumbnail | None:
        """None until it has arrived. Ask again then: a wish is remembered for one batch only."""
        if box_id in self._cache:
            self._cache.move_to_end(box_id)
            return self._cache[box_id]
        if not self._loading and len(self._wanted) < BATCH:
            self._wanted.append(box_id)
        return None

    def retry_failed(self) -> None:
        for box_id in [box_id for box_id, thumbnail in self._cache.items() if thumbnail.problem]:
            del self._cache[box_id]

    def load_wanted(self, in_view: int) -> None:
        """However many are in view, loading one must not push another of them out."""
        self._capacity = max(CACHED, 2 * in_view)
        wanted, self._wanted = self._wanted, []
        if wanted:
            self._loading = True
            lookup = self._lookup
            Task(lambda _: _load(lookup, wanted), self).succeeded.connect(self._take)

    def _take(self, loaded: dict[int, Thumbnail]) -> None:
        self._loading = False
        self._cache.update(loaded)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        self.arrived.emit()


def boxes_of(project: Project) -> Lookup:
    return lambda box_ids: {each.id: each.sample for each in project.boxes(box_ids)}


def frame_picture(files: FrameFiles) -> Picture:
    """The colour image, or where there is none, a picture of the depth."""
    if files.color is not None:
        return images.read_color(files.color)
    return jet(files.load().depth_mm, files.intrinsics)


def _load(lookup: Lookup, box_ids: Sequence[int]) -> dict[int, Thumbnail]:
    loaded = dict.fromkeys(box_ids, Thumbnail(None, "This sample was deleted."))
    try:
        samples = lookup(box_ids)
    except UserError as error:
        return dict.fromkeys(box_ids, Thumbnail(None, str(error)))
    shown: tuple[FrameFiles, Picture] | None = None
    for box_id, sample in samples.items():
        files = sample.files
        try:
            if shown is None or shown[0] != files:
                shown = files, frame_picture(files)
            loaded[box_id] = Thumbnail(_cut_out(shown[1], sample.box))
        except UserError as error:
            loaded[box_id] = Thumbnail(None, str(error))
    return loaded


def _cut_out(picture: Picture, box: Box | None) -> QImage:
    bounds = Box(0, 0, picture.shape[1], picture.shape[0])
    shown = (box or bounds).intersection(bounds)
    if not shown.area:
        raise UserError("The box lies outside its picture.")
    return to_qimage(picture[shown.slices]).scaled(
        SIDE, SIDE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
