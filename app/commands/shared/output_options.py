"""Options for what other programs receive, from `recognize` and from the window."""

from typing import Annotated

import typer

MasksOption = Annotated[
    bool, typer.Option("--masks", help="Add each object's mask to the JSON lines.")
]
