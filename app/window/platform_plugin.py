"""Starting Qt, which aborts the process if it cannot reach the screen."""

import ctypes
import os
import sys
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from app.window.libraries import missing_library
from core.system.errors import UserError

_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_WITHOUT_ONE = "To work without a window, see --help."


def start_qt() -> QApplication:
    if sys.platform == "linux" and not any(map(os.environ.get, _SCREENS)):
        raise UserError(f"There is no display to open the window on. {_WITHOUT_ONE}")
    said: list[str] = []

    def hear(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts once this returns, so nothing can be raised
            print(f"Error: {_remedy(said)}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(hear)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    for message in said:
        print(message, file=sys.stderr)
    return app


def _remedy(said: list[str]) -> str:
    log, problem = "\n".join(said), "Qt cannot load its platform plugin"
    if "could not connect to display" in log:
        return (
            f"The display {os.environ.get('DISPLAY', '')!r} does not answer. Set DISPLAY to one "
            f"that does; over SSH, connect with ssh -X. {_WITHOUT_ONE}"
        )
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    if sys.platform == "linux" and (not chosen or "xcb" in chosen):
        try:  # only the loader names the library that is missing
            ctypes.CDLL(str(plugins / "libqxcb.so"))
        except OSError as error:
            return missing_library(f"{problem}: {error}")
    if settings := [
        name for name in os.environ if name.startswith(("QT_QPA_PLATFORM", "QT_PLUGIN"))
    ]:
        names = " and ".join(f"{name}={os.environ[name]}" for name in settings)
        return f"{problem} with {names}. Start it without that setting."
    return missing_library(f"{problem}: {said[0].splitlines()[0]}")
