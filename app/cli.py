"""The command line: parses arguments, and turns expected failures into short messages."""

import importlib
import pkgutil
import sys

import typer

import app.commands.window
from app.commands.shared.composed import composed
from core.system.errors import UserError

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
cli.callback(invoke_without_command=True)(composed(app.commands.window.window))
for found in pkgutil.iter_modules(app.commands.__path__):
    if not found.ispkg and found.name != "window":
        module = importlib.import_module(f"app.commands.{found.name}")
        for name in getattr(module, "COMMANDS", [found.name]):
            cli.command(name.removesuffix("_"))(composed(getattr(module, name)))


def main() -> None:
    # A pipe on Windows may not be able to carry every class name.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
