"""The demo's own project, which it teaches on first start so that there is something to see."""

from pathlib import Path

from core.cameras.capture.sources import DEMOS
from core.project.project import Project
from core.project.recorder import Recorder
from core.system.errors import UserError
from core.system.files import write_atomically
from core.system.folders import default_project, demo_project
from core.system.progress import Progress

TAUGHT_FILE = "demo-taught"  # written last; from then on the project is the user's to change


def project_for(camera: str | None, folder: Path | None) -> Path:
    """The folder that was asked for, or else the usual one for this camera."""
    if folder is not None:
        return folder
    return demo_project() if camera and camera.lower() in DEMOS else default_project()


def ensure_demo_project(project: Project, device: str, progress: Progress) -> None:
    """Teach the demo's project, carrying on from any interrupted start. Others are left alone."""
    taught = project.folder / TAUGHT_FILE
    if project.folder != demo_project() or taught.exists():
        return
    from training.monitoring.reporter import Reporter
    from training.recipes.files import load_recipe
    from training.recipes.request import TrainingRequest
    from training.train import train

    _record_sessions(project, progress)
    train(
        project,
        TrainingRequest(recipe=load_recipe("quick")),
        device=device,
        reporter=Reporter(progress),
    )
    write_atomically(taught, b"")


def _record_sessions(project: Project, progress: Progress) -> None:
    from core.cameras.demo import TEACHING_FRAMES, teaching_sessions

    recorded = {session.name for session in project.sessions() if session.samples}
    done = 0
    for name, views in teaching_sessions():
        if name in recorded:
            continue
        progress("Photographing the demo's objects", done, TEACHING_FRAMES)
        recorder = Recorder(project, name, undoable=False)
        for frame, labelled in views:
            done += recorder.add(frame, labelled, wait=True)
        if error := recorder.stop().error:
            raise UserError(error)
