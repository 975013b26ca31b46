"""The command line: parses arguments, and turns expected failures into short messages."""

import importlib
import pkgutil
import sys

import typer

import app.commands
from core.system.errors import UserError

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in pkgutil.iter_modules(app.commands.__path__):
    if not module.ispkg:
        importlib.import_module(f"app.commands.{module.name}").register(cli)


def main() -> None:
    # A pipe on Windows may not be able to carry every class name.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
