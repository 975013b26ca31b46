"""The main window, which lays out the panels and connects them to the workbench."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QScrollArea, QSplitter, QWidget

from app.window.dialog_opener import DialogOpener
from app.window.kit.tasks import Task
from app.window.kit.widgets import show_problem, size_within_screen
from app.window.live.camera_menu import CameraMenu
from app.window.live.centre import Centre
from app.window.live.corrections import Corrections
from app.window.live.display import LiveDisplay
from app.window.live.object_panel import ObjectPanel
from app.window.live.project_panel import ProjectPanel
from app.window.live.status_bar import StatusBar
from app.window.live.toolbar import ToolBar
from app.window.menus import Menus
from app.window.state.preferences import Preferences
from app.window.state.workbench import Workbench
from app.window.state.workers.pictures import DEFAULT_VIEWS

FIRST_SIZE = (1340, 900)  # in which the pictures fill the middle column
COLUMN_WIDTHS = [250, 780, 310]


class MainWindow(QMainWindow):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        bench.setParent(self)
        self.dialogs = DialogOpener(bench, self)
        self.cameras = CameraMenu(self)
        self.centre = Centre(bench, self.cameras)
        self.views = self.centre.views
        self.project_panel = ProjectPanel(bench)
        self.corrections = Corrections(bench)
        self.object_panel = ObjectPanel(self.corrections)
        self.toolbar = ToolBar(bench, self.cameras, self.views.large)
        self.status = StatusBar(bench)
        self.menus = Menus(
            self, bench, self.dialogs, self.toolbar, self.views, self.corrections.actions()
        )
        LiveDisplay(bench, self.views, self.object_panel, self)

        self._panels = {"project": self.project_panel, "object": _scrolling(self.object_panel)}
        self._columns = QSplitter(childrenCollapsible=False)
        for column in (self._panels["project"], self.centre, self._panels["object"]):
            self._columns.addWidget(column)
        self._columns.setStretchFactor(1, 1)
        self.setCentralWidget(self._columns)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.menus.offer_panel("&Project panel", self._panels["project"], "F9")
        self.menus.offer_panel("&Object panel", self._panels["object"], "F10")

        bench.problem.connect(lambda message: show_problem(self, message))
        bench.projects.switched.connect(self._name_project)
        self.toolbar.space.watch(self, self.views.large, self.project_panel.classes.list)
        self.toolbar.refused.connect(self.centre.guide.warn)
        self.project_panel.class_picked.connect(self.toolbar.take_name)
        self.project_panel.review_requested.connect(self.dialogs.review)
        self.project_panel.evaluation_requested.connect(self.dialogs.evaluate)
        self.cameras.settings_requested.connect(self.dialogs.camera_settings)
        self.status.jobs.open_requested.connect(self.dialogs.train)
        self.status.jobs.finished.connect(bench.projects.refresh)
        self._name_project()
        self._restore_layout()
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_path(event):
            event.setDropAction(
                Qt.DropAction.CopyAction
            )  # after a move, its source would delete it
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_path(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.dialogs.open_dropped(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.dialogs.close_all()
        self.bench.close()
        for task in self.findChildren(Task):
            task.cancel()
        self._remember_layout()
        event.accept()

    def _name_project(self) -> None:
        folder = self.bench.projects.project.folder
        self.setWindowTitle(f"{folder.absolute().name} – FusionSight")
        Preferences().note_project(folder)

    def _restore_layout(self) -> None:
        preferences = Preferences()
        if not self.restoreGeometry(preferences.layout("geometry")):
            size_within_screen(self, *FIRST_SIZE)
        if not self._columns.restoreState(preferences.layout("columns")):
            self._columns.setSizes(COLUMN_WIDTHS)
        self.views.arrange(preferences.words("views") or DEFAULT_VIEWS)
        for name, panel in self._panels.items():
            panel.setHidden(name in preferences.words("hidden"))

    def _remember_layout(self) -> None:
        preferences = Preferences()
        preferences.keep("geometry", self.saveGeometry())
        preferences.keep("columns", self._columns.saveState())
        preferences.keep("views", self.views.keys)
        preferences.keep("hidden", [name for name, each in self._panels.items() if each.isHidden()])


def _dropped_path(event: QDropEvent) -> Path | None:
    files = (url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
    return next(map(Path, files), None)


def _scrolling(panel: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setMinimumWidth(COLUMN_WIDTHS[-1] - 30)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(panel)
    return area
