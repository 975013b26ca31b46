"""Saving labelled frames at a camera's rate, without ever holding the camera up."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from core.frame import Frame, Region
from core.project.boxes import NewBox
from core.project.contents import SessionKind
from core.project.encoded import EncodedFrame
from core.project.history import Addition
from core.project.names import clean_name
from core.project.project import Project
from core.project.writer import Entry, SessionWriter
from core.system.disk import keep_reserve
from core.system.errors import UserError

MAX_WAITING_BYTES = 128 << 20  # three seconds of 640x480
BATCH_FRAMES = 8
BATCH_S = 0.25  # a transaction for each frame would spend its time flushing

Labelled = Sequence[tuple[str, Region]]
_Waiting = tuple[Frame, Labelled, Labelled]


@dataclass(frozen=True)
class RecorderStatus:
    elapsed_s: float
    saved: int  # these frames are on disk, whatever happens next
    dropped: int
    free_bytes: int | None  # None until the disk has been asked
    error: str | None  # why the recording has stopped by itself


class Recorder:
    """Writes one new session on a thread of its own. Every method may be called from any thread.

    The session is one step of undo, unless it is not `undoable`.
    """

    def __init__(
        self, project: Project, name: str, kind: SessionKind = "recorded", *, undoable: bool = True
    ) -> None:
        self._project, self._name, self._kind = project, clean_name(name), kind
        verb = "Teach" if kind == "taught" else "Record"
        self._step = Addition(f"{verb} “{self._name}”") if undoable else None
        self.session_id: int | None = None  # once there is a frame
        self._changed = threading.Condition()
        self._waiting: list[_Waiting] = []  # including those being written
        self._camera: object = None
        self._saved = self._dropped = 0
        self._free_bytes: int | None = None
        self._error: str | None = None
        self._started = time.monotonic()
        self._stopped: float | None = None
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def add(
        self, frame: Frame, labelled: Labelled, by_model: Labelled = (), *, wait: bool = False
    ) -> bool:
        """Returns whether the frame was taken. If the disk is behind it is dropped and counted,
        unless `wait` is set, which suits a source that can be held up, such as a recording.

        The boxes of `by_model` are marked as model-labelled.
        """
        labelled = [(clean_name(label), region) for label, region in labelled]
        room = max(MAX_WAITING_BYTES // (frame.rgb.nbytes + frame.depth_mm.nbytes), BATCH_FRAMES)
        camera = (frame.bounds, frame.intrinsics)
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: len(self._waiting) < room or self._stopped)
            if self._camera not in (None, camera):
                self._end("The camera or its resolution changed.")
            if self._stopped:
                return False
            if len(self._waiting) >= room:
                self._dropped += 1
                return False
            self._camera = camera
            self._waiting.append((frame, labelled, by_model))
            self._changed.notify_all()
            return True

    def status(self) -> RecorderStatus:
        with self._changed:
            elapsed_s = (self._stopped or time.monotonic()) - self._started
            error = self._error and f"{self._error} The frames saved so far are kept."
            return RecorderStatus(elapsed_s, self._saved, self._dropped, self._free_bytes, error)

    def stop(self) -> RecorderStatus:
        """Wait for the last frames to be written. Safe to call twice."""
        self._end()
        self._thread.join()
        return self.status()

    def _end(self, error: str | None = None) -> None:
        with self._changed:
            self._error = self._error or error
            self._stopped = self._stopped or time.monotonic()
            self._changed.notify_all()

    def _run(self) -> None:
        try:
            self._write_batches()
        except UserError as error:
            self._end(str(error))
        except Exception as error:
            self._end(f"Recording failed unexpectedly: {error!r}.")
            raise
        finally:
            with self._changed:
                self._dropped += len(self._waiting)
                self._waiting.clear()

    def _write_batches(self) -> None:
        writer = None
        while batch := self._next_batch():
            writer = writer or SessionWriter.start(self._project, self._name, self._kind)
            self.session_id = writer.session_id
            self._free_bytes = keep_reserve(self._project.folder)
            writer.append(batch, _encode, self._step)
            if self._step and not self._saved:
                self._begun(*batch[0][:2], self._step)
            with self._changed:
                del self._waiting[: len(batch)]
                self._saved += len(batch)
                self._changed.notify_all()

    def _begun(self, frame: Frame, labelled: Labelled, step: Addition) -> None:
        """Called on the recorder's thread, once the first frame is saved."""

    def _next_batch(self) -> list[_Waiting]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._stopped)
            self._changed.wait_for(
                lambda: len(self._waiting) >= BATCH_FRAMES or self._stopped, BATCH_S
            )
            return self._waiting[: 2 * BATCH_FRAMES]


def _encode(waiting: _Waiting) -> Entry:
    frame, labelled, by_model = waiting
    boxes = [NewBox.of(*each) for each in labelled]
    boxes += [NewBox.of(*each, model_labelled=True) for each in by_model]
    return EncodedFrame.from_camera(frame), boxes
