"""The user's end of the child process that runs the pipeline, and so holds all its libraries."""

import logging
import os
import pickle
import subprocess
import sys
import weakref
from contextlib import suppress
from typing import Any

from fusionsight._layout import source_folder
from fusionsight._memory import SharedPictures
from fusionsight.errors import FusionSightError

CLOSE_LIMIT_S = 3.0

log = logging.getLogger("fusionsight")


class Link:
    """One caller at a time."""

    def __init__(self) -> None:
        self.pictures = SharedPictures()
        paths = filter(None, [str(source_folder()), os.environ.get("PYTHONPATH")])
        arguments = "fusionsight._child", self.pictures.handle, str(os.getpid())
        try:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", *arguments],  # -P: the user's folder is off its path
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
                pass_fds=self.pictures.descriptors,
                start_new_session=True,  # Ctrl-C is for the user's program to act on
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        finally:
            for descriptor in self.pictures.descriptors:
                os.close(descriptor)
        self._owner = os.getpid()
        self.close = weakref.finalize(self, _end, self._child, self._owner)

    def ask(self, method: str, *arguments: object) -> Any:
        """Call a method of the child's `Service`."""
        if os.getpid() != self._owner:
            raise FusionSightError("A recogniser works only in the process that opened it.")
        if not self.close.alive:
            raise FusionSightError("The recogniser is closed.")
        assert self._child.stdin
        assert self._child.stdout
        request = pickle.dumps((method, arguments))
        try:
            self._child.stdin.write(request)
            self._child.stdin.flush()
            answer, notes = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            status = self._child.returncode
            raise FusionSightError(
                f"The recogniser's process ended with status {status}."
            ) from None
        except BaseException:  # as on Ctrl-C: the late answer would be taken for the next one
            self._child.kill()
            self.close()
            raise
        for note in notes:
            log.warning("%s", note)
        if isinstance(answer, FusionSightError):
            raise answer
        return answer


def _end(child: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() != owner:  # a fork of the user's program is exiting
        return
    with suppress(subprocess.TimeoutExpired, OSError):
        child.communicate(pickle.dumps(None), CLOSE_LIMIT_S)
    child.kill()
    child.wait()
