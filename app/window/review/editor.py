"""The review's one way to the project: edits in order, off the GUI thread, and what they leave."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from app.window.kit.task_queue import TaskQueue
from app.window.kit.widgets import show_problem
from app.window.state.overview import Overview, read_overview
from core.project.project import Project
from core.system.progress import Progress

WATCH_MS = 1000  # for changes made by the live view or by a command


class Editor(QObject):
    changed = Signal()  # of `contents`
    edited = Signal()  # by this editor
    failed = Signal()  # an edit was not made

    def __init__(self, project: Project, parent: QWidget) -> None:
        super().__init__(parent)
        self.project = project
        self.contents = Overview()
        self._window = parent
        self._edits, self._reads = TaskQueue(self), TaskQueue(self)
        self._edits.failed.connect(self._refuse)
        self._reads.failed.connect(self._lose_touch)
        self._watch = QTimer(self, singleShot=True, interval=WATCH_MS)
        self._watch.timeout.connect(self._refresh_if_shown)

    def edit(self, change: Callable[[], Any], then: Callable[[Any], object] | None = None) -> None:
        def done(result: Any) -> None:
            if then is not None:
                then(result)
            self.edited.emit()
            self.refresh()

        self._edits.add(lambda _: change(), done)

    def when_saved(self, then: Callable[[], object]) -> None:
        """Call `then` once no edit is on its way, which is usually at once."""
        if self._edits.busy:
            self._edits.add(lambda _: None, lambda _: then())
        else:
            then()

    def refresh(self) -> None:
        self._reads.add(self._read, self._take)

    def _refresh_if_shown(self) -> None:
        if self._window.isVisible():
            self.refresh()

    def _read(self, _: Progress) -> Overview:
        return read_overview(self.project, self.contents)

    def _take(self, contents: Overview) -> None:
        self._watch.start()
        if contents.revision != self.contents.revision:
            self.contents = contents
            self.changed.emit()

    def _refuse(self, message: str) -> None:
        self.failed.emit()
        show_problem(self._window, message)

    def _lose_touch(self, message: str) -> None:
        """Watching stops until a read succeeds, so that a lost drive is reported once."""
        self._watch.stop()
        show_problem(self._window, message)
