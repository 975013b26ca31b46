"""The review window: a gallery, a session player, corrections and the trash."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from app.window.kit.actions import push_button
from app.window.kit.layouts import column, row
from app.window.kit.theme import MARGIN, icon
from app.window.kit.widgets import ElidedLabel, plain_tooltip, size_within_screen
from app.window.review import parts
from app.window.review.classes_page import ClassesPage, Suspects
from app.window.review.corrections_page import CorrectionsPage
from app.window.review.editor import Editor
from app.window.review.sessions_page import SessionsPage
from app.window.review.trash_page import TrashPage
from core.project.project import Project


class ReviewDialog(QDialog):
    """`suspects` blocks, on a background thread, and scores each sample key from 0 to 1."""

    edited = Signal()

    def __init__(
        self, project: Project, parent: QWidget | None = None, suspects: Suspects | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Review")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        size_within_screen(self, 1180, 680)
        self.editor = editor = Editor(project, self)
        self.classes_page = ClassesPage(editor, suspects)
        self.sessions_page = SessionsPage(editor)
        self.corrections_page = CorrectionsPage(editor)
        self.trash_page = TrashPage(editor)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.classes_page, icon("view-grid-outline"), "&Classes")
        self.tabs.addTab(self.sessions_page, icon("filmstrip"), "&Sessions")
        self.tabs.addTab(self.corrections_page, icon("check-circle-outline"), "C&orrections")
        self.tabs.addTab(self.trash_page, icon("delete-outline"), "&Trash")

        keys = QKeySequence.StandardKey
        self.undo = parts.action(self, "Undo", lambda: editor.edit(project.undo), "undo", keys.Undo)
        self.redo = parts.action(self, "Redo", lambda: editor.edit(project.redo), "redo", keys.Redo)
        self.redo.setShortcuts(keys.Redo)  # both Ctrl+Y and Ctrl+Shift+Z, where they are usual
        self.history = ElidedLabel()
        close = push_button("Close", self.reject)
        steps = map(parts.button, (self.undo, self.redo))
        column(self, self.tabs, row(*steps, self.history, close, wide=self.history), margin=MARGIN)

        editor.changed.connect(self._show_history)
        editor.edited.connect(self.edited)
        self.classes_page.sample_opened.connect(self._show_box)
        self.classes_page.gallery.setFocus()
        self._show_history()

    def show_class(self, class_id: int) -> None:
        self.tabs.setCurrentWidget(self.classes_page)
        self.classes_page.show_class(class_id)

    def show_session(self, session_id: int) -> None:
        self.tabs.setCurrentWidget(self.sessions_page)
        self.sessions_page.show_session(session_id)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.editor.refresh()

    def done(self, result: int) -> None:
        """Closing may delete the dialog, so edits that are still on their way go first."""
        self.classes_page.stop()
        self.editor.when_saved(lambda: QDialog.done(self, result))

    def _show_box(self, box_id: int) -> None:
        self.tabs.setCurrentWidget(self.sessions_page)
        self.sessions_page.show_box(box_id)

    def _show_history(self) -> None:
        contents = self.editor.contents
        for step, description in ((self.undo, contents.undo), (self.redo, contents.redo)):
            keys = step.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            step.setEnabled(description is not None)
            step.setToolTip(plain_tooltip(f"{step.text()} ({keys})\n{description or ''}".strip()))
        self.history.setText(f"Last edit: {contents.undo}" if contents.undo else "")
        self.tabs.setTabText(3, f"&Trash ({len(contents.trash)})" if contents.trash else "&Trash")
