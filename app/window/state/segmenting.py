"""Loading the segmenter in the background. Until it is there, depth alone finds objects."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.window.kit.task_queue import TaskQueue
from app.window.state.workers.pipeline import LivePipeline
from core.system.progress import Progress

if TYPE_CHECKING:
    from core.finding.segmenter import Segmenter


class SegmenterState(QObject):
    changed = Signal()

    def __init__(self, pipeline: LivePipeline, device: str, parent: QObject) -> None:
        super().__init__(parent)
        self._pipeline, self._device = pipeline, device
        self.is_ready, self.failure = False, ""
        self.work = TaskQueue(self)
        self.work.changed.connect(self.changed)
        self.work.failed.connect(self._note_failure)

    def load(self) -> None:
        if not (self.is_ready or self.work.busy):
            self.failure = ""
            self.work.add(self._open, self._take)

    def _open(self, progress: Progress) -> "Segmenter":
        from core.engines.choice import open_segmenter  # too slow for the GUI thread

        return open_segmenter(self._device, progress)

    def _take(self, segmenter: "Segmenter") -> None:
        self.is_ready = True
        self._pipeline.set_segmenter(segmenter)
        self.changed.emit()

    def _note_failure(self, message: str) -> None:
        self.failure = message
        self.changed.emit()
