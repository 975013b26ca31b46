"""A folder of frames as a camera."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from core.cameras.camera import Calibration, CameraError, EndOfFrames
from core.cameras.folders.calibrating import Calibrated
from core.cameras.folders.layouts import list_frames
from core.frame import Frame
from core.images import DamagedImage
from core.samples import FrameFiles

READ_AHEAD = 3  # frames, decoded while the reader is busy with an earlier one
DECODERS = 2  # threads: a frame takes as long to decode as to recognise


class Replay:
    def __init__(self, folder: Path, calibration: Calibration | None = None) -> None:
        self._folder, self._calibration = folder, calibration
        self._files: list[FrameFiles] = []
        self._unpaired: list[str] = []
        self._damaged: dict[int, str] = {}
        self._shape: tuple[int, ...] | None = None
        self._next = 0
        self._decoder: ThreadPoolExecutor | None = None
        self._decoding: dict[int, Future[Frame]] = {}
        self.remark = ""
        self.calibrated: Calibrated | None = None  # once it has opened

    @property
    def length(self) -> int:
        return len(self._files)

    @property
    def skipped(self) -> list[str]:
        return [*self._unpaired, *self._damaged.values()]

    def open(self) -> None:
        self.close()
        listing = list_frames(self._folder, self._calibration)
        self._files, self._unpaired = listing.frames, listing.skipped
        self.calibrated = listing.calibrated
        self._damaged, self._shape, self._next = {}, None, 0
        if self._files[0].color is None:
            self.remark = f"{self._folder} has no colour images, so only depth is replayed."

    def read(self, timeout_s: float) -> Frame:
        while self._next < self.length:
            files, decoding = self._files[self._next], self._decode_from(self._next)
            self._next += 1
            try:
                return self._of_one_size(files, decoding.result())
            except DamagedImage as error:
                self._damaged[files.index] = str(error)
        if self._damaged and len(self._damaged) == self.length:
            raise CameraError(f"No frame of {self._folder} can be read. {self._damaged[0]}")
        raise EndOfFrames

    def seek(self, index: int) -> None:
        self._next = max(index, 0)

    def close(self) -> None:
        if self._decoder:
            self._decoder.shutdown(cancel_futures=True)
        self._decoder, self._decoding = None, {}

    def _decode_from(self, first: int) -> Future[Frame]:
        self._decoder = self._decoder or ThreadPoolExecutor(DECODERS, "replay")
        wanted = range(first, min(first + 1 + READ_AHEAD, self.length))
        for passed_over in self._decoding.keys() - wanted:
            self._decoding.pop(passed_over).cancel()
        for index in wanted:
            if index not in self._decoding:
                self._decoding[index] = self._decoder.submit(self._files[index].load)
        return self._decoding.pop(first)

    def _of_one_size(self, files: FrameFiles, frame: Frame) -> Frame:
        self._shape = self._shape or frame.depth_mm.shape
        if frame.depth_mm.shape != self._shape:
            height, width = frame.depth_mm.shape
            raise CameraError(
                f"{files.color or files.depth} is {width}x{height}, but the frames "
                f"before it are {self._shape[1]}x{self._shape[0]}. Keep one size in a folder."
            )
        return frame
