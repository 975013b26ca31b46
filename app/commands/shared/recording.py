"""The loop behind `record`."""

import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, cycle, islice
from typing import NamedTuple

from app.commands.shared.box_options import visible_part
from core.cameras.camera import Camera, Recording
from core.cameras.capture import stream
from core.engines.choice import open_segmenter
from core.frame import Box, Frame
from core.pipeline.collectors import SessionCollector
from core.pipeline.labelling import central_object, follow_labelled
from core.project.names import MAX_NAME_LENGTH
from core.project.project import Project
from core.system.errors import UserError
from core.system.progress import Progress
from core.system.wording import counted

STATUS_EVERY_S = 5


class Outcome(NamedTuple):
    summary: str
    error: str | None


def record_session(
    project: Project,
    camera: Camera,
    labels: Sequence[str],
    boxes: Sequence[Box],
    limit: int | None,
    progress: Progress,
    say: Callable[[str], object],
) -> Outcome:
    is_live = not isinstance(camera, Recording)
    with closing(stream.frames(camera, say)) as source:
        if (first := next(source, None)) is None:
            raise UserError("The camera gave no frame, so nothing was recorded.")
        boxes = [visible_part(box, first.bounds) for box in boxes]
        settings = project.settings().scene
        if settings.look_closely:
            open_segmenter(progress=progress)
        boxes = boxes or [central_object(first, settings)]
        labels = list(islice(cycle(labels), len(boxes)))
        pipeline, by_id = follow_labelled(first, list(zip(labels, boxes, strict=True)), settings)
        if is_live:
            pipeline.looker.go_live()
        title = ", ".join(dict.fromkeys(labels))[:MAX_NAME_LENGTH]
        collector = SessionCollector(project, lambda: by_id, title)
        tally = _Tally(collector, labels, say)
        try:
            with _stop_requests() as stop:
                frames = islice(chain([first], _until(stop, source)), limit)
                for done, frame in enumerate(frames, start=1):
                    result = pipeline.step(frame)
                    collector.add(result, wait=not is_live)
                    tally.note(frame, [label for label, _ in result.labelled(by_id)], is_live)
                    progress("Recording; Ctrl-C stops", done, limit or 0)
                    if collector.status().error:
                        break
        finally:
            collector.finish()
    status, session_id = collector.status(), collector.recorder.session_id
    sessions = [] if status.error else [s for s in project.sessions() if s.id == session_id]
    places = [f"{counted(s.samples, 'sample')} in {s.folder}" for s in sessions]
    return Outcome("\n".join([tally.line(), *places, *tally.losses()]), status.error)


class _Tally:
    """Tells the user how the recording goes."""

    def __init__(
        self, collector: SessionCollector, labels: Sequence[str], say: Callable[[str], object]
    ) -> None:
        self._collector, self._say = collector, say
        self._labels, self._in_view = Counter(labels), len(labels)
        self._lost: Counter[str] = Counter()  # frames, by label
        self._noted = self._index = 0
        self._next_report_s = STATUS_EVERY_S

    def note(self, frame: Frame, in_view: Sequence[str], is_live: bool) -> None:
        # A live camera does not wait. The gap after the first frame is start-up, not loss.
        if is_live and self._noted > 1:
            self._collector.missed(max(frame.index - self._index - 1, 0))
        self._noted, self._index = self._noted + 1, frame.index
        self._lost.update(list(self._labels - Counter(in_view)))
        if len(in_view) != self._in_view:
            self._in_view = len(in_view)
            self._say(f"Frame {self._noted}: following {len(in_view)} of {self._labels.total()}.")
        if self._collector.status().elapsed_s >= self._next_report_s:
            self._next_report_s += STATUS_EVERY_S
            self._say(self.line())

    def losses(self) -> list[str]:
        return [
            f"“{label}” was lost in {counted(frames, 'frame')}, so it has no box there. "
            "Review, in the window, can add one and carry it forward."
            for label, frames in self._lost.items()
        ]

    def line(self) -> str:
        status = self._collector.status()
        free = "" if status.free_bytes is None else f", {status.free_bytes / 1e9:.1f} GB free"
        return (
            f"{status.elapsed_s:.0f} s: {counted(status.saved, 'frame')} saved, "
            f"{status.dropped:,} dropped{free}"
        )


def _until(stop: threading.Event, source: Iterator[Frame | None]) -> Iterator[Frame]:
    for frame in source:
        if stop.is_set():
            return
        if frame is not None:
            yield frame


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C is how a recording normally ends, so it is no error."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    previous = [signal.signal(number, lambda *_: stop.set()) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler)
