"""Teaching from a program, one view at a time."""

import time

from core.engines.engine import Engine
from core.frame import Frame, Region
from core.models.model import Model
from core.project.lesson import Lesson
from core.project.project import Project
from core.system.errors import UserError
from training.teach import Learner

POLL_S = 0.01


class Teacher:
    """Views of one object in a row are one lesson, as they are in the window."""

    def __init__(self, project: Project, device: str) -> None:
        self._project, self._learner = project, Learner(project, device)
        self._lesson: Lesson | None = None
        self._subject: object = None

    def teach(self, label: str, frame: Frame, region: Region) -> tuple[Model, Engine]:
        """Returns once the view is on disk, and the active model has learnt it."""
        subject = label, frame.bounds, frame.intrinsics
        if self._lesson is None or subject != self._subject or not self._is_kept(self._lesson):
            self.finish()
            self._lesson, self._subject = Lesson(self._project, label), subject
        before = self._lesson.status().saved
        self._lesson.add(frame, [(label, region)], wait=True)
        while (status := self._lesson.status()).saved == before:
            if status.error:
                raise UserError(status.error)
            time.sleep(POLL_S)
        loaded = self._learner.refit()
        if loaded.model is None:
            raise UserError(f"“{label}” was deleted from the project before it was learnt.")
        return loaded.model, loaded.engine

    def finish(self) -> None:
        lesson, self._lesson = self._lesson, None
        if lesson:
            lesson.stop()

    def _is_kept(self, lesson: Lesson) -> bool:
        """Not once it has failed, or another program has undone it."""
        kept = {each.id for each in self._project.sessions()}
        return not lesson.status().error and lesson.session_id in kept
