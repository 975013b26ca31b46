"""Where holes come from: folders of frames, a project's sessions, or the demo camera."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core import images
from core.cameras.demo import Simulation, mixed_kinds
from core.cameras.folders.pairing import pair_files
from core.project.project import Project
from core.system.errors import UserError
from core.system.progress import Progress
from core.system.wording import counted
from training.noise.bank import Bits, TooFewHoles, pack_holes

MAX_FRAMES = 400  # neighbouring frames have much the same holes, so more would add little
DEMO_SOURCE = "From the demo camera's simulated holes, for want of real frames that have any."

_LEAST_SIDE_PX = 240  # a smaller image is an object's crop, whose holes would be blown up
_READING = "Reading depth frames"


class Holes(NamedTuple):
    bits: Bits
    source: str  # a sentence for the user
    skipped: list[str]


def folder_holes(folders: Sequence[Path], progress: Progress, limit: int = MAX_FRAMES) -> Holes:
    """Each folder gives an equal share. Holes have no unit, so no calibration is needed."""
    paths, skipped = [], []
    for folder in folders:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        pairing = pair_files(folder)
        if not pairing.pairs:
            raise UserError(
                f"{folder} holds no depth frames. Choose a TUM sequence, or a folder that has "
                "depth/ or files such as 1_depth.png in it."
            )
        paths += _spread([pair.depth for pair in pairing.pairs], max(limit // len(folders), 1))
        skipped += pairing.skipped
    names = ", ".join(folder.resolve().name for folder in folders)
    return _read(_spread(paths, limit), names, skipped, progress)


def session_holes(project: Project, progress: Progress, limit: int = MAX_FRAMES) -> Holes:
    paths = dict.fromkeys(sample.files.depth for sample in project.samples())
    return _read(_spread(list(paths), limit), "the project's sessions", [], progress)


def demo_holes(progress: Progress) -> Holes:
    tables = [Simulation(1), Simulation(2, mixed_kinds(20)), Simulation(3, held="bottle")]
    shots = [(table, time_s) for table in tables for time_s in range(0, 24, 2)]
    bits = []
    for done, (table, time_s) in enumerate(shots):
        progress("Simulating depth frames", done, len(shots))
        bits.append(pack_holes(table.frame(time_s).depth_mm == 0))
    return Holes(np.stack(bits), DEMO_SOURCE, [])


def _spread(paths: list[Path], limit: int) -> list[Path]:
    count = min(limit, len(paths))
    return [paths[number * len(paths) // count] for number in range(count)]


def _read(paths: list[Path], origin: str, skipped: list[str], progress: Progress) -> Holes:
    bits, unusable = [], []
    for done, path in enumerate(paths):
        progress(_READING, done, len(paths))
        try:
            depth = images.read_raw_depth(path)
        except images.DamagedImage as error:
            unusable.append(str(error))
            continue
        if min(depth.shape) < _LEAST_SIDE_PX:
            unusable.append(f"{path} is under {_LEAST_SIDE_PX} pixels a side: not a whole frame.")
        else:
            bits.append(pack_holes(~(np.isfinite(depth) & (depth > 0))))
    if not bits:
        raise TooFewHoles(" ".join([f"No depth frame of {origin} can be used.", *unusable[:1]]))
    frames = counted(len(bits), "depth frame")
    return Holes(np.stack(bits), f"From {frames} of {origin}.", skipped + unusable)
