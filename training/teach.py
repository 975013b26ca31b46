"""Keeping the active model in step with what the user teaches, by refitting only its heads."""

from contextlib import suppress
from dataclasses import dataclass

from core.engines.choice import open_engine
from core.engines.engine import Engine
from core.models.model import Model
from core.models.stream_files import pretrained_streams
from core.models.streams import Streams
from core.project.contents import learnable
from core.project.project import Project
from core.project.versions.refitting import needs_refit, up_to_date_versions
from core.project.versions.staleness import is_out_of_date
from core.project.versions.store import ModelStore
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from training.datasets.holdout import evenly_thinned
from training.features.extraction import Extraction, extract, feature_cache
from training.guiding import guidance_from
from training.heads.fitting import fit_heads, label_doubts
from training.recipes.files import load_recipe
from training.versions.cleanup import clean_up
from training.versions.opening import NothingLeft, made_usable

DEFAULT_RECIPE = "quick"
REFIT_MARK = " + taught"
MOST_REFITTED = 2000  # samples, so that the user does not wait; `train` uses them all


@dataclass(frozen=True)
class Loaded:
    model: Model | None  # None also while all of the active model's classes are deleted
    engine: Engine
    note: str = ""  # for the user, if the model had to be refitted for this release


class Learner:
    """Every call blocks. One thread at a time may call it."""

    def __init__(self, project: Project, device: str = "auto") -> None:
        self.project, self.store, self._device = project, ModelStore(project), device
        self._engine: Engine | None = None

    def load(self, progress: Progress = quietly) -> Loaded:
        """The active model, or with none, the engine that the next one will use."""
        stored = self._active()
        if stored:
            with suppress(NothingLeft):
                return self._opened(stored, progress)
        return Loaded(None, self._engine_for(stored, progress))

    def cache_features(self, session_id: int | None, progress: Progress = quietly) -> None:
        """Of one session's samples, or all, while the user teaches, so `refit` is quick."""
        engine = self._engine or self._teachable(progress)[1]
        self._extract(learnable(self.project.samples(session_id)), engine, progress)

    def refit(self, progress: Progress = quietly) -> Loaded:
        """Make sure that the active model has learnt all the samples."""
        return self._refit(*self._teachable(progress), progress)

    def follow_edit(self, progress: Progress = quietly) -> Loaded:
        """Refit, unless the edit changed nothing that is learnt, as a new name does not."""
        base, engine = self._teachable(progress)
        if base and not needs_refit(self.store):
            return self.load(progress)
        return self._refit(base, engine, progress)

    def up_to_date(self, progress: Progress = quietly) -> Loaded:
        """A model that knows every sample. If the active one does not, it is left as it is."""
        base, engine = self._teachable(progress)
        if base and not (base.card.left_out or is_out_of_date(base, self.project)):
            return self._opened(base, progress)
        return Loaded(self._fit(base, engine, progress, save=False), engine)

    def use(self, model_id: int, progress: Progress = quietly, keep_taught: bool = False) -> Loaded:
        """Activate a version. `keep_taught` refits it first if the samples have changed since."""
        model = self.store.read(model_id)
        if keep_taught and is_out_of_date(model, self.project):
            return self._refit(model, self._engine_for(model, progress), progress)
        loaded = self._opened(model, progress)
        self.store.activate(model_id)
        return loaded

    def suspects(self, progress: Progress = quietly) -> dict[str, float]:
        """For each sample's key, the chance that its label is wrong."""
        engine = self._teachable(progress)[1]
        found = self._extract(self.project.samples(), engine, progress)
        if not found.samples:
            return {}
        doubts = label_doubts(found.features, found.samples, engine.streams.architecture)
        return {each.key: float(doubt) for each, doubt in zip(found.samples, doubts, strict=True)}

    def _active(self) -> Model | None:
        active = self.store.active_id()
        return None if active is None else self.store.read(active)

    def _opened(self, stored: Model, progress: Progress) -> Loaded:
        engine = self._engine_for(stored, progress)
        notes: list[str] = []
        model = made_usable(self.project, stored, lambda _: engine, progress, notes.append)
        return Loaded(model, engine, " ".join(notes))

    def _teachable(self, progress: Progress) -> tuple[Model | None, Engine]:
        """The samples are the truth, so an active model that cannot be opened is built anew."""
        try:
            base = self._active()
            return base, self._engine_for(base, progress)
        except UserError:
            return None, self._engine_for(None, progress)

    def _refit(self, base: Model | None, engine: Engine, progress: Progress) -> Loaded:
        """With no samples the active version stays, so that undo finds its streams."""
        before = self.store.readable_active_id()
        loaded = self._fitted_before(base, progress)
        if loaded is None:
            loaded = Loaded(self._fit(base, engine, progress), engine)
        if loaded.model is None:
            return loaded
        if (
            self.store.readable_active_id() != before
        ):  # a command or another window has chosen meanwhile
            return self.load(progress)
        self.store.activate(loaded.model.card.id, automatic=True)
        clean_up(self.project)
        return loaded

    def _fitted_before(self, base: Model | None, progress: Progress) -> Loaded | None:
        """A version of the same streams that fits the samples, as after an undo."""
        for model in up_to_date_versions(self.store):
            if base is None or _networks_of(model) == _networks_of(base):
                with suppress(UserError):
                    for file in () if base else model.streams.files.values():
                        file.verified()
                    return self._opened(model, progress)
        return None

    def _fit(
        self, base: Model | None, engine: Engine, progress: Progress, save: bool = True
    ) -> Model | None:
        found = self._extract(learnable(self.project.samples()), engine, progress)
        if not found.samples:
            return None
        progress("Fitting the heads", 0, 0)
        streams = base.streams if base else _default_streams(progress)
        rows = evenly_thinned(found.samples, MOST_REFITTED)
        chosen = [found.samples[row] for row in rows]
        advice = self.project.advice()
        guidance = guidance_from(advice, lambda: engine, feature_cache(self.project))
        return (self.store.save if save else self.store.unsaved)(
            streams,
            fit_heads(found.features[rows], chosen, streams.architecture, guidance),
            recipe=(base.card.recipe.removesuffix(REFIT_MARK) if base else DEFAULT_RECIPE)
            + REFIT_MARK,
            samples=found.samples,
            advice=advice,
            validation=None,
            shortened=bool(base and base.card.shortened),
            automatic=True,
        )

    def _engine_for(self, model: Model | None, progress: Progress) -> Engine:
        streams = model.streams if model else _default_streams(progress)
        if self._engine is None or self._engine.streams.key != streams.key:
            self._engine = open_engine(streams, self._device, progress)
        return self._engine

    def _extract(self, samples: list[Sample], engine: Engine, progress: Progress) -> Extraction:
        return extract(samples, engine, feature_cache(self.project) if samples else None, progress)


def activate_keeping_classes(
    project: Project, model_id: int, device: str = "auto", progress: Progress = quietly
) -> int:
    """Activate a version with all that was taught since it began, and say which is now active."""
    learner = Learner(project, device)
    if is_out_of_date(learner.store.read(model_id), project):
        learner.use(model_id, progress, keep_taught=True)
    else:
        learner.store.activate(model_id, automatic=True)  # with no need to open an engine
    return learner.store.active_id() or model_id


def _networks_of(model: Model) -> object:
    return model.streams.key, model.card.streams


def _default_streams(progress: Progress) -> Streams:
    return pretrained_streams(load_recipe(DEFAULT_RECIPE).architecture, progress)
