"""`import`: add a labelled dataset to the project."""

from pathlib import Path
from typing import Annotated

import typer

from app.commands.shared.camera_options import CalibrationOptions
from app.commands.shared.options import ProjectOption
from app.commands.shared.terminal import progress_bar, say
from core.system.wording import counted

_SKIPPED_SHOWN = 20


def import_(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            help="A COCO, YOLO, Pascal VOC, BOP or Washington dataset, or a folder per class.",
        ),
    ],
    project: ProjectOption,
    calibration: CalibrationOptions = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Add nothing, and list all that is skipped.")
    ] = False,
    replace_labels: Annotated[
        bool,
        typer.Option(
            "--replace-labels",
            help="Take the dataset's labels even for frames whose own in the project may be newer.",
        ),
    ] = False,
) -> None:
    """Add a labelled dataset to the project, or bring corrected labels back."""
    from training.datasets.importing import import_dataset
    from training.datasets.planning import plan_import
    from training.datasets.reading import read_dataset

    project.revision()  # refuses a damaged project before the dataset is read
    with progress_bar() as progress:
        dataset = read_dataset(path, calibration, progress, project=project)
        act = plan_import if dry_run else import_dataset
        plan = act(project, dataset, progress, replace_labels=replace_labels)

    for note in dataset.calibration_notes():
        say(note)
    shown = dataset.skipped if dry_run else dataset.skipped[:_SKIPPED_SHOWN]
    for reason in shown:
        say(f"Skipped: {reason}")
    if len(shown) < len(dataset.skipped):
        say(f"… and {len(dataset.skipped) - len(shown):,} more, which --dry-run lists.")
    print(plan.found(), *plan.left_out(), sep="\n")
    if plan.contested:
        print(f"{plan.contest()} To take the dataset's, give --replace-labels.")
    if dataset.skipped:
        print(f"Skipped {counted(len(dataset.skipped), 'unusable item')}.")
    for line in plan.corrections("Would correct" if dry_run else "Corrected"):
        print(line)
    gains = plan.classes()
    print(f"{'Would add' if dry_run else 'Added'} {counted(gains.total(), 'sample')}.")
    for label, count in sorted(gains.items()):
        print(f"{count:>8,}  {label}")
