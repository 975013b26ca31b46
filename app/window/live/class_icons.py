"""The classes' thumbnails, read in the background and kept."""

from collections.abc import Sequence
from functools import partial

import cv2
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QIcon, QPixmap

from app.window.kit.task_queue import TaskQueue
from app.window.kit.theme import icon
from app.window.kit.widgets import to_qimage
from core.frame import Picture
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress

SIDE = 96  # enough for a screen at 200%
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

    def _keep(self, pictures: dict[str, Picture | None]) -> None:
        for key, picture in pictures.items():
            self._icons[key] = (
                icon("image-broken-variant")
                if picture is None
                else QIcon(QPixmap(to_qimage(picture)))
            )
        self.loaded.emit()


def _read_all(samples: Sequence[Sample], progress: Progress) -> dict[str, Picture | None]:
    return {sample.key: _read(sample) for sample in samples}


def _read(sample: Sample) -> Picture | None:
    try:
        frame = sample.files.load()
        crop = frame.rgb[sample.region(frame).box.slices]
    except UserError:
        return None
    scale = SIDE / max(crop.shape[:2])
    size = [max(round(side * scale), 1) for side in crop.shape[1::-1]]
    return cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
