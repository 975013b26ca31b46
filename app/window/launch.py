"""Opening the window, and leaving promptly when it closes."""

import gc
import os
import signal
import sys
import threading
import time
from importlib import resources
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from app.window.dialogs.crashes import ErrorReporter
from app.window.kit.theme import follow_system_theme
from app.window.main_window import MainWindow
from app.window.platform_plugin import start_qt
from app.window.state.camera import Source
from app.window.state.models import ModelState
from app.window.state.workbench import Workbench
from core.cameras.camera import Calibration

SWITCH_INTERVAL_S = 0.001  # with the default 5 ms, a busy worker makes every call into Qt wait
THREADS_END_S = 1.2


def open_window(
    camera: str | None, calibration: Calibration | None, project: Path | None, device: str
) -> MainWindow:
    app = QApplication.instance() or _application()
    app.setApplicationName("FusionSight")
    bench = Workbench(camera, project, device)
    if camera is not None:
        bench.start_camera(Source(camera, calibration))
    window = MainWindow(bench)
    window.show()
    return window


def run_until_closed(window: MainWindow) -> None:
    """Ends the process."""
    reporter = ErrorReporter(window)
    _freeze_once_loaded(window.bench.models)
    QApplication.exec()
    reporter.close()
    _leave()


def _freeze_once_loaded(models: ModelState) -> None:
    """By then the large libraries are in, and sweeping them for garbage would stall the window."""

    def freeze() -> None:
        if models.engine is not None:
            models.changed.disconnect(freeze)
            gc.freeze()

    models.changed.connect(freeze)


def _application() -> QApplication:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    app = start_qt()
    app.setDesktopFileName("fusionsight")
    app.setWindowIcon(QIcon(str(resources.files("resources") / "icons" / "fusionsight.svg")))
    follow_system_theme(app)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: QTimer.singleShot(0, app.closeAllWindows))
    return app


def _leave() -> None:
    """All is saved. A thread stuck in a driver or a download must not keep the process alive."""
    deadline = time.monotonic() + THREADS_END_S
    for thread in threading.enumerate():
        if type(thread) is threading.Thread and thread.is_alive():  # not the main one, nor Qt's
            thread.join(max(deadline - time.monotonic(), 0))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
