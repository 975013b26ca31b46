"""Which colour image goes with which depth image, from their names alone."""

import bisect
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from core.cameras.folders import names
from core.cameras.folders.sidecars import TimedFile, read_header, read_timed_list
from core.images import COLOR_SUFFIXES, DEPTH_SUFFIXES
from core.system.wording import natural_key

MAX_GAP_S = 0.02  # between partners that are paired by time, as in the TUM benchmark's tools

_NOT_PICTURES = (".txt", ".json", ".yaml", ".yml", ".xml", ".md", ".db", ".ini", ".ply", ".pcd")

_SUFFIXES_OF_DEPTH = (*DEPTH_SUFFIXES, *COLOR_SUFFIXES)  # reading a JPEG tells why it is none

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
    has_depth: bool = False  # some file is named as depth, even if it is of no use

    @property
    def whole_frames(self) -> int:
        return len(self.pairs) if self.pairs and self.pairs[0].color else 0


def pair_files(folder: Path) -> Pairing:
    visible = _visible(folder)
    entries = {path.name.lower(): path for path in visible}
    color = _best_folder(entries, names.COLOR_FOLDERS)
    depth = _best_folder(entries, names.DEPTH_FOLDERS)
    if "depth.txt" in entries and ("rgb.txt" in entries or color is None):
        return _from_lists(entries.get("rgb.txt"), entries["depth.txt"])
    loose = _pictures(visible)
    in_one_folder = _from_one_folder(loose)
    if depth is None or (in_one_folder.whole_frames and depth.name.lower() != "depth"):
        return in_one_folder
    depths = _pictures(_visible(depth))
    if color:
        return _from_folders(_pictures(_visible(color)), depths)
    if (beside := _from_folders(loose, depths)).whole_frames:
        return beside
    pairing = _from_folders([], depths)
    pairing.skipped += [
        f"{other} is not used. If it holds the colour images, rename it color."
        for name, other in entries.items()
        if not names.NOT_COLOR_FOLDER.search(name) and holds_images(other)
    ]
    return pairing


def holds_images(folder: Path) -> bool:
    suffixes = {*COLOR_SUFFIXES, *DEPTH_SUFFIXES}
    return any(path.suffix.lower() in suffixes for path in folder.glob("[!.]*"))


def _best_folder(entries: dict[str, Path], best_first: Sequence[re.Pattern[str]]) -> Path | None:
    named = (entries[n] for each in best_first for n in sorted(filter(each.fullmatch, entries)))
    return next(filter(Path.is_dir, named), None)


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


def _from_folders(colors: list[Path], depths: list[Path]) -> Pairing:
    def keyed(paths: list[Path], namings: Sequence[re.Pattern[str]]) -> list[_Keyed]:
        """Each file under its name less the word that says colour or depth."""
        readings = ([names.role_and_key(path, each) for each in namings] for path in paths)
        keys = (next((key for role, key in each if role), each[0][1]) for each in readings)
        return list(zip(keys, paths, strict=True))

    ways = names.NAMINGS[:2], names.NAMINGS
    return _fullest(_paired(keyed(colors, way), keyed(depths, way)) for way in ways)


def _from_one_folder(paths: list[Path]) -> Pairing:
    def by(naming: re.Pattern[str]) -> Pairing:
        files: dict[str, list[_Keyed]] = {"color": [], "depth": [], "": []}
        for path in paths:
            role, key = names.role_and_key(path, naming)
            if role or not names.ANNOTATION.fullmatch(key):
                files[role].append((key, path))
        return _paired(files["color"] or files[""], files["depth"])

    return _fullest(map(by, names.NAMINGS))


def _fullest(pairings: Iterable[Pairing]) -> Pairing:
    """Of the ways to read some names, the first that makes the most frames."""
    tried = []
    for pairing in pairings:
        if pairing.whole_frames > len(pairing.skipped):
            return pairing
        tried.append(pairing)
    return max(tried, key=lambda each: (each.whole_frames, len(each.pairs), each.has_depth))


def _paired(colors: list[_Keyed], depths: list[_Keyed]) -> Pairing:
    pairing = Pairing(has_depth=bool(depths))
    color_of = _one_each(colors, COLOR_SUFFIXES, pairing)
    depth_of = _one_each(depths, _SUFFIXES_OF_DEPTH, pairing)
    if depths and not depth_of:
        pairing.skipped.append(_unread(depths[0][1], DEPTH_SUFFIXES))
        return pairing
    if not color_of:
        pairing.skipped += [_unread(p, COLOR_SUFFIXES) for key, p in colors if key in depth_of]
    keys = color_of | depth_of
    if times := names.times_in(keys):
        color_rows, depth_rows = (
            sorted(TimedFile(times[key], path) for key, path in files.items())
            for files in (color_of, depth_of)
        )
        _pair_by_time(color_rows or None, depth_rows, pairing)
        return pairing
    any_color, any_depth = dict(colors), dict(depths)
    for key in sorted(keys, key=natural_key):
        if key not in depth_of:
            unread = key in any_depth and _unread(any_depth[key], DEPTH_SUFFIXES)
            pairing.skipped.append(unread or f"{color_of[key]} has no depth image.")
        elif key not in color_of and color_of:
            unread = key in any_color and _unread(any_color[key], COLOR_SUFFIXES)
            pairing.skipped.append(unread or f"{depth_of[key]} has no colour image.")
        else:
            pairing.pairs.append(Pair(color_of.get(key), depth_of[key]))
    return pairing


def _unread(path: Path, suffixes: tuple[str, ...]) -> str:
    return f"{path} is not in a format that is read. Save it as one of {', '.join(suffixes)}."


def _one_each(
    files: list[_Keyed], best_first: tuple[str, ...], pairing: Pairing
) -> dict[str, Path]:
    """Where a frame is saved twice, such as raw and as a preview, take the better format."""
    rank = {suffix: best_first.index(suffix) for suffix in best_first}
    ranked = [(rank.get(path.suffix.lower(), -1), key, path) for key, path in files]
    chosen: dict[str, Path] = {}
    for place, key, path in sorted(ranked, key=itemgetter(0)):
        is_twin = place >= 0 and (first := chosen.setdefault(key, path)) is not path
        # The RealSense tools always save a dump and a picture, so that is no loss.
        if is_twin and ".raw" not in (first.suffix.lower(), path.suffix.lower()):
            pairing.skipped.append(f"{path} is the same frame as {first.name}.")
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


def _pictures(paths: Iterable[Path]) -> list[Path]:
    """In any format, so that one which is not read can be named."""
    return [
        path
        for path in paths
        if path.suffix.lower() not in ("", *_NOT_PICTURES)
        and not path.name.lower().endswith("_metadata.csv")
    ]
