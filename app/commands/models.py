"""The `models` command: list the model versions, make one active, or delete one."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.commands.shared.options import ProjectOption
from app.commands.shared.terminal import say
from core.system.errors import UserError
from core.system.wording import percent

if TYPE_CHECKING:
    from core.models.model import ModelCard
    from core.project.versions.store import ModelStore


def models(
    *,
    action: Annotated[
        Literal["use", "delete"] | None, typer.Argument(metavar="[use|delete]")
    ] = None,
    model_id: Annotated[int | None, typer.Argument(metavar="[ID]")] = None,
    project: ProjectOption,
) -> None:
    """List the model versions. `models use ID` makes one active; `models delete ID` deletes one."""
    from core.project.versions.store import ModelStore

    store = ModelStore(project)
    if action is None:
        _list(store)
    elif model_id is None:
        raise UserError(f"Say which model to {action}, as in `models {action} 3`.")
    elif action == "use":
        store.activate(model_id)
        say(f"Model {model_id} is now active.")
    else:
        from training.versions.cleanup import delete_version

        delete_version(project, model_id)
        say(f"Deleted model {model_id}.")
    _say_how_the_active_one_stands(store)


def _list(store: "ModelStore") -> None:
    store.project.classes()  # refuses a project from a newer version
    active = store.readable_active_id()  # damage is told below, as its remedy needs the list
    versions = store.versions()
    if not versions:
        folder = store.project.folder
        say(f"{folder} has no models yet. Teach objects in the window, or run `train`.")
        return
    print(f"    ID  {'Created':<16}  Classes  Samples  Recipe and validation")
    for number, card in versions.items():
        summary = card if isinstance(card, UserError) else _summary(card)
        print(f"{'*' if number == active else ' '} {number:>4}  {summary}")


def _say_how_the_active_one_stands(store: "ModelStore") -> None:
    from training.versions.opening import out_of_date_warning

    try:
        if (active := store.active_id()) is None:
            return
        if active not in store.ids():
            raise UserError(f"The active model, {active}, is gone. Choose with `models use ID`.")
        model = store.read(active)
        if not model.card.is_runnable:
            say(f"Model {active} is from another release, and will be refitted when it is used.")
        if warning := out_of_date_warning(store.project, model):
            say(warning)
    except UserError as error:
        say(str(error))


def _summary(card: "ModelCard") -> str:
    score = "not validated"
    if (checked := card.validation) and card.score is not None:
        score = f"{percent(card.score)} on {checked.samples:,} samples"
        score += f" ({checked.split})"
    recipe = card.recipe + (" (shortened)" if card.shortened else "")
    counts = f"{len(card.classes):>7}  {card.samples:>7,}"
    return f"{card.created.astimezone():%Y-%m-%d %H:%M}  {counts}  {recipe}, {score}"
