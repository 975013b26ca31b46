"""A driver in a child process, as a camera."""

from collections.abc import Mapping
from dataclasses import replace

from core.cameras.camera import CameraSettings, CameraTimeout, EndOfFrames
from core.cameras.diagnosis import Cause, Unavailable
from core.cameras.host.process import DriverProcess, Hardware
from core.cameras.host.wire import Message, SharedFrame
from core.frame import Frame


class HostedCamera:
    """No call waits on the driver beyond its timeout, so a failure to open comes from `read`."""

    def __init__(self, hardware: Hardware, address: str, settings: CameraSettings) -> None:
        self._hardware, self._address, self._settings = hardware, address, settings
        self._link: tuple[DriverProcess, SharedFrame] | None = None
        self._untried: list[Mapping[str, str]] = []
        self._is_asked = False
        self._count = 0
        self.remark = ""

    def open(self) -> None:
        self._untried = list(self._hardware.fallbacks)
        self._launch({})

    def read(self, timeout_s: float) -> Frame:
        frame = self._frame(self._exchange(timeout_s))
        self._count += 1  # here, so that it goes on across reconnections
        return replace(frame, index=self._count - 1)

    def close(self) -> None:
        link, self._link = self._link, None
        for part in link or ():
            part.close()

    def _launch(self, environment: Mapping[str, str]) -> None:
        self.close()
        memory = SharedFrame()
        try:
            process = DriverProcess(self._hardware, environment, memory.descriptors)
        except OSError:
            memory.close()
            raise
        self._link, self._is_asked = (process, memory), True
        how = {"address": self._address, "settings": self._settings.model_dump()}
        request = {"type": "read", "seek": None, "memory": memory.handle, **how}
        process.ask(request, self._hardware.open_limit_s)

    def _exchange(self, timeout_s: float, seek: int | None = None) -> Message:
        """Ask for a frame, unless an earlier request is still unanswered, and await the answer."""
        assert self._link, "the camera is not open"
        process, _ = self._link
        if not self._is_asked:
            process.ask({"type": "read", "seek": seek}, self._hardware.frame_limit_s)
            self._is_asked = True
        try:
            answer = process.answer(timeout_s)
        except Unavailable as error:
            if not (self._untried and error.trouble.cause is Cause.FAULT):
                raise
            self._launch(self._untried.pop(0))
            raise CameraTimeout from error
        self._is_asked, self._untried = False, []
        self.remark = answer["remark"]
        return answer

    def _frame(self, answer: Message) -> Frame:
        if answer["type"] == "end":
            raise EndOfFrames
        assert self._link
        return self._link[1].read(answer)


class HostedRecording(HostedCamera):
    """A file that only a driver can read. A damaged one can crash it as well as a camera can."""

    def __init__(self, hardware: Hardware, address: str) -> None:
        super().__init__(hardware, address, CameraSettings())
        self._wanted: int | None = None
        self.length = 0
        self.skipped: list[str] = []

    def seek(self, index: int) -> None:
        self._wanted = index

    def read(self, timeout_s: float) -> Frame:
        if self._wanted is not None and self._is_asked:
            self._exchange(timeout_s)  # the answer to a request from before the seek
        wanted, self._wanted = self._wanted, None
        return self._frame(self._exchange(timeout_s, wanted))

    def _exchange(self, timeout_s: float, seek: int | None = None) -> Message:
        answer = super()._exchange(timeout_s, seek)
        self.length = answer["length"]
        self.skipped += answer["skipped"]
        return answer
