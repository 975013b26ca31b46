"""The child process: it answers the user's process, and ends when that does."""

import os
import pickle
import sys
import threading
import time
import traceback
from contextlib import closing, suppress

import psutil

from core.system.errors import UserError
from core.system.processes import end_tree
from fusionsight._memory import SharedPictures
from fusionsight.errors import FusionSightError

WATCH_S = 0.1


def main(handle: str, parent_id: str) -> None:
    threading.Thread(target=_end_with, args=(int(parent_id),), daemon=True).start()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is no answer
    from fusionsight._service import Service  # which is slow, and may print

    notes: list[str] = []
    with closing(Service(SharedPictures(handle), notes.append)) as service:
        while request := pickle.load(sys.stdin.buffer):
            method, arguments = request
            try:
                answer = getattr(service, method)(*arguments)
            except FusionSightError as error:
                answer = error
            except (UserError, OSError) as error:
                answer = FusionSightError(str(error))
            except Exception:
                answer = FusionSightError(f"This is a bug:\n{traceback.format_exc()}")
            said = [notes.pop(0) for _ in range(len(notes))]  # another thread may be adding one
            answers.write(pickle.dumps((answer, said)))
            answers.flush()


def _end_with(parent_id: int) -> None:
    """The pipe cannot tell: we may be busy, or a fork of the parent may keep it open."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_S)
    end_tree(os.getpid())


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        main(*sys.argv[1:])
    os._exit(0)  # a model may still be loading on another thread
