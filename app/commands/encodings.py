"""The `encodings` command: which depth encoding names these objects best."""

from pathlib import Path
from typing import Annotated

import typer

from app.commands.shared.camera_options import CropCalibrationOptions
from app.commands.shared.job_options import reporting
from app.commands.shared.options import DeviceOption, JsonOption, ProjectOption
from app.commands.shared.recipe_options import IterationsOption, RecipeOption, SetOption
from app.commands.shared.terminal import say

PathArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="[PATH]",
        show_default=False,
        help="A labelled dataset. Default: the project's samples.",
    ),
]
SplitsOption = Annotated[
    Path | None,
    typer.Option("--splits", metavar="FILE", help="Use the trials of this testinstance_ids.txt."),
]


def encodings(
    *,
    path: PathArgument = None,
    splits: SplitsOption = None,
    recipe_name: RecipeOption = None,
    settings: SetOption = None,
    iterations: IterationsOption = None,
    as_json: JsonOption = False,
    calibration: CropCalibrationOptions = None,
    device: DeviceOption = "auto",
    project: ProjectOption,
) -> None:
    """Compare the depth encodings, with the depth stream alone and no added cues."""
    from training.crossval.encodings import compare_encodings
    from training.crossval.splits import every_fifth_frame, read_splits
    from training.datasets.reading import read_dataset
    from training.recipes.files import load_recipe
    from training.recipes.request import TrainingRequest

    recipe = load_recipe(recipe_name or "quick", settings or ())
    request = TrainingRequest(recipe=recipe, iterations=iterations)
    trials = read_splits(splits) if splits else None
    with reporting(None) as reporter:
        notes = []
        if path:
            dataset = read_dataset(
                path, calibration, reporter.progress, select=every_fifth_frame if trials else list
            )
            samples, notes = dataset.samples, dataset.calibration_notes()
        else:
            samples = project.samples()
        table = compare_encodings(project, samples, trials, request, device, reporter)
    if as_json:
        print(table.model_dump_json())
    else:
        lines = (f"{name:<16}{remark:<20}{accuracy:>14}" for name, remark, accuracy in table.rows())
        print(table.title, table.method, "", *lines, sep="\n")
    for note in notes:
        say(note)
