"""Finding threads and processes that outlive the window."""

import threading
import time

import psutil
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

PATIENCE_S = 30


def spin():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def left_running(before):
    """What has started since `before`, and does not end though it is given time."""
    deadline = time.monotonic() + PATIENCE_S
    while spin() or ((left := running() - before) and time.monotonic() < deadline):
        time.sleep(0.02)
    return left


def running():
    """This process's threads and children, but for Python's own tracker of shared memory."""
    threads = {
        thread for thread in threading.enumerate() if not isinstance(thread, threading._DummyThread)
    }
    return threads | set(filter(_is_working, psutil.Process().children(recursive=True)))


def _is_working(process):
    try:
        ended = process.status() == psutil.STATUS_ZOMBIE
        return not ended and "resource_tracker" not in " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return False
