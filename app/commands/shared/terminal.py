"""Messages and progress bars, all on standard error so that results can be piped."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from core.system.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar in a terminal; in a log, one line per activity."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task = display.add_task("", visible=False)

    def report(activity: str, done: int, total: int) -> None:
        if activity != display.tasks[0].description:
            display.reset(task, description=activity, visible=True)
            if display.disable:
                say(activity)
        display.update(task, completed=done, total=total or None)

    with display:
        yield report
