"""A folder of frames: its pairs in order, with the depth scale and intrinsics that they need."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core import images
from core.cameras.camera import Calibration, CameraError, NeedsCalibration
from core.cameras.pairing import Pair, Pairing, pair_files
from core.cameras.sidecars import CAMERA_FILE, TIMES_FILE, read_camera_file, read_timed_list
from core.frame import Intrinsics
from core.samples import FrameFiles

NOMINAL_RATE = 30.0  # of frames that carry no times
PLAUSIBLE_MEDIAN_M = (0.1, 8.0)
WASHINGTON_INTRINSICS = Intrinsics(570.3, 570.3, 319.5, 239.5)


@dataclass(frozen=True)
class Layout:
    name: str
    depth_scale: float | None = None
    intrinsics: Intrinsics | None = None  # at 640x480
    rate: float = NOMINAL_RATE


# Its frames are sparse samples of a video, too far apart to watch at the usual rate.
WASHINGTON_SCENES = Layout("Washington Scenes", 1000.0, WASHINGTON_INTRINSICS, rate=5.0)
WASHINGTON_SCENES_V2 = Layout("Washington Scenes v2", 10000.0, WASHINGTON_INTRINSICS)
TUM = Layout("TUM", 5000.0, Intrinsics(525.0, 525.0, 319.5, 239.5))
PAIRS = Layout("colour and depth pairs")

_SCENES_DEPTH = re.compile(r"[a-z]\w*_[1-9]\d?_[1-9]\d{0,4}_depth", re.IGNORECASE)
_SCENES_V2_DEPTH = re.compile(r"\d{5}-depth", re.IGNORECASE)
# Other tools name files by time too, in other units. TUM's were recorded in 2011 and 2012.
_TUM_ERA_S = (1.30e9, 1.35e9)
_PROBES = 5


@dataclass(frozen=True)
class FrameListing:
    frames: list[FrameFiles]  # never empty
    skipped: list[str]
    layout: str


def list_frames(
    folder: Path, calibration: Calibration | None = None, *, may_be_crops: bool = False
) -> FrameListing:
    """Only a few images are opened, so any of the others may still prove to be damaged.

    Crops come with the intrinsics of their whole frames, and are taken to lie in the middle.
    """
    if not folder.is_dir():
        raise CameraError(f"{folder} is not a folder.")
    pairing = pair_files(folder)
    if not pairing.pairs:
        raise CameraError(_why_empty(folder, pairing.skipped))
    layout = _recognise(pairing)
    given = calibration or Calibration()
    scale, intrinsics = _calibrate(folder, pairing.pairs, layout, given, may_be_crops)
    frames = [
        FrameFiles(pair.color, pair.depth, intrinsics, scale, time_s, index)
        for index, (pair, time_s) in enumerate(_with_times(folder, pairing, layout.rate))
    ]
    return FrameListing(frames, pairing.skipped, layout.name)


def _why_empty(folder: Path, skipped: list[str]) -> str:
    if skipped:
        return f"{folder} holds no complete frame ({len(skipped)} skipped). {skipped[0]}"
    return (
        f"{folder} holds no frames. Choose the folder that has color/ and depth/ in it, "
        "or files such as 1_color.png and 1_depth.png."
    )


def _recognise(pairing: Pairing) -> Layout:
    pairs = pairing.pairs
    if pairing.from_lists or all(_TUM_ERA_S[0] < (p.time_s or 0) < _TUM_ERA_S[1] for p in pairs):
        return TUM
    if all(_SCENES_V2_DEPTH.fullmatch(pair.depth.stem) for pair in pairs):
        return WASHINGTON_SCENES_V2
    if all(map(_is_named_as_scene, pairs)):
        return WASHINGTON_SCENES
    return PAIRS


def _is_named_as_scene(pair: Pair) -> bool:
    name = pair.depth.stem.lower()
    color_is_bare = pair.color is None or name == f"{pair.color.stem.lower()}_depth"
    return color_is_bare and _SCENES_DEPTH.fullmatch(name) is not None


def _with_times(folder: Path, pairing: Pairing, rate: float) -> Iterator[tuple[Pair, float]]:
    path = folder / TIMES_FILE
    # A row cut short by a crash loses no frame, so it is not reported.
    rows = read_timed_list(path, skipped=[]) if path.is_file() else []
    noted = {row.path: row.time_s for row in rows}
    anchor_s, anchor = (rows[0].time_s if rows else 0.0), 0
    for index, pair in enumerate(pairing.pairs):
        known = noted.get(pair.depth, pair.time_s)
        if known is not None:
            anchor_s, anchor = known, index
        yield pair, anchor_s + (index - anchor) / rate


def _calibrate(
    folder: Path, pairs: list[Pair], layout: Layout, given: Calibration, may_be_crops: bool
) -> tuple[float, Intrinsics]:
    """The user's word comes first, then camera.json, then what is known of the layout."""
    stored = read_camera_file(folder)
    probes = _probe(pairs)
    height, width = probes[0][1].shape
    scale = given.depth_scale or stored.depth_scale or layout.depth_scale
    intrinsics = given.intrinsics or (stored.intrinsics.intrinsics() if stored.intrinsics else None)
    if intrinsics is None and layout.intrinsics and width * 3 == height * 4:
        intrinsics = layout.intrinsics.scaled(width / 640, height / 480)
    if scale is None or intrinsics is None:
        raise _not_calibrated(folder, Calibration(scale, intrinsics))
    known = Calibration(scale, intrinsics)
    if not (0 <= intrinsics.cx < width and 0 <= intrinsics.cy < height):
        if not may_be_crops:
            raise NeedsCalibration(
                f"The principal point {intrinsics.cx:g},{intrinsics.cy:g} lies outside the "
                f"{width}x{height} frames of {folder}. Give the intrinsics for that size.",
                known,
            )
        intrinsics = intrinsics.centred(width, height)
    if given.depth_scale or not stored.trust_depth_scale:
        _check_distances(probes, scale, known)
    return scale, intrinsics


def _not_calibrated(folder: Path, known: Calibration) -> NeedsCalibration:
    parts = [
        ("depth scale", "--depth-scale (units per metre; 1000 for millimetres)", known.depth_scale),
        ("intrinsics", "--intrinsics FX,FY,CX,CY", known.intrinsics),
    ]
    names, options, _ = zip(*(part for part in parts if part[2] is None), strict=True)
    return NeedsCalibration(
        f"Nothing in {folder} tells its {' and '.join(names)}. "
        f"Give {' and '.join(options)}, or put a {CAMERA_FILE} in it.",
        known,
    )


def _probe(pairs: list[Pair]) -> list[tuple[Path, NDArray[Any]]]:
    """The raw depth of a few frames, spread over the folder, that are not damaged."""
    step = max(len(pairs) // _PROBES, 1)
    probes, damage = [], []
    for pair in (pair for start in range(step) for pair in pairs[start::step]):
        try:
            probes.append((pair.depth, images.read_raw_depth(pair.depth)))
        except images.DamagedImage as error:
            damage.append(error)
        if len(probes) == _PROBES:
            break
    if not probes:
        raise CameraError(f"No depth image of the {len(pairs)} can be read. {damage[0]}")
    return probes


def _check_distances(
    probes: list[tuple[Path, NDArray[Any]]], scale: float, known: Calibration
) -> None:
    readings = np.concatenate([raw[np.isfinite(raw) & (raw > 0)][::16] for _, raw in probes])
    if not readings.size:
        return
    median_m = float(np.median(readings)) / scale
    near, far = PLAUSIBLE_MEDIAN_M
    if not near <= median_m <= far:
        raise NeedsCalibration(
            f"A depth scale of {scale:g} is implausible: it puts the scene of {probes[0][0]} "
            f"{median_m:.3g} m away. The scale is in units per metre: 1000 for millimetres, 1 for "
            f'metres. If it is right, put it in {CAMERA_FILE} with "trust_depth_scale": true.',
            known,
        )
