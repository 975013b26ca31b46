"""The classes' thumbnails, read in the background and kept."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap

from app.window.kit.task_queue import TaskQueue
from app.window.kit.theme import icon
from app.window.views.thumbnails import frame_picture, thumbnail_of
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress

BATCH = 16


class ClassIcons(QObject):
    loaded = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._icons: dict[str, QIcon] = {}
        self._blank = icon("cube-outline")
        self._work = TaskQueue(self)

    def icon_of(self, sample: Sample) -> QIcon:
        return self._icons.get(sample.key, self._blank)

    def want(self, samples: Sequence[Sample]) -> None:
        missing = [sample for sample in samples if sample.key not in self._icons]
        self._icons = {sample.key: self.icon_of(sample) for sample in samples}
        for start in range(0, len(missing), BATCH):
            self._work.add(partial(_read_all, missing[start : start + BATCH]), self._keep)

    def _keep(self, pictures: dict[str, QImage | None]) -> None:
        for key, picture in pictures.items():
            self._icons[key] = QIcon(QPixmap(picture)) if picture else icon("image-broken-variant")
        self.loaded.emit()


def _read_all(samples: Sequence[Sample], progress: Progress) -> dict[str, QImage | None]:
    return {sample.key: _read(sample) for sample in samples}


def _read(sample: Sample) -> QImage | None:
    try:
        return thumbnail_of(frame_picture(sample.files), sample.box)
    except UserError:
        return None
