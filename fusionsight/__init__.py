"""FusionSight: live RGB-D object recognition. Start with `Recognizer`.

Importing this changes nothing in the process, and using it loads only NumPy.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fusionsight.errors import FusionSightError, InputError
    from fusionsight.recognizer import Recognizer
    from fusionsight.results import Frame, Result, Thing

__all__ = ["Frame", "FusionSightError", "InputError", "Recognizer", "Result", "Thing"]

if not TYPE_CHECKING:  # or any misspelt name would pass a type check

    def __getattr__(name):
        """On first use, as the command starts here too and `--help` must not wait for NumPy."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (importlib.import_module(f"{__name__}.{each}") for each in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    _MODULES = ("errors", "results", "recognizer")
