"""The open project: its contents as last read, its settings, and edits to it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.kit.task_queue import TaskQueue
from app.window.state.overview import Overview, read_overview
from core.project.project import Project
from core.system.errors import UserError
from core.system.progress import Progress

WATCH_MS = 2000  # for what commands, jobs and other windows do
SAVE_DELAY_MS = 400  # a slider that is being dragged is saved once


class ProjectState(QObject):
    switched = Signal()
    changed = Signal()  # of `overview`
    polled = Signal()  # the folder has been read again, whether or not `overview` changed
    edited = Signal()  # labels have changed here, so the model is out of date
    settings_changed = Signal()
    stepped = Signal(str)  # says what was undone or redone
    problem = Signal(str)

    def __init__(self, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project(folder)
        self.settings = self._saved_settings = self.project.settings()
        self.overview = Overview()
        self.work = TaskQueue(self)
        self.work.failed.connect(self.problem)
        self._watch = QTimer(self, singleShot=True, interval=WATCH_MS)
        self._watch.timeout.connect(self.refresh)
        self._saving = QTimer(self, singleShot=True, interval=SAVE_DELAY_MS)
        self._saving.timeout.connect(self._save_settings)

    def open(self, folder: Path) -> None:
        """A folder that cannot be read raises, and leaves the present project open."""
        project = Project(folder)
        settings = project.settings()
        self.close()
        self.project, self.overview = project, Overview()
        self.settings = self._saved_settings = settings
        self.switched.emit()
        self.settings_changed.emit()
        self.changed.emit()
        self.refresh()

    def refresh(self) -> None:
        """The watch resumes only after a success, so a lost drive is reported once."""
        self._watch.stop()
        self.work.add(self._read, self._take)

    def edit(
        self,
        change: Callable[[Project], object],
        affects_model: bool = True,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        def conclude(_: object) -> None:
            then()
            if affects_model:
                self.edited.emit()

        project = self.project
        self.work.add(lambda _: change(project), conclude)
        self.refresh()

    def undo(self) -> None:
        self._step(Project.undo, "Undone")

    def redo(self) -> None:
        self._step(Project.redo, "Redone")

    def note_edit(self) -> None:
        """A dialog has changed the labels by itself."""
        self.edited.emit()
        self.refresh()

    def change_settings(self, **changes: object) -> None:
        self.settings = self.settings.model_copy(update=changes)
        self._saving.start()
        self.settings_changed.emit()

    def close(self) -> None:
        self._watch.stop()
        self._saving.stop()
        self.work.abandon()
        if self.settings != self._saved_settings:
            try:
                self.project.save_settings(self.settings)
            except UserError as error:
                self.problem.emit(str(error))

    def _step(self, reverse: Callable[[Project], str | None], verb: str) -> None:
        def report(description: str | None) -> None:
            if description is not None:
                self.stepped.emit(f"{verb}: {description}")
                self.edited.emit()

        project = self.project
        self.work.add(lambda _: reverse(project), report)
        self.refresh()

    def _read(self, progress: Progress) -> Overview:
        return read_overview(self.project, self.overview)

    def _take(self, overview: Overview) -> None:
        self._watch.start()
        if overview is not self.overview:
            self.overview = overview
            self.changed.emit()
        self.polled.emit()

    def _save_settings(self) -> None:
        project, settings = self.project, self.settings

        def note_saved(_: None) -> None:
            self._saved_settings = settings

        self.work.add(lambda _: project.save_settings(settings), note_saved)
