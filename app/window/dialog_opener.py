"""Opens the window's dialogs and acts on their answers.

The large ones are imported on first use, to keep them out of the time to the first picture.
"""

from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from app.window.dialogs.camera_settings import CameraSettingsDialog
from app.window.kit.file_dialogs import ask_folder
from app.window.kit.widgets import show_message, show_problem
from app.window.state.workbench import Workbench
from core.cameras.bags.bag import recordings_at
from core.cameras.folders.names import is_part_of_frames
from core.cameras.folders.pairing import pair_files
from core.project.database import DATABASE_FILE
from core.project.project import Project

Dialog = TypeVar("Dialog", bound=QDialog)

KEYS = """\
Click an object, or drag a box around one, to select it.
Hold Space to teach it under the name in the toolbar.

N, Shift+N\tSelect the next or the previous object
B\tAdd a box
Arrows\tMove the selected box; with Shift, resize it
F\tLet the selected box follow its object
Delete\tRemove the selected box
F2\tType a name
X, Y, I\tCorrect its name: not this; this is…; ignore it
1 to 6\tChoose the large view
D, U\tShow 3D boxes; hide unknown objects
Wheel, 0\tZoom, and back; the middle button pans
P , .\tPause a recording; step back and on"""


class DialogOpener:
    def __init__(self, bench: Workbench, window: QWidget) -> None:
        self._bench, self._window = bench, window
        self._of_project: list[QDialog] = []
        bench.projects.switched.connect(self.close_all)

    def close_all(self) -> None:
        for dialog in list(self._of_project):
            dialog.close()

    def new_project(self) -> None:
        ask_folder(self._window, "Choose an empty folder for the new project", self._start_project)

    def open_project(self) -> None:
        ask_folder(self._window, "Open a project", self.open_existing)

    def open_existing(self, folder: Path) -> None:
        if (folder / DATABASE_FILE).is_file():
            self._bench.open_project(folder)
        else:
            show_problem(self._window, f"There is no FusionSight project in {folder}.")

    def open_dropped(self, path: Path) -> None:
        """A project, a recording, or a folder of frames, for which any of its files stands."""
        folder = path if path.is_dir() else path.parent
        if path.is_file() and recordings_at(path):
            self._bench.choose_camera(str(path))
        elif (folder / DATABASE_FILE).is_file():
            self._bench.open_project(folder)
        else:
            is_part = is_part_of_frames(folder.name) and not pair_files(folder).whole_frames
            self._bench.choose_camera(str(folder.parent if is_part else folder))

    def camera_settings(self) -> None:
        projects = self._bench.projects
        dialog = CameraSettingsDialog(projects.settings.camera, self._window)
        dialog.accepted.connect(lambda: projects.change_settings(camera=dialog.settings()))
        dialog.open()

    def scene_settings(self) -> None:
        from app.window.dialogs.scene_settings import SceneSettingsDialog

        projects = self._bench.projects
        if not self._raise_open(SceneSettingsDialog):
            dialog = SceneSettingsDialog(
                projects.settings.scene, self._bench.live.frame, self._window
            )
            dialog.changed.connect(lambda settings: projects.change_settings(scene=settings))
            self._show(dialog)

    def review(self, class_id: int | None = None, session_id: int | None = None) -> None:
        from app.window.review.dialog import ReviewDialog

        bench = self._bench
        if (dialog := self._raise_open(ReviewDialog)) is None:
            dialog = ReviewDialog(
                bench.projects.project, self._window, bench.models.learning.suspects
            )
            dialog.edited.connect(bench.projects.note_edit)
            self._show(dialog)
        if class_id is not None:
            dialog.show_class(class_id)
        if session_id is not None:
            dialog.show_session(session_id)

    def import_dataset(self) -> None:
        from app.window.dialogs.import_dialog import ImportDialog

        dialog = ImportDialog(self._bench.projects.project, self._window)
        dialog.imported.connect(self._bench.projects.note_edit)
        self._show(dialog)

    def export(self) -> None:
        from app.window.dialogs.export_dialog import ExportDialog

        bench = self._bench
        self._show(ExportDialog(bench.projects.project, self._window, bench.device))

    def train(self, job_id: str | None = None) -> None:
        from app.window.wizard.wizard import TrainingWizard

        bench = self._bench
        if job_id is not None or not self._raise_open(TrainingWizard):
            wizard = TrainingWizard(bench.projects.project, bench.device, self._window, job_id)
            wizard.model_chosen.connect(lambda chosen: bench.models.use(chosen, keep_taught=True))
            self._show(wizard)

    def evaluate(self, model_id: int | None = None) -> None:
        from app.window.dialogs.evaluation import EvaluationDialog

        bench = self._bench
        self._show(EvaluationDialog(bench.projects.project, bench.device, self._window, model_id))

    def explain_keys(self) -> None:
        show_message(self._window, "Mouse and keys", KEYS)

    def _start_project(self, folder: Path) -> None:
        if any(not path.name.startswith(".") for path in folder.glob("*")):
            show_problem(self._window, f"{folder} is not empty. Make a new folder for the project.")
        else:
            Project(folder).ensure_created()
            self._bench.open_project(folder)

    def _raise_open(self, kind: type[Dialog]) -> Dialog | None:
        for dialog in self._of_project:
            if isinstance(dialog, kind):
                dialog.raise_()
                dialog.activateWindow()
                return dialog
        return None

    def _show(self, dialog: QDialog) -> None:
        """Beside the window, so that the live view stays usable."""
        self._of_project.append(dialog)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.finished.connect(lambda: self._forget(dialog))
        dialog.show()

    def _forget(self, dialog: QDialog) -> None:
        self._of_project = [other for other in self._of_project if other is not dialog]
