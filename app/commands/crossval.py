"""The `crossval` command: the ten-split protocol of the Washington Object dataset."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.shared.camera_options import CropCalibrationOptions
from app.commands.shared.job_options import reporting
from app.commands.shared.options import DeviceOption, JsonOption, ProjectOption
from app.commands.shared.recipe_options import (
    DepthOnlyOption,
    IterationsOption,
    RecipeOption,
    SetOption,
)
from app.commands.shared.terminal import say
from core.system.wording import counted
from training.crossval.published import PUBLISHED, PUBLISHED_SAMPLES

if TYPE_CHECKING:
    from training.crossval.results import Summary

PathArgument = Annotated[
    Path, typer.Argument(metavar="PATH", help="A dataset in the Washington Object layout.")
]
SplitsOption = Annotated[
    Path, typer.Option("--splits", metavar="FILE", help="The split list, testinstance_ids.txt.")
]
TrialOption = Annotated[
    int | None, typer.Option("--trial", metavar="N", help="Run only this trial, counted from 1.")
]
ResultsOption = Annotated[
    Path | None,
    typer.Option("--results", metavar="DIR", help="Keep the trials here, not in the project."),
]


def crossval(
    *,
    path: PathArgument,
    splits: SplitsOption,
    recipe_name: RecipeOption = None,
    settings: SetOption = None,
    iterations: IterationsOption = None,
    depth_only: DepthOnlyOption = False,
    trial: TrialOption = None,
    results: ResultsOption = None,
    as_json: JsonOption = False,
    calibration: CropCalibrationOptions = None,
    device: DeviceOption = "auto",
    project: ProjectOption,
) -> None:
    """Run the ten-split protocol. Finished trials are kept, and interrupted ones go on."""
    from core.project.outputs import check_output
    from training.crossval.trials import cross_validate
    from training.recipes.files import load_recipe
    from training.recipes.request import TrainingRequest

    if results:
        check_output(results)
    recipe = load_recipe(recipe_name or "quick", settings or ())
    request = TrainingRequest(recipe=recipe, iterations=iterations, depth_only=depth_only)
    with reporting(None) as reporter:
        summary = cross_validate(
            project,
            path,
            splits,
            request,
            device,
            reporter,
            only=trial,
            folder=results,
            calibration=calibration,
        )
    papers = {"papers": [each._asdict() for each in PUBLISHED]}
    print(json.dumps(summary.as_json() | papers) if as_json else _table(summary))
    for note in summary.notes:
        say(note)
    say(f"The trials are kept in {summary.folder}")


def _table(summary: "Summary") -> str:

    def line(title: str, *cells: str) -> str:
        return f"{title:<32}" + "".join(f"{cell:>13}" for cell in cells)

    def cell(mean: float | None, deviation: float | None = None) -> str:
        spread = "" if deviation is None else f" ± {100 * deviation:.1f}"
        return "–" if mean is None else f"{100 * mean:.1f}{spread}"

    mark = ", shortened" if summary.shortened else ""
    lines = [
        f"{summary.recipe}{mark}: accuracy in percent, {counted(summary.samples, 'sample')}",
        "",
    ]
    lines += [line("", "Fused", "Colour", "Depth", "Train", "Test")]
    for each in summary.trials:
        counts = f"{each.train_samples:,}", f"{each.test_samples:,}"
        lines += [line(f"Trial {each.trial}", *map(cell, each.accuracy.values()), *counts)]
    means = map(cell, summary.accuracy.values(), summary.deviation.values())
    lines += [line(f"Mean of {counted(len(summary.trials), 'trial')}", *means), ""]
    lines += [f"Published, on all {PUBLISHED_SAMPLES:,} samples:"]
    for method, *figures in PUBLISHED:
        lines += [line(method, *(cell(*each) if each else cell(None) for each in figures))]
    return "\n".join(lines)
