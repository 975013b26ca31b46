"""The sessions, and correcting their boxes frame by frame."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QWidget

from app.window.kit.entry_list import Entry, EntryList
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task, run_with_dialog
from app.window.kit.project_entries import session_entry
from app.window.kit.task_queue import TaskQueue
from app.window.kit.widgets import ElidedLabel, ask_class, ask_text, show_message, show_problem
from app.window.review import parts
from app.window.review.editor import Editor
from app.window.review.player import Player
from core.frame import Box, Region
from core.project.contents import StoredBox, StoredFrame
from core.project.project import Fix
from core.system.progress import Progress

HOW = "Drag a box or its edges to fix it. Drag elsewhere to add one."


class SessionsPage(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._project = editor, editor.project
        self._session_id: int | None = None
        self._box_id: int | None = None  # to go to once the frames have been read
        self._saving = False
        self._reading = TaskQueue(self)
        self._reading.failed.connect(partial(show_problem, self))
        self._build()
        editor.changed.connect(self._show_sessions)
        editor.failed.connect(self._read)

    def _build(self) -> None:
        self.sessions = EntryList("Sessions", "Teaching, recording and importing each add one.", 20)
        self.rename = self.sessions.offer("Rename session…", self._rename, "pencil-outline")
        self.remove = self.sessions.offer(
            "Move session to the trash", self._trash, "delete-outline"
        )
        self.sessions.offer("Confirm all its model-labelled boxes", self._confirm, "check-all")
        parts.give_keys(self.rename, self, "F2")
        self.sessions.list.currentRowChanged.connect(self._session_chosen)

        main = QWidget()
        self.player = player = Player()
        player.changed.connect(self._show_state)
        player.view.moved.connect(self._move)
        player.view.drawn.connect(self._add)
        self.next_box = parts.action(main, "Next box", player.select_next, "select-search", "N")
        tip = "Follow the selected box through the frames after this one, and correct them"
        self.carry = parts.action(
            main, "Carry forward", self._carry, "ray-start-arrow", "Ctrl+F", tip
        )
        self.relabel = parts.action(main, "Relabel…", self._relabel, "tag-outline", "Ctrl+L")
        self.delete = parts.action(
            main, "Delete", self._delete, "delete-outline", QKeySequence.StandardKey.Delete
        )
        self.state = ElidedLabel()
        buttons = map(parts.button, (self.next_box, self.carry, self.relabel, self.delete))
        column(main, row(self.state, *buttons, wide=self.state), player, spacing=2)
        parts.side_by_side(self, self.sessions, main)
        player.show_frames([])

    def show_session(self, session_id: int | None) -> None:
        self._session_id = session_id
        self.sessions.go_to(session_id)

    def show_box(self, box_id: int) -> None:
        def show(boxes: list[StoredBox]) -> None:
            for box in boxes:
                self._box_id = box.id
                self.show_session(box.session_id)
                self._read()
                self.player.view.setFocus()

        run_task(self, lambda _: self._project.boxes([box_id]), show)

    def showEvent(self, event: QShowEvent) -> None:
        self._read()

    def _show_sessions(self) -> None:
        wanted, newest_first = self._session_id, self._editor.contents.sessions[::-1]
        self.sessions.show_entries([session_entry(session) for session in newest_first])
        self.show_session(wanted)
        self._session_chosen()

    def _session_chosen(self) -> None:
        entry = self.sessions.current()
        self._session_id = entry.id if entry else None
        self._read()

    def _read(self) -> None:
        if self.isVisible():
            self._reading.add(self._read_frames, self._take_frames)

    def _read_frames(self, _: Progress) -> list[StoredFrame]:
        session_id = self._session_id
        return [] if session_id is None else self._project.frames(session_id)

    def _take_frames(self, frames: list[StoredFrame]) -> None:
        if not self._reading.busy:  # else a newer reading is on its way
            self._saving = False
            self.player.show_frames(frames, self._box_id)
            self._box_id = None

    def _show_state(self) -> None:
        shown = self.player.shown
        for offered in (self.relabel, self.delete):
            offered.setEnabled(self.player.selected is not None and not self._saving)
        self.carry.setEnabled(self.delete.isEnabled() and shown is not self.player.frames[-1])
        self.next_box.setEnabled(bool(shown and shown.boxes))
        self.state.setText(self.player.problem or HOW if shown else "")

    def _move(self, box_id: int, box: Box) -> None:
        self.player.select(box_id)
        if (old := self.player.selected) and not self._saving:
            self.player.pause()
            self.player.hold(box_id, box)
            self._save(Fix(old.frame_id, old.sample.label, Region(box), old.id))

    def _add(self, box: Box) -> None:
        if frame := self.player.shown:
            self.player.pause()
            self._ask_class("Add a box", lambda name: self._save(Fix(frame.id, name, Region(box))))

    def _save(self, fix: Fix) -> None:
        def select(new_ids: list[int]) -> None:
            self._box_id = new_ids[0]
            self._read()

        self._saving = True
        self._show_state()
        self._editor.edit(partial(self._project.fix_boxes, [fix]), select)

    def _carry(self) -> None:
        if (box := self.player.selected) is None:
            return
        frames, settings = self.player.onwards(), self._project.settings().scene
        self.player.pause()

        def follow(progress: Progress) -> list[Fix]:
            from core.pipeline.labelling import carry_forward

            return carry_forward(frames, box, settings, progress)

        run_with_dialog(self, "Carrying the box forward", follow, self._apply_carried)

    def _apply_carried(self, fixes: list[Fix]) -> None:
        if fixes:
            self._editor.edit(partial(self._project.fix_boxes, fixes))
        else:
            text = "The object was not found in the frames that follow, so nothing was changed."
            show_message(self, "Carry forward", text)

    def _relabel(self) -> None:
        if box := self.player.selected:
            self.player.pause()
            relabel = partial(self._project.relabel, [box.id])
            self._ask_class("Relabel", lambda name: self._editor.edit(partial(relabel, name)))

    def _ask_class(self, title: str, then: Callable[[str], object]) -> None:
        ask_class(self, title, "What is in the box?", [*self._editor.contents.class_ids], then)

    def _delete(self) -> None:
        if box := self.player.selected:
            self._editor.edit(partial(self._project.delete_boxes, [box.id]))

    def _rename(self, entry: Entry) -> None:
        def rename(name: str) -> None:
            self._editor.edit(partial(self._project.rename_session, entry.id, name))

        ask_text(self, "Rename session", f"A new name for “{entry.title}”:", rename, entry.title)

    def _confirm(self, entry: Entry) -> None:
        project = self._project
        self._editor.edit(
            lambda: project.confirm(
                [b.id for frame in project.frames(entry.id) for b in frame.boxes]
            )
        )

    def _trash(self, entry: Entry) -> None:
        self._editor.edit(partial(self._project.delete_session, entry.id))
