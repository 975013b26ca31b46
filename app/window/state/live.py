"""The GUI thread's end of the live pipeline."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.kit.relay import Relay
from app.window.state.workers.meter import Meter
from app.window.state.workers.pipeline import LivePipeline, Outcome, Snapshot, Tracked
from core.frame import Frame

if TYPE_CHECKING:
    from core.pipeline.scene import Scene

SETTLE_MS = 80  # figures that change any faster cannot be read
PAUSED_MS = 250  # without a frame: the last one will stay, and so is worth a close look


class LiveState(QObject):
    """Nothing here runs while no frames come, so a paused window is idle."""

    picture = Signal()  # `snapshot` has a new frame
    settled = Signal()  # `snapshot` is new in some way; at most once in SETTLE_MS
    reached_screen = Signal(float)  # seconds since the frame came from the camera

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.snapshot = Snapshot()
        self.screen_meter = Meter()
        self._on_screen = 0
        self._relay = relay = Relay(self)
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self.settle)
        self.pipeline = LivePipeline(
            on_picture=partial(relay.post, self._take_picture),
            on_change=partial(relay.post, self._settle_soon),
            on_error=lambda error: relay.post(partial(_raise, error)),
        )
        self._flowing = QTimer(self, singleShot=True, interval=PAUSED_MS)
        self._flowing.timeout.connect(self.pipeline.track_again)
        self.pipeline.on_looked = partial(relay.post, self._show_look)

    def frame(self) -> Frame | None:
        return self.snapshot.captured.frame if self.snapshot.captured else None

    def edit(
        self,
        change: Callable[["Scene", Tracked], Outcome],
        then: Callable[[Outcome], object] = lambda outcome: None,
    ) -> None:
        """`change` runs on the tracking thread; `then` runs here, once `snapshot` shows it."""

        def deliver(outcome: Outcome) -> None:
            self.snapshot = self.pipeline.snapshot()
            then(outcome)
            self.settled.emit()

        self.pipeline.edit(change, lambda outcome: self._relay.post(partial(deliver, outcome)))

    def note_painted(self) -> None:
        captured = self.snapshot.captured
        if captured is not None and captured.number != self._on_screen:
            self._on_screen = captured.number
            self.reached_screen.emit(self.screen_meter.tick(captured.arrived_s))

    def settle(self) -> None:
        self.snapshot = self.pipeline.snapshot()
        self.settled.emit()

    def close(self) -> None:
        self._relay.close()
        self._settling.stop()
        self._flowing.stop()
        self.pipeline.stop()

    def _show_look(self) -> None:
        if not self._flowing.isActive():  # or else the next frame will
            self.pipeline.track_again()

    def _take_picture(self) -> None:
        self._flowing.start()
        self.snapshot = self.pipeline.snapshot()
        self.picture.emit()
        self._settle_soon()

    def _settle_soon(self) -> None:
        if not self._settling.isActive():
            self._settling.start()


def _raise(error: Exception) -> None:
    raise error
