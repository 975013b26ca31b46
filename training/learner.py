"""Keeping the active model in step with what the user teaches, by refitting only its heads."""

from dataclasses import dataclass

from core.engines.choice import open_engine
from core.engines.engine import Engine
from core.errors import UserError
from core.models.model import Model
from core.models.store import ModelStore
from core.models.streams import Streams, pretrained_streams
from core.progress import Progress, quietly
from core.project.project import Project
from training.features import Extraction, extract, feature_cache
from training.heads import fit_heads, label_doubts
from training.holdout import evenly_thinned
from training.recipe_files import load_recipe

DEFAULT_RECIPE = "quick"
REFIT_MARK = " + taught"
MOST_REFITTED = 2000  # samples, so that the user does not wait; `train` uses them all


@dataclass(frozen=True)
class Loaded:
    model: Model | None
    engine: Engine


class Learner:
    """Every call blocks. One thread at a time may call it."""

    def __init__(self, project: Project, device: str = "auto") -> None:
        self.project, self.store, self._device = project, ModelStore(project), device
        self._engine: Engine | None = None

    def load(self, progress: Progress = quietly) -> Loaded:
        """The active model, or with none, the engine that the first one will use."""
        active = self.store.active_id()
        model = None if active is None else self.store.load(active)
        return Loaded(model, self._engine_for(model, progress))

    def catch_up(self, session_id: int | None, progress: Progress = quietly) -> None:
        """Look at one session's samples, or all, while the user teaches, so `refit` is quick."""
        self._extract(self._engine or self._teachable(progress).engine, progress, session_id)

    def refit(self, progress: Progress = quietly) -> Loaded:
        """Make new heads for the active streams from the samples, and activate them."""
        return self._refit(self._teachable(progress), progress)

    def use(self, model_id: int, progress: Progress = quietly, keep_taught: bool = False) -> Loaded:
        """Activate a version. `keep_taught` refits it first if the samples have changed since."""
        model = self.store.load(model_id)
        loaded = Loaded(model, self._engine_for(model, progress))
        if keep_taught:
            readable = self._extract(loaded.engine, progress).samples
            if not self.store.is_up_to_date(model, readable):
                return self._refit(loaded, progress)
        self.store.activate(model_id)
        return loaded

    def suspects(self, progress: Progress = quietly) -> dict[str, float]:
        """For each sample's key, the chance that its label is wrong."""
        engine = self._teachable(progress).engine
        found = self._extract(engine, progress)
        if not found.samples:
            return {}
        doubts = label_doubts(found.features, found.samples, engine.streams.architecture)
        return {each.key: float(doubt) for each, doubt in zip(found.samples, doubts, strict=True)}

    def _teachable(self, progress: Progress) -> Loaded:
        """The samples are the truth, so an active model that cannot be opened is built anew."""
        try:
            return self.load(progress)
        except UserError:
            return Loaded(None, self._engine_for(None, progress))

    def _refit(self, loaded: Loaded, progress: Progress) -> Loaded:
        base, engine = loaded.model, loaded.engine
        found = self._extract(engine, progress)
        if not found.samples:
            self.store.activate(None)
            return Loaded(None, engine)
        progress("Fitting the heads", 0, 0)
        streams = base.streams if base else engine.streams
        rows = evenly_thinned(found.samples, MOST_REFITTED)
        chosen = [found.samples[row] for row in rows]
        heads = fit_heads(found.features[rows], chosen, streams.architecture)
        model = self.store.save(
            streams,
            heads,
            recipe=(base.card.recipe.removesuffix(REFIT_MARK) if base else DEFAULT_RECIPE)
            + REFIT_MARK,
            samples=found.samples,
            validation=None,
            shortened=bool(base and base.card.shortened),
        )
        self.store.activate(model.card.id)
        return Loaded(model, engine)

    def _engine_for(self, model: Model | None, progress: Progress) -> Engine:
        streams = model.streams if model else _default_streams(progress)
        if self._engine is None or self._engine.streams.key != streams.key:
            self._engine = open_engine(streams, self._device, progress)
        return self._engine

    def _extract(
        self, engine: Engine, progress: Progress, session_id: int | None = None
    ) -> Extraction:
        samples = self.project.samples(session_id)
        return extract(samples, engine, feature_cache(self.project) if samples else None, progress)


def activate_keeping_classes(
    project: Project, model_id: int, device: str = "auto", progress: Progress = quietly
) -> int:
    """Activate a version with all that was taught since it began, and say which is now active."""
    learner = Learner(project, device)
    if learner.store.is_up_to_date(learner.store.load(model_id), project.samples()):
        learner.store.activate(model_id)  # with no need to open an engine
    else:
        learner.use(model_id, progress, keep_taught=True)
    return learner.store.active_id() or model_id


def _default_streams(progress: Progress) -> Streams:
    return pretrained_streams(load_recipe(DEFAULT_RECIPE).architecture, progress)
