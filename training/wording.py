"""Durations and long names, as they are put to the user."""

from core.project.names import counted


def duration(seconds: float) -> str:
    """No more exact than an estimate deserves."""
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    for unit, length, most in (("minute", 60, 90), ("hour", 3600, 48)):
        if (count := round(seconds / length)) < most:
            return counted(count, unit)
    return counted(round(seconds / 86400), "day")


def shortened(text: str, length: int = 30) -> str:
    """Cut from the middle, since long names often differ only at their ends."""
    tail = length // 3
    return text if len(text) <= length else f"{text[: length - tail - 1]}…{text[-tail:]}"
