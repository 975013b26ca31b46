"""Which colour image goes with which depth image, from their names alone."""

import bisect
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from core.cameras.folders.sidecars import TimedFile, read_header, read_timed_list
from core.images import COLOR_SUFFIXES, DEPTH_SUFFIXES
from core.system.wording import natural_key

MAX_GAP_S = 0.02  # between partners that are paired by time, as in the TUM benchmark's tools

_COLOR_WORDS = ("color", "colour", "rgb")
_ROLE = "|".join((*_COLOR_WORDS, "depth"))
_ROLE_LAST = re.compile(rf"(?P<key>.*?)[-_. ]?(?P<role>{_ROLE})")
_ROLE_FIRST = re.compile(rf"(?P<role>{_ROLE})[-_. ]?(?P<key>.*)")
_ANNOTATION = re.compile(r".*[-_. ](mask|label|objects)")
_UNIX_TIME = re.compile(r"\d{9,10}\.\d+")

_Keyed = tuple[str, Path]  # a file, under the name that it shares with its partner


class Pair(NamedTuple):
    color: Path | None  # None where the folder holds no colour at all
    depth: Path
    time_s: float | None = None


@dataclass
class Pairing:
    pairs: list[Pair] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    header: str = ""  # the comments of rgb.txt and depth.txt


def pair_files(folder: Path) -> Pairing:
    entries = {path.name.lower(): path for path in _visible(folder)}
    color = next((entries[word] for word in _COLOR_WORDS if word in entries), None)
    if "depth.txt" in entries and ("rgb.txt" in entries or color is None):
        return _from_lists(entries.get("rgb.txt"), entries["depth.txt"])
    if "depth" in entries and entries["depth"].is_dir():
        return _from_folders(color, entries["depth"])
    return _from_one_folder(_images(folder))


def _from_lists(color_list: Path | None, depth_list: Path) -> Pairing:
    pairing = Pairing(header="\n".join(map(read_header, filter(None, [depth_list, color_list]))))
    colors = None if color_list is None else _rows(color_list, pairing)
    depths = _present(_rows(depth_list, pairing), pairing)
    # People keep the depth of a TUM sequence for its noise, and delete the colour.
    if colors:
        colors = _present(colors, pairing) if colors[0].path.parent.is_dir() else None
    _pair_by_time(colors, depths, pairing)
    return pairing


def _rows(path: Path, pairing: Pairing) -> list[TimedFile]:
    if not (rows := read_timed_list(path, pairing.skipped)):
        pairing.skipped.append(f"{path} has no row of a time and a file name.")
    return rows


def _present(rows: list[TimedFile], pairing: Pairing) -> list[TimedFile]:
    """Each listed file that exists, once."""
    present = {}
    for row in rows:
        if os.path.isfile(row.path):  # noqa: PTH113 - Path.is_file raises for an overlong name
            present[row.path] = row
        else:
            pairing.skipped.append(f"{row.path} is listed but missing.")
    return list(present.values())


def _from_folders(color_folder: Path | None, depth_folder: Path) -> Pairing:
    pairing = Pairing()
    colors = _images(color_folder) if color_folder and color_folder.is_dir() else None
    depths = _images(depth_folder)
    if all(_UNIX_TIME.fullmatch(path.stem) for path in [*(colors or ()), *depths]):
        _pair_by_time(None if colors is None else _timed(colors), _timed(depths), pairing)
    else:
        _pair_by_name(None if colors is None else _keyed(colors), _keyed(depths), pairing)
    return pairing


def _timed(paths: list[Path]) -> list[TimedFile]:
    return sorted(TimedFile(float(path.stem), path) for path in paths)


def _keyed(paths: list[Path]) -> list[_Keyed]:
    """Each file under its name less the word that says colour or depth."""
    stems = [path.stem.casefold() for path in paths]
    matches = [_ROLE_LAST.fullmatch(stem) or _ROLE_FIRST.fullmatch(stem) for stem in stems]
    keys = [match["key"] if match else stem for match, stem in zip(matches, stems, strict=True)]
    return list(zip(keys, paths, strict=True))


def _from_one_folder(paths: list[Path]) -> Pairing:
    stems = [path.stem.casefold() for path in paths]
    pattern = _ROLE_LAST if any(stem.endswith("depth") for stem in stems) else _ROLE_FIRST
    colors: list[_Keyed] = []
    depths: list[_Keyed] = []
    plain: list[_Keyed] = []
    for stem, path in zip(stems, paths, strict=True):
        if match := pattern.fullmatch(stem):
            (depths if match["role"] == "depth" else colors).append((match["key"], path))
        elif not _ANNOTATION.fullmatch(stem):
            plain.append((stem, path))
    pairing = Pairing()
    _pair_by_name(colors or plain or None, depths, pairing)
    return pairing


def _pair_by_name(colors: list[_Keyed] | None, depths: list[_Keyed], pairing: Pairing) -> None:
    color_of = _one_each(colors or [], COLOR_SUFFIXES, pairing)
    depth_of = _one_each(depths, DEPTH_SUFFIXES, pairing)
    for key in sorted(color_of | depth_of, key=natural_key):
        if key not in depth_of:
            pairing.skipped.append(f"{color_of[key]} has no depth image.")
        elif key not in color_of and colors is not None:
            pairing.skipped.append(f"{depth_of[key]} has no colour image.")
        else:
            time_s = float(key) if _UNIX_TIME.fullmatch(key) else None
            pairing.pairs.append(Pair(color_of.get(key), depth_of[key], time_s))


def _one_each(
    files: list[_Keyed], best_first: tuple[str, ...], pairing: Pairing
) -> dict[str, Path]:
    """Where a frame is saved twice, such as raw and as a preview, take the better format."""
    rank = {suffix: place for place, suffix in enumerate(best_first)}
    chosen: dict[str, Path] = {}
    for key, path in sorted(files, key=lambda file: rank.get(file[1].suffix.lower(), len(rank))):
        if chosen.setdefault(key, path) != path:
            pairing.skipped.append(f"{path} is the same frame as {chosen[key].name}.")
    return chosen


def _pair_by_time(
    colors: list[TimedFile] | None, depths: list[TimedFile], pairing: Pairing
) -> None:
    """The closest partners first, each file at most once. Both lists are in order of time."""
    if colors is None:
        pairing.pairs += [Pair(None, depth.path, depth.time_s) for depth in depths]
        return
    times = [color.time_s for color in colors]
    candidates = [
        (abs(times[c] - depth.time_s), c, d)
        for d, depth in enumerate(depths)
        for after in [bisect.bisect_left(times, depth.time_s)]
        for c in range(max(after - 1, 0), min(after + 1, len(times)))
    ]
    partner: dict[int, int] = {}
    taken: set[int] = set()
    for gap, c, d in sorted(candidates):
        if gap <= MAX_GAP_S and c not in partner and d not in taken:
            partner[c] = d
            taken.add(d)
    pairing.pairs += [
        Pair(colors[c].path, depths[d].path, times[c]) for c, d in sorted(partner.items())
    ]
    for rows, paired, other in ((colors, partner, "depth"), (depths, taken, "colour")):
        pairing.skipped += [
            f"{row.path} has no {other} image within {MAX_GAP_S * 1000:.0f} ms."
            for place, row in enumerate(rows)
            if place not in paired
        ]


def _visible(folder: Path) -> list[Path]:
    """Without .DS_Store, macOS's ._* twins, and our own files that are still being written."""
    return [path for path in folder.iterdir() if not path.name.startswith(".")]


def _images(folder: Path) -> list[Path]:
    suffixes = {*COLOR_SUFFIXES, *DEPTH_SUFFIXES}
    return [path for path in _visible(folder) if path.suffix.lower() in suffixes]
