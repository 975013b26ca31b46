"""How slow work reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (activity, done, total); total is 0 where unknown. May raise `Cancelled`."""


class Cancelled(Exception):
    """Raised from a progress callback to abandon the work that called it."""


def quietly(activity: str, done: int, total: int) -> None:
    """The progress callback of callers that do not watch."""
