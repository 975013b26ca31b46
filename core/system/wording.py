"""Numbers and names, as they are put to the user."""

import re


def counted(number: int, noun: str) -> str:
    """Such as "1 frame", "1,200 frames" and "3 classes"."""
    ending = "" if number == 1 else "es" if noun.endswith(("s", "x")) else "s"
    return f"{number:,} {noun}{ending}"


def percent(fraction: float | None) -> str:
    return "–" if fraction is None else f"{fraction:.1%}"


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


def natural_key(name: str) -> list[int | str]:
    """Sorts frame_2 before frame_10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
