"""The `models` command: list the model versions, or make one active."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.options import ProjectOption
from app.terminal import say
from core.wording import percent

if TYPE_CHECKING:
    from core.models.model import ModelCard


def register(cli: typer.Typer) -> None:
    cli.command()(models)


def models(
    *,
    action: Annotated[Literal["use"] | None, typer.Argument(metavar="[use]")] = None,
    model_id: Annotated[int | None, typer.Argument(metavar="[ID]")] = None,
    folder: ProjectOption,
) -> None:
    """List the model versions, or make one active with `models use ID`."""
    from core.errors import UserError
    from core.models.store import ModelStore
    from core.project.project import Project

    store = ModelStore(Project(folder))
    if action:
        if model_id is None:
            raise UserError("Say which model to use, as in `models use 3`.")
        store.activate(model_id)
        say(f"Model {model_id} is now active.")
        return
    store.project.classes()  # refuses a project from a newer version
    try:
        active = store.active_id()
    except UserError as error:  # its remedy needs the list
        active = None
        say(str(error))
    versions = store.survey()
    if not versions:
        say(f"{folder} has no models yet. Teach objects in the window, or run `train`.")
        return
    print(f"    ID  {'Created':<16}  Classes  Samples  Recipe and validation")
    for number, card in versions.items():
        summary = card if isinstance(card, UserError) else _summary(card)
        print(f"{'*' if number == active else ' '} {number:>4}  {summary}")


def _summary(card: "ModelCard") -> str:
    score = "not validated"
    if checked := card.validation:
        score = f"{percent(checked.accuracy['fused'])} on {checked.samples:,} samples"
        score += f" ({checked.split})"
    recipe = card.recipe + (" (shortened)" if card.shortened else "")
    counts = f"{len(card.classes):>7}  {card.samples:>7,}"
    return f"{card.created.astimezone():%Y-%m-%d %H:%M}  {counts}  {recipe}, {score}"
