"""The left-hand panel: the project's classes, sessions and model versions."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QSplitter

from app.window.dialogs.scope import ScopeDialog
from app.window.kit.entry_list import Entry, EntryList
from app.window.kit.project_entries import class_counts, session_entry
from app.window.kit.theme import SPACING, icon
from app.window.kit.widgets import ask_text, confirm, show_problem
from app.window.live.version_entries import version_entries
from app.window.state.camera import Source
from app.window.state.workbench import Workbench
from app.window.views.thumbnails import Thumbnails, boxes_of
from core.project.contents import ClassInfo
from core.project.project import Project
from core.samples import Scope


class ProjectPanel(QSplitter):
    class_picked = Signal(str)
    review_requested = Signal(object, object)  # the id of a class, or else of a session
    evaluation_requested = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.setMinimumWidth(210)
        self._bench, self._projects = bench, bench.projects
        self.classes = EntryList("Classes", "Click an object in the picture to teach it.", 64)
        self.sessions = EntryList("Sessions", "What you teach or record is kept here.", 20)
        self.versions = EntryList("Models", "Teaching or training makes one.", 20)
        self.setContentsMargins(SPACING, 0, 0, 0)
        for section in (self.classes, self.sessions, self.versions):
            self.addWidget(section)
        self.setSizes([3300, 1600, 1500])
        self._start_thumbnails()

        review, evaluate = self.review_requested.emit, self.evaluation_requested.emit
        self.classes.offer("Review", lambda e: review(e.id, None), "image-multiple-outline")
        self.classes.offer("Rename or merge…", self._rename_class, "pencil-outline")
        self.classes.offer("This object, or its kind…", self._choose_scope, "shape-outline")
        self.classes.offer("Delete", self._delete_class, "delete-outline")
        self.sessions.offer("Review", lambda e: review(None, e.id), "image-multiple-outline")
        self.sessions.offer("Replay as the camera", self._replay, "play-outline")
        self.sessions.offer("Rename…", self._rename_session, "pencil-outline")
        self.sessions.offer("Move to the trash", self._delete_session, "delete-outline")
        self.versions.offer("Use this version", lambda e: bench.models.use(e.id), "check")
        self.versions.offer("Evaluate…", lambda e: evaluate(e.id), "clipboard-check-outline")
        self.versions.offer("Delete…", self._delete_version, "delete-outline")
        self.classes.picked.connect(lambda entry: self.class_picked.emit(entry.title))
        bench.projects.switched.connect(lambda: self._thumbnails.deleteLater())
        bench.projects.switched.connect(self._start_thumbnails)
        bench.projects.changed.connect(self._show)
        bench.models.listed.connect(self._show_versions)

    def _start_thumbnails(self) -> None:
        self._thumbnails = Thumbnails(boxes_of(self._projects.project), self)
        self._thumbnails.arrived.connect(self._show_classes)

    def _show(self) -> None:
        self._thumbnails.retry_failed()
        self._show_classes()
        sessions = [each for each in self._projects.overview.sessions if each.kind != "corrected"]
        self.sessions.show_entries(list(map(session_entry, reversed(sessions))))

    def _show_versions(self) -> None:
        self.versions.show_entries(version_entries(self._bench.models.versions))
        self._show_classes()

    def _show_classes(self) -> None:
        overview = self._projects.overview
        hints = {hint.class_id: hint.text for hint in overview.hints}
        for spot in reversed(self._bench.models.confusions):
            hints |= {each.id: spot.text for each in overview.classes if each.name in spot.classes}
        entries = [
            Entry(each.id, each.name, class_counts(each), self._cover(each), hints.get(each.id, ""))
            for each in overview.classes
        ]
        self.classes.show_entries(entries)
        self._thumbnails.load_wanted(in_view=len(entries))

    def _cover(self, info: ClassInfo) -> QIcon:
        if (thumbnail := self._thumbnails.get(info.cover_id)) is None:
            return icon("cube-outline")
        return QIcon(QPixmap(thumbnail.image)) if thumbnail.image else icon("image-broken-variant")

    def _rename_class(self, entry: Entry) -> None:
        def rename(name: str) -> None:
            self._projects.edit(lambda project: project.rename_class(entry.id, name))

        prompt = "New name. The name of another class merges this one into it."
        ask_text(self, "Rename the class", prompt, rename, entry.title)

    def _choose_scope(self, entry: Entry) -> None:
        def choose(scope: Scope) -> None:
            self._projects.edit(lambda project: project.set_scope(entry.id, scope))

        info = next(each for each in self._projects.overview.classes if each.id == entry.id)
        ScopeDialog(info, choose, self).open()

    def _delete_class(self, entry: Entry) -> None:
        self._projects.edit(lambda project: project.delete_class(entry.id))

    def _rename_session(self, entry: Entry) -> None:
        def rename(name: str) -> None:
            self._projects.edit(lambda project: project.rename_session(entry.id, name), False)

        ask_text(self, "Rename the session", "New name", rename, entry.title)

    def _delete_session(self, entry: Entry) -> None:
        self._projects.edit(lambda project: project.delete_session(entry.id))

    def _delete_version(self, entry: Entry) -> None:
        def delete(project: Project) -> None:
            from training.versions.cleanup import delete_version  # too slow for the GUI thread

            delete_version(project, entry.id)

        if entry.id == self._bench.models.versions.active_id:
            show_problem(self, f"Model {entry.id} is in use. Use another version first.")
        else:
            question = f"Delete model {entry.id}? This cannot be undone. The samples stay."
            confirm(self, question, "Delete", lambda: self._projects.edit(delete, False))

    def _replay(self, entry: Entry) -> None:
        session = next(each for each in self._projects.overview.sessions if each.id == entry.id)
        if session.replayable:
            self._bench.start_camera(Source(str(session.folder), session=session.name))
        else:
            show_problem(
                self, "This session holds crops or mixed frames, so it cannot be replayed."
            )
