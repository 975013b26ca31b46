"""Options of the commands that run a recipe."""

import csv
from collections.abc import Collection, Sequence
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
ClassesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--classes",
        metavar="A,B,...",
        help="Train on these classes only. May be repeated, as for a name with a comma.",
    ),
]


def class_names(values: Sequence[str], present: Collection[str]) -> tuple[str, ...]:
    """Each value is a list of classes or, failing that, one class or a list with quoted names."""
    from core.project.names import class_key

    keys, names = set(map(class_key, present)), list[str]()
    for value in values:
        quoted = next(csv.reader([" ".join(value.split())], skipinitialspace=True))
        readings = [
            [name.strip() for name in parts if name.strip()]
            for parts in (value.split(","), [value], quoted)
        ]
        names += next((each for each in readings if keys >= {*map(class_key, each)}), readings[-1])
    return tuple(names)
