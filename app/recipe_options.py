"""Options of the commands that run a recipe."""

from typing import Annotated

import typer

RecipeOption = Annotated[
    str | None,
    typer.Option(
        "--recipe",
        metavar="R",
        help="quick (the default), finetune, eitel2015, aakerberg2017 or a TOML file.",
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change one value of the recipe, such as architecture.depth.encoding=hha.",
    ),
]
IterationsOption = Annotated[
    int | None, typer.Option("--iterations", metavar="N", min=1, help="Cap each stage.")
]
DepthOnlyOption = Annotated[
    bool, typer.Option("--depth-only", help="Leave colour out, and train the depth stream alone.")
]
