"""Everything that the window works with, and how a change in one part reaches the others."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.demo.project import project_for
from app.window.state.boxes import BoxState
from app.window.state.camera import Source, SourceState
from app.window.state.collecting import CollectingState
from app.window.state.correcting import CorrectingState
from app.window.state.live import LiveState
from app.window.state.models import ModelState
from app.window.state.outputs import OutputState
from app.window.state.projects import ProjectState
from app.window.state.segmenting import SegmenterState
from app.window.state.view_choices import ViewChoices
from core.cameras.camera import CameraState
from core.system.errors import UserError


class Workbench(QObject):
    changed = Signal()  # anything that a button or the notice depends on
    problem = Signal(str)

    def __init__(self, camera: str | None, folder: Path | None, device: str) -> None:
        """With no `folder`, the project goes with the camera: the demo has one of its own."""
        super().__init__()
        self.device = device
        self._chosen_folder = folder
        self.projects = ProjectState(project_for(camera, folder), self)
        self.live = LiveState(self)
        self.boxes = BoxState(self.live)
        self.camera = SourceState(self.live.pipeline, self)
        self.models = ModelState(self.projects, self.live.pipeline, device, self)
        self.segmenter = SegmenterState(self.live.pipeline, device, self)
        self.collecting = CollectingState(self.projects, self.live, self.boxes, self.models)
        self.outputs = OutputState(self.live.pipeline, self.camera, self.models, self)
        self.view_choices = ViewChoices(self)
        self.correcting = CorrectingState(self.projects, self.live, self.boxes)
        self._camera_settings = self.projects.settings.camera

        for signal in (
            self.live.settled,
            self.camera.status_changed,
            self.projects.changed,
            self.models.changed,
            self.models.listed,
            self.segmenter.changed,
            self.collecting.changed,
        ):
            signal.connect(self.changed)
        self.projects.problem.connect(self.problem)
        self.collecting.problem.connect(self.problem)
        self.outputs.problem.connect(self.problem)
        self.projects.settings_changed.connect(self._apply_settings)
        self.live.picture.connect(self._load_model_once_needed)
        self.models.changed.connect(self._load_segmenter_once_needed)
        self.camera.status_changed.connect(self._stop_collecting_without_frames)
        self._apply_settings()
        self.projects.refresh()

    def choose_camera(self, name: str) -> None:
        if self._open(project_for(name, self._chosen_folder)):
            self.start_camera(Source(name))

    def start_camera(self, source: Source) -> None:
        """Unlike `choose_camera`, this stays in the project."""
        self.collecting.stop()
        self.boxes.remove_all()
        self._camera_settings = self.projects.settings.camera
        self.camera.start(source, self._camera_settings)

    def open_project(self, folder: Path) -> None:
        if self._open(folder):
            self._chosen_folder = folder
            self._load_model_once_needed()

    def close(self) -> None:
        self.outputs.close()
        self.camera.close()
        self.models.close()
        self.segmenter.work.abandon()
        self.collecting.close()
        self.live.close()
        self.projects.close()

    def _open(self, folder: Path) -> bool:
        if folder == self.projects.project.folder:
            return True
        self.collecting.stop()
        try:
            self.projects.open(folder)
        except (UserError, OSError) as error:
            self.problem.emit(str(error))
            return False
        return True

    def _apply_settings(self) -> None:
        settings, feed = self.projects.settings, self.camera.feed
        self.live.pipeline.set_scene_settings(settings.scene)
        self._load_segmenter_once_needed()
        is_live = feed is not None and not feed.is_recording
        if is_live and self.camera.source and settings.camera != self._camera_settings:
            self.start_camera(self.camera.source)

    def _load_model_once_needed(self) -> None:
        """Not before there is a picture: it would slow the first one, and may need a download."""
        if not self.models.started and self.live.frame() is not None:
            self.models.load(then=self.projects.refresh)  # the demo fills its project meanwhile

    def _load_segmenter_once_needed(self) -> None:
        """After the model, whose names matter more."""
        is_its_turn = self.models.started and not self.models.work.busy
        if is_its_turn and self.projects.settings.scene.look_closely and not self.segmenter.failure:
            self.segmenter.load()

    def _stop_collecting_without_frames(self) -> None:
        if self.camera.state in (CameraState.FAILED, CameraState.ENDED):
            self.collecting.stop()
