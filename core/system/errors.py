"""Failures that are expected, and so are shown as a message and not as a traceback."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # --help imports this module, and pydantic is slow to import
    from pydantic import ValidationError


class UserError(Exception):
    """Its message names what is wrong and says what to do about it."""


def explain(error: "ValidationError") -> str:
    """Name each offending key of a file or setting, and what is wrong with it."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'content'}: {problem['msg']}"
        for problem in error.errors()[:5]
    )
