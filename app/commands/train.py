"""The `train` command: make a new model version from the project's samples."""

from typing import Annotated

import typer

from app.commands.shared.job_options import JobOption, reporting
from app.commands.shared.options import DeviceOption, FolderOption, JsonOption
from app.commands.shared.recipe_options import (
    ClassesOption,
    DepthOnlyOption,
    IterationsOption,
    RecipeOption,
    SetOption,
    class_names,
)

ResumeOption = Annotated[
    bool, typer.Option("--resume", help="Go on with an interrupted run; on its own, the latest.")
]
NoActivateOption = Annotated[
    bool, typer.Option("--no-activate", help="Save the model, but keep the active one.")
]


def train(
    *,
    recipe_name: RecipeOption = None,
    settings: SetOption = None,
    iterations: IterationsOption = None,
    resume: ResumeOption = False,
    classes: ClassesOption = None,
    depth_only: DepthOnlyOption = False,
    no_activate: NoActivateOption = False,
    as_json: JsonOption = False,
    job: JobOption = None,
    device: DeviceOption = "auto",
    folder: FolderOption,
) -> None:
    """Train a model, and make it active unless it validates worse than the active one."""
    with reporting(job) as reporter:
        from core.project.project import Project
        from training.recipes.files import load_recipe
        from training.recipes.request import TrainingRequest
        from training.runs.workspace import latest_request
        from training.train import train as train_model

        project = Project(folder)
        if resume and not (recipe_name or settings or iterations or classes or depth_only):
            request = latest_request(project)
        else:
            request = TrainingRequest(
                recipe=load_recipe(recipe_name or "quick", settings or ()),
                iterations=iterations,
                classes=class_names(classes or (), [each.name for each in project.classes()]),
                depth_only=depth_only,
            )
        outcome = train_model(
            project,
            request,
            device=device,
            resume=resume,
            activate=not no_activate,
            reporter=reporter,
        )
        reporter.conclude(
            outcome.summary,
            model_id=outcome.model_id,
            comparison=outcome.comparison,
            saved_accuracy=outcome.by_stage(request.recipe),
        )
    print(outcome.model_dump_json() if as_json else f"{outcome.summary}\n{outcome.verdict}")
