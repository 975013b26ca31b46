"""What lets a long command run either in a terminal or as one of the window's jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.shared.terminal import progress_bar

if TYPE_CHECKING:
    from training.monitoring.reporter import Reporter

JobOption = Annotated[
    Path | None,
    typer.Option("--job", metavar="DIR", help="Write progress to this folder, not the terminal."),
]


@contextmanager
def reporting(job: Path | None) -> Iterator["Reporter"]:
    """Wrap all of a command's work, imports included: a job first waits here for its turn."""
    from training.jobs.worker import working_as_job
    from training.monitoring.failures import explaining_shortages
    from training.monitoring.reporter import Reporter

    if job:
        with working_as_job(job) as reporter:
            yield reporter
    else:
        with explaining_shortages(), progress_bar() as progress:
            yield Reporter(progress)
