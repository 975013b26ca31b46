"""The app's end of one child process, with the watchdog."""

import json
import queue
import subprocess
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from core.cameras.camera import CameraError, CameraTimeout
from core.cameras.diagnosis import Cause, Trouble, Unavailable, cause_in, fault
from core.cameras.host.wire import MARK, Message
from core.system.processes import child_environment, describe_exit, module_command

START_LIMIT_S = 60.0  # for Python to start on a machine that is thrashing
CLOSE_LIMIT_S = 1.0
_LOG_LINES = 30


@dataclass(frozen=True)
class Hardware:
    """A kind of camera, as the app knows it without loading its driver."""

    title: str
    module: str  # see core.cameras.drivers
    open_limit_s: float = 15.0  # to open and give the first frame
    frame_limit_s: float = 3.0
    fallbacks: Sequence[Mapping[str, str]] = ()  # the environments of further tries, after a fault


class DriverProcess:
    """One request at a time. Whatever goes wrong in the child is raised as a `CameraError`."""

    def __init__(
        self, hardware: Hardware, environment: Mapping[str, str], inherit: Sequence[int] = ()
    ) -> None:
        self._title = hardware.title
        self._answers: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._log: deque[str] = deque(maxlen=_LOG_LINES)
        self._limit_s, self._deadline = 0.0, time.monotonic() + START_LIMIT_S
        self._has_started = False
        spawned: Future[subprocess.Popen[bytes]] = Future()
        self._listener = threading.Thread(
            target=self._listen,
            args=(hardware.module, environment, inherit, spawned),
            name="camera child",
            daemon=True,
        )
        self._listener.start()
        self._process = spawned.result()

    def ask(self, request: Message, limit_s: float) -> None:
        self._limit_s = limit_s
        if self._has_started:
            self._deadline = time.monotonic() + limit_s
        assert self._process.stdin
        with suppress(OSError):  # the child has died, which `answer` will explain
            self._process.stdin.write(json.dumps({**request, "limit_s": limit_s}).encode() + b"\n")
            self._process.stdin.flush()

    def answer(self, timeout_s: float) -> Message:
        """Raises `CameraTimeout` while the child is still within its limit."""
        give_up = time.monotonic() + timeout_s
        while True:
            wait_s = max(min(give_up, self._deadline) - time.monotonic(), 0)
            try:
                message = self._answers.get(timeout=wait_s)
            except queue.Empty:
                if time.monotonic() < self._deadline:
                    raise CameraTimeout from None
                self._process.kill()
                raise self._failure(f"The {self._title} driver stopped answering.") from None
            if message["type"] != "started":
                return self._unless_failure(message)
            self._has_started, self._deadline = True, time.monotonic() + self._limit_s

    def close(self) -> None:
        """Let the driver release its camera, but not for long."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        self._listener.join(CLOSE_LIMIT_S if self._has_started else 0)
        self._process.kill()
        # A process that is stuck in the kernel's USB stack outlasts even this.
        self._listener.join(CLOSE_LIMIT_S / 2)

    def _unless_failure(self, message: Message) -> Message:
        match message["type"]:
            case "unavailable":
                trouble = Trouble.from_json(message["trouble"])
                # A Kinect binding says "no device" for one that it may not open, too.
                hidden = trouble.cause in (Cause.NO_DEVICE, Cause.FAULT) and self._logged_cause()
                raise Unavailable(hidden or trouble)
            case "refused":
                raise CameraError(message["message"])
            case "silent":
                raise self._failure(f"The {self._title} sends no frames.")
            case "error":
                raise self._failure(f"The {self._title} driver failed: {message['message']}.")
            case "exited":
                last_words = f" It said: {self._log[-1]}" if self._log else ""
                raise self._failure(f"The {self._title} driver {message['how']}.{last_words}")
        self._log.clear()
        return message

    def _failure(self, problem: str) -> Unavailable:
        trouble = cause_in(problem, self._title) or self._logged_cause()
        return Unavailable(trouble or fault(problem))

    def _logged_cause(self) -> Trouble | None:
        return cause_in("\n".join(self._log.copy()), self._title)

    def _listen(
        self,
        module: str,
        environment: Mapping[str, str],
        inherit: Sequence[int],
        spawned: "Future[subprocess.Popen[bytes]]",
    ) -> None:
        # Linux kills the child when the thread that started it ends, so this thread starts it.
        try:
            process = _spawn(module, environment, inherit)
        except OSError as error:
            spawned.set_exception(error)
            return
        spawned.set_result(process)
        assert process.stdout
        with process.stdout:
            for line in process.stdout:
                logged, marked, answer = line.partition(MARK)
                if text := logged.decode(errors="replace").strip():
                    self._log.append(text[:300])
                if marked:
                    self._answers.put(json.loads(answer))
        self._answers.put({"type": "exited", "how": describe_exit(process.wait())})


def _spawn(
    module: str, environment: Mapping[str, str], inherit: Sequence[int]
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        module_command("core.cameras.host.child", module),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # OpenBLAS would start a thread per core, for a process that multiplies no matrices.
        env={**child_environment(), "OPENBLAS_NUM_THREADS": "1", **environment},
        pass_fds=inherit,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
