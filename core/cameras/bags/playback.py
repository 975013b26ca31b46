"""A ROS recording as a camera."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from core.cameras.bags.bag import Bag, DamagedBag
from core.cameras.bags.decoding import Decoder
from core.cameras.bags.topics import choose_streams
from core.cameras.camera import Calibration, CameraError, EndOfFrames
from core.cameras.folders.calibrating import Calibrated
from core.cameras.ros_images import StampPairer
from core.frame import Frame
from core.images import DamagedImage

_LEAD_NS = 250_000_000  # a depth image may be recorded this long before its partner


class _Numbered(NamedTuple):
    """A colour message, which can be paired as one."""

    header: Any
    message: Any
    number: int


class BagPlayback:
    """Frames are numbered by their colour images. One not yet seen is sought by its likely time."""

    def __init__(self, path: Path, prefix: str = "", given: Calibration | None = None) -> None:
        """`prefix` is the start of the topics, where there are several cameras."""
        self._path, self._prefix, self._given = path, prefix, given or Calibration()
        self._undo = ExitStack()
        self._frames: Generator[Frame] | None = None
        self._times_ns: dict[int, int] = {}
        self._lost: dict[int, str] = {}
        self._has_frames = False
        self._next = 0
        self.length = 0
        self.remark = ""
        self.calibrated: Calibrated | None = None  # once it has opened

    @property
    def skipped(self) -> list[str]:
        return list(self._lost.values())

    def open(self) -> None:
        self.close()
        self._bag = bag = self._undo.enter_context(closing(Bag(self._path)))
        self._color, self._depth, self.remark = choose_streams(bag, self._prefix)
        self._decoder = Decoder(bag, self._color, self._depth, self._given)
        self.calibrated, self.length = self._decoder.calibrated, self._color.topic.length

    def read(self, timeout_s: float) -> Frame:
        self._frames = self._frames or self._frames_from(self._next)
        if frame := next(self._frames, None):
            self._has_frames = True
            return frame
        if not self._has_frames:
            why = next(reversed(self._lost.values()), "")
            raise CameraError(f"{self._path} holds no frame with both colour and depth. {why}")
        raise EndOfFrames

    def seek(self, index: int) -> None:
        if self._frames:
            self._frames.close()
        self._frames, self._next = None, max(index, 0)

    def close(self) -> None:
        self.seek(0)
        self._undo.close()

    def _frames_from(self, first: int) -> Generator[Frame]:
        try:
            for color, depth in self._pairs_from(first):
                self._pass_over(color.number)
                try:
                    yield self._decoder.frame(color.message, depth, color.number)
                except DamagedImage as error:
                    self._lost[color.number] = f"Frame {color.number} of {self._path}: {error}"
        except DamagedBag as error:
            self._lost[self._next] = f"From frame {self._next} on: {error}"

    def _pairs_from(self, number: int) -> Generator[tuple[_Numbered, Any]]:
        pairer, start_ns = StampPairer(), self._time_of(number)
        topics = self._color.name, self._depth.name
        with closing(self._bag.log(topics, start_ns - _LEAD_NS if number else None)) as log:
            for logged in log:
                pair = None
                if logged.topic == self._depth.name:
                    pair = pairer.add_depth(self._bag.decode(logged))
                elif logged.time_ns >= start_ns:
                    message, self._times_ns[number] = self._bag.decode(logged), logged.time_ns
                    pair = pairer.add_color(_Numbered(message.header, message, number))
                    number += 1
                    self.length = max(self.length, number)
                if pair:
                    yield pair
        self._pass_over(number)

    def _pass_over(self, until: int) -> None:
        for number in range(self._next, until):
            self._lost[number] = (
                f"Colour frame {number} of {self._path} has no depth frame with a stamp near it."
            )
        self._lost.pop(until, None)
        self._next = until + 1

    def _time_of(self, number: int) -> int:
        if number in self._times_ns:
            return self._times_ns[number]
        start_ns, last = self._color.start_ns, self._color.topic.length - 1
        if number and last not in self._times_ns:
            self._times_ns[last] = self._bag.last_time_ns(self._color.name)
        period_ns = (self._times_ns.get(last, start_ns) - start_ns) / max(last, 1)
        return start_ns + int((number - 0.5) * period_ns)
