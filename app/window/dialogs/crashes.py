"""What happens to an exception that nothing caught: a line in the log, and a dialog."""

import logging
import logging.handlers
import platform
import sys
import threading
import traceback
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QWidget,
)

from app.window.kit.layouts import column
from app.window.kit.relay import Relay
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import heading, plain_label, show_problem, size_within_screen
from core.system.errors import UserError
from core.system.folders import home_folder

LOG_BYTES = 1_000_000

log = logging.getLogger(__name__)


def log_file() -> Path:
    return home_folder() / "fusionsight.log"


class ErrorDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Unexpected error")
        size_within_screen(self, 680, 420)
        self.details = QPlainTextEdit(f"{platform.platform()}, Python {sys.version}", readOnly=True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setMaximumBlockCount(2000)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton("Copy details", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(
            lambda: QApplication.clipboard().setText(self.details.toPlainText())
        )
        advice = (
            "Everything saved so far is safe, and you can carry on. If you report this, please "
            f"include the details below. They are also in {log_file()}."
        )
        title = heading("Something went wrong inside FusionSight", 1.2)
        column(self, title, plain_label(advice, wrap=True), self.details, buttons, margin=MARGIN)


class ErrorReporter(QObject):
    """Takes over the exception hooks of all threads until it is closed."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._relay = Relay(self)
        log_file().parent.mkdir(parents=True, exist_ok=True)
        self._log = logging.handlers.RotatingFileHandler(
            log_file(), maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8", delay=True
        )
        self._log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(self._log)
        self._hooks = (sys.excepthook, threading.excepthook)
        sys.excepthook = lambda kind, error, trace: self._report(error)
        threading.excepthook = lambda caught: self._report(caught.exc_value)

    def close(self) -> None:
        sys.excepthook, threading.excepthook = self._hooks
        self._relay.close()
        log.removeHandler(self._log)
        self._log.close()

    def _report(self, error: BaseException | None) -> None:
        if isinstance(error, UserError | OSError):
            log.warning("%s", error)
            self._relay.post(partial(show_problem, self._window, str(error)))
        else:
            log.error("Unexpected error", exc_info=error)
            self._relay.post(partial(self._show, "".join(traceback.format_exception(error))))

    def _show(self, details: str) -> None:
        """One dialog collects them all, since a fault in drawing comes again at every frame."""
        dialog = self._window.findChild(ErrorDialog) or ErrorDialog(self._window)
        if details not in dialog.details.toPlainText():
            dialog.details.appendPlainText(f"\n{details}")
        dialog.show()
