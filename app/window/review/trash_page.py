"""Deleted sessions, which stay on disk until the user empties the trash."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.window.kit.entry_list import Entry, EntryList
from app.window.kit.layouts import row
from app.window.kit.project_entries import session_entry
from app.window.kit.widgets import confirm, plain_label
from app.window.review import parts
from app.window.review.editor import Editor
from core.system.wording import counted


class TrashPage(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.sessions = EntryList("Deleted sessions", "The trash is empty.", 20)
        self.restore = self.sessions.offer("Restore session", self._restore, "restore")
        self.empty = parts.action(self, "Empty the trash…", self._empty, "delete-forever-outline")
        self.empty.setEnabled(False)
        note = plain_label(
            "Nothing here is used for training. Double-click to restore.", muted=True
        )
        parts.fill_page(self, self.sessions, row(note, parts.button(self.empty), wide=note))
        editor.changed.connect(self._show_sessions)

    def _show_sessions(self) -> None:
        trash = self._editor.contents.trash
        self.sessions.show_entries([session_entry(session) for session in trash[::-1]])
        self.empty.setEnabled(bool(trash))

    def _restore(self, entry: Entry) -> None:
        self._editor.edit(partial(self._editor.project.restore_session, entry.id))

    def _empty(self) -> None:
        trash = self._editor.contents.trash
        frames = counted(sum(session.frames for session in trash), "frame")
        question = f"Erase {counted(len(trash), 'session')} with {frames}? This cannot be undone."
        erase = partial(self._editor.edit, self._editor.project.empty_trash)
        confirm(self, question, "Erase", erase)
