"""One project's slow calls to its model, for worker threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from app.demo.project import ensure_demo_project
from core.project.project import Project
from core.system.progress import Progress

if TYPE_CHECKING:
    from training.teach import Learner, Loaded

WAIT_S = 0.1


class Learning:
    """Callers take turns with one `Learner`, and so share its engine."""

    def __init__(self, project: Project, device: str) -> None:
        self._project, self._device = project, device
        self._learner: Learner | None = None
        self._lock = threading.Lock()

    def load(self, progress: Progress) -> "Loaded":
        with self._turn(progress) as learner:
            ensure_demo_project(self._project, self._device, progress)
            return learner.load(progress)

    def is_behind(self, progress: Progress) -> bool:
        """As when the window closed before a refit, or a command has added samples."""
        from core.project.versions.refitting import needs_refit

        with self._turn(progress) as learner:
            return needs_refit(learner.store)

    def catch_up(self, session_id: int | None, progress: Progress) -> None:
        with self._turn(progress) as learner:
            learner.cache_features(session_id, progress)

    def refit(self, progress: Progress) -> "Loaded":
        with self._turn(progress) as learner:
            return learner.refit(progress)

    def follow_edit(self, progress: Progress) -> "Loaded":
        with self._turn(progress) as learner:
            return learner.follow_edit(progress)

    def use(self, model_id: int, keep_taught: bool, progress: Progress) -> "Loaded":
        with self._turn(progress) as learner:
            return learner.use(model_id, progress, keep_taught=keep_taught)

    def suspects(self, progress: Progress) -> dict[str, float]:
        with self._turn(progress) as learner:
            return learner.suspects(progress)

    @contextmanager
    def _turn(self, progress: Progress) -> Iterator["Learner"]:
        from training.teach import Learner  # too slow for the GUI thread

        while not self._lock.acquire(timeout=WAIT_S):
            progress("Waiting for the model", 0, 0)
        try:
            self._learner = self._learner or Learner(self._project, self._device)
            yield self._learner
        finally:
            self._lock.release()
