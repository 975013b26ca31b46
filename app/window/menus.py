"""The menu bar, which also holds every keyboard shortcut."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QPoint, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from app.window.dialog_opener import DialogOpener
from app.window.kit.actions import make_action
from app.window.kit.widgets import menu_text, plain_tooltip
from app.window.live.output_menu import OutputMenu
from app.window.live.toolbar import ToolBar
from app.window.state.collecting import Activity
from app.window.state.preferences import Preferences
from app.window.state.view_choices import Choice
from app.window.state.workbench import Workbench
from app.window.state.workers.pictures import VIEW_TITLES
from app.window.views.view_area import ViewArea
from core.system.wording import shortened

Standard = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        bench: Workbench,
        dialogs: DialogOpener,
        toolbar: ToolBar,
        views: ViewArea,
        corrections: Sequence[QAction],
    ) -> None:
        super().__init__(window)
        self._bench, self._dialogs, self._toolbar, self._views = bench, dialogs, toolbar, views
        bar = window.menuBar()
        self._fill_project(bar.addMenu("&Project"), window)
        self._fill_edit(bar.addMenu("&Edit"))
        bar.addMenu(toolbar.cameras)
        self._objects = bar.addMenu("&Objects")
        self._objects.addActions(corrections)
        self._objects.addSeparator()
        self._fill_objects(self._objects)
        self._fill_model(bar.addMenu("&Model"))
        bar.addMenu(OutputMenu(bench.outputs, window))
        self._view = bar.addMenu("&View")
        self._fill_view(self._view)
        make_action(bar.addMenu("&Help"), "Mouse and &keys", dialogs.explain_keys, "keyboard", "F1")

        toolbar.add(self.train)
        toolbar.add_gap()
        toolbar.add(self.review)
        toolbar.add(self.finding)
        toolbar.addSeparator()
        toolbar.add(self.undo, with_text=False)
        toolbar.add(self.redo, with_text=False)
        views.large.menu_requested.connect(self._pop_up_objects)
        bench.changed.connect(self._refresh)
        self._refresh()

    def offer_panel(self, title: str, panel: QWidget, keys: str) -> None:
        action = make_action(
            self._view, title, lambda: panel.setVisible(panel.isHidden()), "", keys
        )
        action.setCheckable(True)
        self._view.aboutToShow.connect(lambda: action.setChecked(not panel.isHidden()))

    def _fill_project(self, menu: QMenu, window: QWidget) -> None:
        dialogs, add = self._dialogs, partial(make_action, menu)
        add("&New…", dialogs.new_project, "folder-plus-outline", Standard.New)
        add("&Open…", dialogs.open_project, "folder-open-outline", Standard.Open)
        self.recent = menu.addMenu("Open &recent")
        menu.aboutToShow.connect(self._list_recent)
        self._folder = add("Show its &folder", self._show_folder)
        menu.addSeparator()
        add("&Import a dataset…", dialogs.import_dataset, "import", "Ctrl+I")
        self._export = add("&Export…", dialogs.export, "export", "Ctrl+E")
        menu.addSeparator()
        add("&Quit", window.close, keys="Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_edit(self, menu: QMenu) -> None:
        projects, add = self._bench.projects, partial(make_action, menu)
        self.undo = add("&Undo", self._bench.collecting.undo, "undo", Standard.Undo)
        self.redo = add("&Redo", projects.redo, "redo", Standard.Redo)
        menu.addSeparator()
        tip = "Look through the samples and sessions, and fix their labels"
        self.review = add("Re&view…", self._dialogs.review, "image-multiple-outline", "Ctrl+G", tip)

    def _fill_objects(self, menu: QMenu) -> None:
        boxes, add = self._bench.boxes, partial(make_action, menu)
        add("Type a &name", self._toolbar.start_typing, "rename-box", "F2")
        self.follow = add("&Follow the object", boxes.follow_selected, "target", "F")
        self.remove = add("&Remove the box", boxes.remove_selected, "close", Standard.Delete)
        self.remove.setShortcuts([QKeySequence(Standard.Delete), QKeySequence("Backspace")])
        menu.addSeparator()
        add("Add a &box", boxes.add_in_middle, "vector-square-plus", "B")
        add("Remove &all boxes", boxes.remove_all)
        add("Select the ne&xt", partial(boxes.select_next, 1), keys="N")
        add("Select the &previous", partial(boxes.select_next, -1), keys="Shift+N")
        add("Select n&one", self._select_none, keys="Esc")
        menu.addSeparator()
        menu.addActions([self._toolbar.record, self._toolbar.record_recognised])
        tip = "Range, region of interest and your own coordinates"
        self.finding = add("F&inding…", self._dialogs.scene_settings, "scan-helper", "Ctrl+F", tip)

    def _fill_model(self, menu: QMenu) -> None:
        dialogs, add = self._dialogs, partial(make_action, menu)
        tip = "Fine-tune the networks on this project, in the background"
        self.train = add("&Train…", dialogs.train, "chart-line", "Ctrl+T", tip)
        self._refit = add("&Refit on all samples", self._bench.models.refit, "refresh", "F5")
        self._evaluate = add("&Evaluate…", dialogs.evaluate, "clipboard-check-outline")

    def _fill_view(self, menu: QMenu) -> None:
        views = self._views
        large = menu.addMenu("&Large view")
        self._shown: dict[str, QAction] = {}
        for number, (key, title) in enumerate(VIEW_TITLES.items(), start=1):
            make_action(large, title, partial(views.make_large, key), keys=str(number))
            self._shown[key] = make_action(menu, title, partial(views.toggle, key))
            self._shown[key].setCheckable(True)
        menu.aboutToShow.connect(self._tick_views)
        menu.addSeparator()
        self._offer_choice(menu, "&3D boxes", "3d boxes", "D")
        self._offer_choice(menu, "Hide &unknown objects", "hide unknown", "U")
        menu.addSeparator()
        make_action(menu, "&Whole picture", views.reset_zoom, "fit-to-screen-outline", "0")
        menu.addSeparator()

    def _offer_choice(self, menu: QMenu, title: str, choice: Choice, keys: str) -> None:
        action = make_action(
            menu, title, partial(self._bench.view_choices.toggle, choice), keys=keys
        )
        action.setCheckable(True)
        action.setChecked(choice in self._bench.view_choices)

    def _tick_views(self) -> None:
        for key, action in self._shown.items():
            action.setChecked(key in self._views.keys)

    def _list_recent(self) -> None:
        self.recent.clear()
        for folder in Preferences().recent_projects():
            make_action(
                self.recent, menu_text(str(folder)), partial(self._dialogs.open_existing, folder)
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def _show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._bench.projects.project.folder.absolute()))

    def _select_none(self) -> None:
        self._bench.boxes.select(None)
        self._views.large.setFocus()

    def _pop_up_objects(self, track_id: int | None, position: QPoint) -> None:
        self._bench.boxes.select(track_id, to_name=False)
        self._objects.popup(position)

    def _refresh(self) -> None:
        overview, track = self._bench.projects.overview, self._bench.boxes.selection()
        watching = self._bench.collecting.activity is Activity.WATCHING
        saving = self._bench.collecting.saving.busy
        self.undo.setEnabled(watching and (saving or overview.undo is not None))
        self.redo.setEnabled(watching and not saving and overview.redo is not None)
        for action, verb, edit in (
            (self.undo, "Undo", overview.undo),
            (self.redo, "Redo", overview.redo),
        ):
            action.setText(f"&{verb} {menu_text(shortened(edit or '', 60))}".strip())
            action.setToolTip(
                plain_tooltip(f"{verb} {edit}" if edit else f"Nothing to {verb.lower()}")
            )
        self.follow.setEnabled(track is not None and track.kind != "followed")
        self.remove.setEnabled(track is not None and track.kind != "found")
        self._folder.setEnabled(bool(overview.sessions))
        self._evaluate.setEnabled(self._bench.models.versions.active_id is not None)
        for action in (self._export, self._refit):
            action.setEnabled(bool(overview.classes))
