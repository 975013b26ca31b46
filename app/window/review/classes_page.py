"""The classes, and the gallery of each one's samples."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from app.window.kit.entry_list import Entry, EntryList
from app.window.kit.layouts import column, row
from app.window.kit.project_entries import class_counts
from app.window.kit.task_queue import TaskQueue
from app.window.kit.theme import class_color, icon
from app.window.kit.widgets import ElidedLabel, ask_class, ask_text, confirm, show_problem
from app.window.review import parts
from app.window.review.editor import Editor
from app.window.review.gallery import Gallery
from app.window.views.thumbnails import boxes_of
from core.project.contents import Listed
from core.project.names import class_key
from core.system.progress import Progress
from core.system.wording import counted

ALL_CLASSES, TO_REVIEW = 0, -1  # no class has these ids
NO_SAMPLES = "Teach an object, record a session or import a dataset, and its samples appear here."

Suspects = Callable[[Progress], Mapping[str, float]]


class ClassesPage(QWidget):
    sample_opened = Signal(int)  # a box's id

    def __init__(self, editor: Editor, suspects: Suspects | None) -> None:
        super().__init__()
        self._editor, self._project, self._suspects = editor, editor.project, suspects
        self._wanted = ALL_CLASSES
        self._listed: list[Listed] = []
        self._doubts: Mapping[str, float] = {}
        self._verdict = self._problem = ""
        self._listing, self._checking = TaskQueue(self), TaskQueue(self)
        self._listing.failed.connect(partial(show_problem, self))
        self._checking.failed.connect(self._note_problem)
        self._checking.changed.connect(self._show_state)
        self._build()
        editor.changed.connect(self._show_classes)
        editor.edited.connect(self.check_labels)

    def _build(self) -> None:
        self.classes = EntryList("Classes", "No classes yet.", 20)
        self.rename = self.classes.offer("Rename class…", self._rename, "pencil-outline")
        self.merge = self.classes.offer("Merge into another class…", self._merge, "call-merge")
        self.remove = self.classes.offer("Delete class", self._delete_class, "delete-outline")
        parts.give_keys(self.rename, self, "F2")
        self.classes.list.currentRowChanged.connect(self._class_chosen)

        self.gallery = gallery = Gallery(boxes_of(self._project))
        tip = "These model-labelled samples have the right labels"
        self.confirm = parts.action(gallery, "Confirm", self._confirm, "check", "Ctrl+K", tip)
        self.relabel = parts.action(gallery, "Relabel…", self._relabel, "tag-outline", "Ctrl+L")
        self.open = parts.action(gallery, "Show in session", self._open, "filmstrip", "Ctrl+O")
        self.delete = parts.action(
            gallery, "Delete", self._delete, "delete-outline", QKeySequence.StandardKey.Delete
        )
        gallery.activated.connect(self._open)
        gallery.selectionModel().selectionChanged.connect(self._show_state)
        self.state = ElidedLabel()
        buttons = map(parts.button, (self.confirm, self.relabel, self.open, self.delete))
        main = QWidget()
        column(main, row(self.state, *buttons, wide=self.state), gallery, spacing=2)
        parts.side_by_side(self, self.classes, main)
        self._show_state()

    def show_class(self, class_id: int) -> None:
        self._wanted = class_id
        self.classes.go_to(class_id)

    def check_labels(self) -> None:
        if self._suspects is not None and self._editor.contents.classes:
            self._checking.add(self._suspects, self._take_doubts)

    def stop(self) -> None:
        self._checking.abandon()

    def _show_classes(self) -> None:
        classes, wanted = self._editor.contents.classes, self._wanted
        total = counted(sum(info.count for info in classes), "sample")
        entries = [Entry(ALL_CLASSES, "All classes", total, icon("view-grid-outline"))]
        if unreviewed := sum(each.model_labelled for each in self._editor.contents.sessions):
            detail = counted(unreviewed, "model-labelled sample")
            entries.append(Entry(TO_REVIEW, "To review", detail, icon("robot-outline")))
        for info in classes:
            detail = class_counts(info)
            entries.append(
                Entry(info.id, info.name, detail, icon("tag", class_color(info.id).name()))
            )
        is_first = not self.classes.entries
        self.classes.show_entries(entries if classes else [])
        self.gallery.empty_text = "" if classes else NO_SAMPLES
        self.show_class(wanted)
        self._list_samples()
        if is_first:
            self.check_labels()

    def _class_chosen(self) -> None:
        if (entry := self.classes.current()) and entry.id != self._wanted:
            self._wanted = entry.id
            self.gallery.scrollToTop()
        self._list_samples()

    def _list_samples(self) -> None:
        self._listing.add(self._read_samples, self._take_samples)

    def _read_samples(self, _: Progress) -> list[Listed]:
        if (wanted := self._wanted) != TO_REVIEW:
            return self._project.listing(wanted or None)
        unreviewed = [each for each in self._project.listing() if each.model_labelled]
        return sorted(unreviewed, key=lambda each: each.label)  # so that an odd one stands out

    def _take_samples(self, listed: list[Listed]) -> None:
        self._listed = listed
        self._show_samples()

    def _take_doubts(self, doubts: Mapping[str, float]) -> None:
        self._doubts, self._problem = doubts, ""
        self._show_samples()

    def _note_problem(self, message: str) -> None:
        self._problem = f"Labels were not checked: {message}"
        self._show_state()

    def _show_samples(self) -> None:
        suspect = self.gallery.show_samples(self._listed, self._doubts)
        if suspect:
            self._verdict = f"{suspect:,} may be mislabelled, shown first"
        else:
            self._verdict = "none looks mislabelled" if self._doubts else ""
        self._show_state()

    def _show_state(self) -> None:
        chosen = set(self.gallery.selected_ids())
        selected = len(chosen)
        self.confirm.setEnabled(any(s.model_labelled and s.id in chosen for s in self._listed))
        for offered in (self.relabel, self.delete, self.open):
            offered.setEnabled(selected > 0)
        for offered in (self.rename, self.merge, self.remove):
            offered.setEnabled(self._wanted > ALL_CLASSES and self.classes.current() is not None)
        self.merge.setEnabled(self.merge.isEnabled() and len(self._editor.contents.classes) > 1)
        check = self._problem or self._verdict
        if self._checking.busy:
            _, done, total = self._checking.progress or ("", 0, 0)
            check = f"checking the labels… {done / total:.0%}" if total else "checking the labels…"
        count = counted(len(self._listed), "sample")
        shown = f"{selected:,} of {count} selected" if selected else count
        self.state.setText(" · ".join(filter(None, (shown, check))) if self._listed else "")

    def _relabel(self) -> None:
        ids = self.gallery.selected_ids()
        ask_class(
            self,
            "Relabel",
            f"The right class for {counted(len(ids), 'sample')}:",
            [*self._editor.contents.class_ids],
            lambda name: self._editor.edit(partial(self._project.relabel, ids, name)),
        )

    def _confirm(self) -> None:
        self._editor.edit(partial(self._project.confirm, self.gallery.selected_ids()))

    def _delete(self) -> None:
        self._editor.edit(partial(self._project.delete_boxes, self.gallery.selected_ids()))

    def _open(self) -> None:
        for box_id in self.gallery.selected_ids()[:1]:
            self.sample_opened.emit(box_id)

    def _rename(self, entry: Entry) -> None:
        rename = partial(self._rename_to, entry)
        ask_text(self, "Rename class", f"A new name for “{entry.title}”:", rename, entry.title)

    def _rename_to(self, entry: Entry, name: str) -> None:
        rename = partial(self._editor.edit, partial(self._project.rename_class, entry.id, name))
        if class_key(name) in map(class_key, self._other_names(entry)):
            question = f"There is a class “{name}” already. Merge “{entry.title}” into it?"
            confirm(self, question, "Merge", rename)
        else:
            rename()

    def _merge(self, entry: Entry) -> None:
        ids = self._editor.contents.class_ids

        def merge(name: str) -> None:
            self._editor.edit(partial(self._project.merge_classes, entry.id, ids[name]))
            self.show_class(ids[name])

        prompt, others = f"Merge “{entry.title}” into:", self._other_names(entry)
        ask_class(self, "Merge classes", prompt, others, merge, may_be_new=False)

    def _delete_class(self, entry: Entry) -> None:
        self._editor.edit(partial(self._project.delete_class, entry.id))

    def _other_names(self, entry: Entry) -> list[str]:
        return [info.name for info in self._editor.contents.classes if info.id != entry.id]
