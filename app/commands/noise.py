"""The `noise` command: build the bank of missing-depth masks that training draws from."""

from pathlib import Path
from typing import Annotated

import typer

from app.commands.shared.job_options import JobOption, reporting
from app.commands.shared.options import FolderOption
from app.commands.shared.terminal import say

FoldersArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        show_default=False,
        help="Folders of depth frames, such as TUM sequences. Default: the project's sessions.",
    ),
]


def noise(*, folders: FoldersArgument = None, folder: FolderOption, job: JobOption = None) -> None:
    """Build the patterns of missing depth for noise augmentation."""
    with reporting(job) as reporter:
        from core.project.project import Project
        from training.noise.augmentation import build_bank

        bank, skipped = build_bank(Project(folder), folders or (), reporter.progress)
        summary = f"Built {len(bank):,} noise masks. {bank.source}"
        reporter.conclude(summary)
    if folders:
        say("Calibration: none is needed, since only the places of missing depth are used.")
    if skipped:
        say(f"Skipped {len(skipped)}. The first: {skipped[0]}")
    print(summary)
