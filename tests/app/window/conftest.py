"""Every window test runs in the real theme, and fails if it leaves anything running."""

import threading
import time

import psutil
import pytest
from PySide6.QtCore import QEvent

from app.window.theme import follow_system_theme

PATIENCE_S = 30


@pytest.fixture(scope="session", autouse=True)
def _themed(qapp):
    follow_system_theme(qapp)


@pytest.fixture(autouse=True)
def _nothing_left_behind(qapp):
    before = running()
    yield
    deadline = time.monotonic() + PATIENCE_S
    while True:
        qapp.processEvents()
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        left = running() - before
        if not left or time.monotonic() > deadline:
            break
        time.sleep(0.02)
    shown = [widget for widget in qapp.topLevelWidgets() if widget.isVisible()]
    for widget in shown:
        widget.close()
    assert not left, f"still running: {left}"
    assert not shown, f"still shown: {shown}"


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
