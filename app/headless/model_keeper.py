"""Giving a pipeline its model, and another whenever the project's active one changes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from core.engines.choice import open_engine
from core.engines.engine import Engine
from core.models.model import Model
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from training.versions.opening import NothingLeft, Say, open_model

WATCH_S = 0.25


class ModelKeeper:
    def __init__(self, project: Project, pipeline: Pipeline, device: str, say: Say) -> None:
        self._project, self._pipeline, self._device, self._say = project, pipeline, device, say
        self._store = ModelStore(project)
        self._engine: Engine | None = None
        self._lock = threading.RLock()
        self._revision, self._classes = -1, dict[int, str]()
        self._loaded_for: object = None

    def load(self, model_id: int | None = None, progress: Progress = quietly) -> None:
        """The active one by default, if there is one."""
        with self._lock:
            self._loaded_for = self._stamp()
            if model_id is None and self._store.active_id() is None:
                self._pipeline.recognizer = None
                self._say(
                    f"{self._project.folder} has no model yet, so every object is unknown. "
                    "Teach objects in the window, or run `import` and then `train`."
                )
                return
            model = open_model(self._project, model_id, self._device, progress, self._say)
            engine = self._engine
            if engine is None or engine.streams.key != model.streams.key:
                engine = open_engine(model.streams, self._device, progress)
            self.use(model, engine)

    def use(self, model: Model, engine: Engine) -> None:
        with self._lock:
            self._engine = engine
            strictness = self._project.settings().strictness
            self._pipeline.recognizer = Recognizer(model, engine, strictness)

    @contextmanager
    def following(self) -> Iterator[None]:
        """Models are opened on another thread, and the one before names objects meanwhile."""
        stop = threading.Event()
        threading.Thread(target=self._follow, args=(stop,), name="following", daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def describe(self) -> str:
        if (recognizer := self._pipeline.recognizer) is None:
            return ""
        engine = recognizer.engine
        return f"Model {recognizer.model.card.id} on {engine.name}. {engine.note}".strip()

    def _follow(self, stop: threading.Event) -> None:
        complaint = ""
        while not stop.wait(WATCH_S):
            try:
                with self._lock:
                    if self._stamp() != self._loaded_for:
                        self.load()
                        complaint = ""
            except (UserError, OSError) as error:
                if isinstance(error, NothingLeft):
                    self._pipeline.recognizer = None
                if complaint != (complaint := str(error)):
                    self._say(complaint)

    def _stamp(self) -> object:
        """A class that is renamed or deleted changes what a version says."""
        if (revision := self._project.revision()) != self._revision:
            self._classes = {each.id: each.name for each in self._project.classes()}
            self._revision = revision
        return self._store.readable_active_id(), self._classes
