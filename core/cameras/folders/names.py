"""What the name of a file or folder says: colour or depth, which frame, and when."""

import re
from collections.abc import Iterable
from pathlib import Path

_GAP = "[-_. ]"
_ROLE = "color|colour|rgb|depth"
_ANY_ROLE = f"{_ROLE}|image|img|frame"
_KIND = rf"({_GAP}?(images?|imgs?|frames?|maps?|png|jpe?g|raw))?"

# Ways of naming the frames of one folder, the usual ones first. What is not the role is the key.
NAMINGS = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rf"(?P<key>.*?){_GAP}?(?P<role>{_ROLE})",
        rf"(?P<role>{_ROLE}){_GAP}?(?P<key>.*)",
        rf"(?P<key>.*){_GAP}(?P<role>{_ROLE})(?P<rest>({_GAP}|\d).*)",
        rf"(?P<key>.*?){_GAP}?(?P<role>{_ANY_ROLE})",
        rf"(?P<role>{_ANY_ROLE}){_GAP}?(?P<key>.*)",
    )
)
# The names of folders, the best first.
COLOR_FOLDERS = (
    re.compile("color|colour|rgb"),
    re.compile(rf"(color|colour|rgb)s?{_KIND}"),
    re.compile("(jpeg|png)?images?|imgs?"),
)
DEPTH_FOLDERS = (
    re.compile("depth"),
    re.compile(
        rf"(aligned|registered){_GAP}?depths?({_GAP}to{_GAP}color)?|depth{_GAP}(aligned|registered)"
    ),
    re.compile(rf"depths?{_KIND}"),
)
NOT_COLOR_FOLDER = re.compile("depth|mask|label|seg|annot|normal|vis|infra|conf|^gt|^ir$")
ANNOTATION = re.compile(rf".*{_GAP}(mask|label|objects)")

_LAST_NUMBER = re.compile(r"(?P<series>.*?)(?P<number>[0-9]+(\.[0-9]+)?)", re.DOTALL)
_UNITS_PER_SECOND = {13: 1e3, 16: 1e6, 19: 1e9}  # by the digits of a Unix time since 2001
_RS_CONVERT_DECIMALS = 14  # with which it writes milliseconds, of any clock


def is_part_of_frames(folder_name: str) -> bool:
    """Whether a folder of this name holds the colour or the depth of the one above it."""
    return any(each.fullmatch(folder_name.lower()) for each in (*COLOR_FOLDERS, *DEPTH_FOLDERS))


def role_and_key(path: Path, naming: re.Pattern[str]) -> tuple[str, str]:
    """The role (color, depth or none), and what the name shares with that of the file's partner."""
    stem = path.stem.casefold()
    if not (match := naming.fullmatch(stem)):
        return "", stem
    role = "depth" if match["role"] == "depth" else "color"
    return role, match["key"] + match.groupdict().get("rest", "")


def times_in(keys: Iterable[str]) -> dict[str, float]:
    """In seconds. Empty unless the keys differ in nothing but a time."""
    times, series = {}, set()
    for key in keys:
        if (found := _time_in(key)) is None:
            return {}
        series.add(found[0])
        times[key] = found[1]
    return times if len(series) == 1 else {}


def _time_in(key: str) -> tuple[str, float] | None:
    """What comes before the time with which a key ends, and that time in seconds."""
    if not (match := _LAST_NUMBER.fullmatch(key)):
        return None
    whole, _, decimals = match["number"].partition(".")
    if len(decimals) == _RS_CONVERT_DECIMALS and len(whole) not in (9, 10):
        return match["series"], float(match["number"]) / 1000
    is_seconds = len(whole) in (9, 10) and decimals  # a whole number may be a frame's
    if is_seconds or (len(whole) in _UNITS_PER_SECOND and whole.startswith("1")):
        return match["series"], in_seconds(match["number"])
    return None


def in_seconds(time: str) -> float:
    """Seconds, unless it is a Unix time in milliseconds, microseconds or nanoseconds."""
    value = float(time)
    return value / _UNITS_PER_SECOND.get(len(f"{value:.0f}"), 1)
