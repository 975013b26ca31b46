"""Options for what other programs receive, from `recognize` and from the window."""

from pathlib import Path
from typing import Annotated

import typer

PublishOption = Annotated[
    str | None,
    typer.Option(
        "--publish", metavar="ros2", help="Publish the objects to ros2, or to ros2:NAMESPACE."
    ),
]
LinesOption = Annotated[
    Path | None,
    typer.Option(
        "--json-lines", metavar="FILE", help="Add the JSON lines to a file; - is standard output."
    ),
]
MasksOption = Annotated[
    bool, typer.Option("--masks", help="Add each object's mask to the JSON lines.")
]
