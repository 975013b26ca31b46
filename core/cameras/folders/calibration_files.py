"""What the calibration files in a folder say: ours first, then those of other tools."""

import os
import re
from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from core.cameras.camera import Calibration
from core.cameras.folders import calibration_formats as formats
from core.cameras.folders.claims import Claim
from core.cameras.folders.sidecars import CAMERA_FILE, OWN_FILES, read_own_file
from core.system.errors import UserError
from core.system.wording import natural_key

MAX_FILES = 24  # that are opened in one folder, which may have one for every frame
_SAME_LENS = 0.02  # autofocus moves a phone's focal length by less
_SAME_VIEW = 0.07

_KNOWN_SUFFIXES = (*formats.SUFFIXES, ".xml", ".ini", ".toml", ".npz", ".mat", ".pkl")
_TELLING_NAME = re.compile(r"intrin|calib|camera|cam[-_]?(k|info|param)|^k$|_metadata$")
_OTHER_MATTERS = re.compile(r"pose|extrin|traj")
_FOLDER_NAME = re.compile(r"intrinsics?|calib(ration)?|camera([-_]?info)?")
_COLOR = re.compile(r"colou?r|rgb(?!d)")
_NOT_COLOR = re.compile(r"depth|infra|(?<![a-z])ir(?![a-z])")
_COLOR_RANK, _PLAIN_RANK, _DEPTH_RANK = range(3)


def stored_claims(folder: Path, root: Path) -> list[Claim]:
    """From the files in `folder` up to those in `root`. One that is not understood is a problem."""
    folders = [folder, *(parent for parent in folder.parents if parent.is_relative_to(root))]
    return [claim for each in folders for claim in _claims_in(each)]


def _claims_in(folder: Path) -> list[Claim]:
    ours, ranked = [], []
    for path in _candidates(folder):
        name, problem = path.relative_to(folder).as_posix(), ""
        if name in OWN_FILES:
            try:
                ours.append(Claim(name, read_own_file(path).calibration()))
                continue
            except UserError as error:
                problem = str(error)
        try:
            ranked += _foreign_claims(path, name)
        except UserError as error:
            if problem or _has_telling_name(path):
                ranked.append((_PLAIN_RANK, Claim(name, problem=problem or str(error))))
    ours.sort(key=lambda claim: OWN_FILES.index(claim.origin))
    return [*ours, *_reconciled(sorted(ranked, key=lambda each: each[0]))]


def _candidates(folder: Path) -> list[Path]:
    """Those with telling names, then any others that are small."""
    entries = list(_possible_files(folder))
    named = [path for path in entries if _has_telling_name(path) and _is_no_frame(path)]
    named.sort(key=lambda path: (path.name not in OWN_FILES, natural_key(path.name)))
    others = sorted({p for p in entries if p.suffix.lower() in formats.TEXT_SUFFIXES} - {*named})
    small = [
        path
        for path in others[:MAX_FILES]
        if path.is_file() and path.stat().st_size <= formats.MAX_TEXT_BYTES
    ]
    return [path for path in named[:MAX_FILES] if path.is_file()] + small


def _possible_files(folder: Path, is_inner: bool = False) -> Iterator[Path]:
    for name in os.listdir(folder):  # noqa: PTH208 - a path for each of many frames would be slow
        if name.lower().endswith(_KNOWN_SUFFIXES) and not name.startswith("."):
            yield folder / name
        elif not is_inner and _FOLDER_NAME.fullmatch(name.lower()) and (folder / name).is_dir():
            yield from _possible_files(folder / name, is_inner=True)


def _has_telling_name(path: Path) -> bool:
    stem = path.stem.lower()
    is_telling = _TELLING_NAME.search(stem) and not _OTHER_MATTERS.search(stem)
    return bool(is_telling) or path.name in OWN_FILES


def _is_no_frame(path: Path) -> bool:
    """Frames may well be called camera_7_depth.npy."""
    return path.suffix.lower() != ".npy" or (path.is_file() and path.stat().st_size < 1024)


def _foreign_claims(path: Path, name: str) -> list[tuple[int, Claim]]:
    if path.suffix.lower() not in formats.SUFFIXES:
        raise UserError(f"{path} is not read: save it as JSON, YAML or a 3x3 matrix in text.")
    tree = formats.read_tree(path)
    if path.name == CAMERA_FILE and isinstance(tree.get("format"), int):
        raise UserError(f"{path} is ours, with a mistake.")
    is_by_frame = bool(tree) and all(re.fullmatch("[0-9]{1,18}", str(key)) for key in tree)
    frames = {int(key): each for key, each in tree.items() if is_by_frame and type(each) is dict}
    by_frame = {number: _calibration(each) for number, each in frames.items()}
    tree = frames[min(frames)] if frames else tree
    scale, other, *_ = [*formats.depth_scales_in(tree), None, None]
    lenses = formats.lenses_in(tree)
    if not _has_telling_name(path):  # four bare numbers could be anything, such as a box
        lenses = [lens for lens in lenses if lens.size or not _is_bare_row(tree)]
    if not lenses and (scale is None or path.name in OWN_FILES):
        raise UserError(f"{path} has no camera matrix, and no fx, fy, cx and cy in pixels.")
    claims = [
        (
            _rank(lens.keys, path.stem.lower()),
            Claim(name, Calibration(scale, lens.intrinsics), lens.size, other, by_frame),
        )
        for lens in lenses
    ]
    return claims or [(_PLAIN_RANK, Claim(name, Calibration(scale), other_scale=other))]


def _is_bare_row(tree: formats.Tree) -> bool:
    return isinstance(row := tree.get("intrinsics"), list) and len(row) == 4 and len(tree) == 1


def _calibration(tree: formats.Tree) -> Calibration:
    lens = next((each.intrinsics for each in formats.lenses_in(tree)), None)
    return Calibration(next(iter(formats.depth_scales_in(tree)), None), lens)


def _rank(keys: str, stem: str) -> int:
    """Aligned depth has the colour's lens, so its own comes last."""
    for words in (keys, stem):
        if _COLOR.search(words):
            return _COLOR_RANK
        if _NOT_COLOR.search(words):
            return _DEPTH_RANK
    return _PLAIN_RANK


def _reconciled(ranked: list[tuple[int, Claim]]) -> Iterator[Claim]:
    """The best lens counts only if no file that is as good contradicts it."""
    lenses = [(rank, claim) for rank, claim in ranked if claim.calibration.intrinsics]
    problem = unaligned = ""
    for rank, claim in lenses[1:]:
        best_rank, best = lenses[0]
        both = f"{best.origin} and {claim.origin}" if best.origin != claim.origin else best.origin
        values = f"{best.calibration.intrinsics} and {claim.calibration.intrinsics}"
        if rank == best_rank and claim.size == best.size and _differ(best, claim, _SAME_LENS):
            problem = problem or f"There are different intrinsics in {both}: {values}."
        # The Viewer describes the very images that it saved, where others describe the camera.
        is_viewer = all(each.origin.lower().endswith("_metadata.csv") for each in (best, claim))
        if is_viewer and rank != best_rank and _differ(best, claim, _SAME_VIEW):
            unaligned = f"{both} give them different lenses"
    for _, claim in ranked:
        if problem and claim.calibration.intrinsics:
            without = replace(claim.calibration, intrinsics=None)
            claim = replace(claim, calibration=without, problem=problem)
        yield replace(claim, unaligned=unaligned)


def _differ(one: Claim, other: Claim, tolerance: float) -> bool:
    """As a share of the focal length, once both are for pictures of one width."""
    assert one.calibration.intrinsics
    assert other.calibration.intrinsics
    zoom = one.size[0] / other.size[0] if one.size and other.size else 1
    first, second = one.calibration.intrinsics, other.calibration.intrinsics.scaled(zoom, zoom)
    return not np.allclose(astuple(first), astuple(second), 0, tolerance * first.fx)
