"""Opening a model version for use: refitted if it must be, and without deleted classes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from core.engines.choice import open_engine
from core.engines.engine import Engine
from core.models.model import Model
from core.models.streams import Streams
from core.project.project import Project
from core.project.versions.staleness import is_out_of_date
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from core.system.wording import counted

Say = Callable[[str], object]


class NothingLeft(UserError):
    """All that a model knew has been deleted from its project."""


def open_model(
    project: Project,
    model_id: int | None,
    device: str = "auto",
    progress: Progress = quietly,
    say: Say = lambda _: None,
) -> Model:
    """The active one by default. `say` hears if it was refitted, or is behind the samples."""
    stored = ModelStore(project).read(model_id)
    engine_for = partial(open_engine, device=device, progress=progress)
    model = made_usable(project, stored, engine_for, progress, say)
    if warning := out_of_date_warning(project, model):
        say(warning)
    return model


def made_usable(
    project: Project,
    model: Model,
    engine_for: Callable[[Streams], Engine],
    progress: Progress,
    say: Say,
) -> Model:
    if not model.card.is_runnable:
        from training.versions import migration  # fitting is slow to import

        if not (samples := migration.samples_to_refit(project, model)):
            raise NothingLeft(
                f"Model {model.card.id} {migration.CAUSE}, and none of its samples is left to "
                "refit it from. Restore them from the trash, or teach or import them again."
            )
        engine = engine_for(model.streams)
        model, note = migration.migrate(project, model, samples, engine, progress)
        say(note)
    deleted = _deleted_classes(project, model)
    if len(deleted) == len(model.card.classes):
        raise NothingLeft(
            f"Every class of model {model.card.id} has been deleted. Undo that, or teach or "
            "import objects and run `train`."
        )
    return replace(model, heads=model.heads.without(deleted)) if deleted else model


def out_of_date_warning(project: Project, model: Model) -> str | None:
    if _is_blank(project) or not is_out_of_date(model, project):
        return None
    warning = f"Model {model.card.id} is out of date: the samples have changed since it learnt."
    if deleted := _deleted_classes(project, model):
        warning += f" It leaves out {counted(len(deleted), 'deleted class')}."
    return f"{warning} Run `train` for one that has learnt them."


def _deleted_classes(project: Project, model: Model) -> list[int]:
    """Their places among the model's."""
    if _is_blank(project):
        return []
    present: set[int | None] = {each.id for each in project.classes()}
    if not model.card.automatic:  # in a refit, a class has no id only if it went meanwhile
        present.add(None)
    return [place for place, each in enumerate(model.card.classes) if each.id not in present]


def _is_blank(project: Project) -> bool:
    """As where only `models/` was copied to another machine."""
    return project.revision() == 0
