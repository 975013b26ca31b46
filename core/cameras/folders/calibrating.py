"""Settling how a set of frames is read, from all that is said of it, and refusing what is wrong.

Folders and every kind of dataset come through `calibrate`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core import images
from core.cameras.camera import Calibration, CameraError, NeedsCalibration
from core.cameras.folders.alignment import find_misalignment
from core.cameras.folders.pairing import Pair
from core.cameras.folders.sidecars import CAMERA_FILE, read_camera_file
from core.frame import Intrinsics, Picture
from core.samples import FrameFiles

PLAUSIBLE_MEDIAN_M = (0.1, 8.0)
_PROBES = 5
_ALIGNMENT_PROBES = 3
WHOLE_FRAME_PX = 320  # a smaller picture may be a crop, in which a slight misfit looks large


class NoDepth(CameraError):
    """Every depth image of a set is damaged."""


class Claim(NamedTuple):
    origin: str  # completes "from …"
    calibration: Calibration


class Probe(NamedTuple):
    pair: Pair
    raw: NDArray[Any]


@dataclass(frozen=True)
class Calibrated:
    depth_scale: float
    intrinsics: Intrinsics
    rotated_bits: bool
    note: str  # tells the user these values, and where each came from

    def as_question(self) -> NeedsCalibration:
        """For a user who wants to correct it."""
        known = Calibration(self.depth_scale, self.intrinsics, self.rotated_bits or None)
        return NeedsCalibration(self.note, "", known)

    def files(self, pair: Pair, time_s: float, index: int) -> FrameFiles:
        color, depth, _ = pair
        lens, scale = self.intrinsics, self.depth_scale
        return FrameFiles(color, depth, lens, scale, time_s, index, self.rotated_bits)


def probe(pairs: Sequence[Pair]) -> list[Probe]:
    """The raw depth of a few frames, spread over the set, that are not damaged."""
    step = max(len(pairs) // _PROBES, 1)
    probes, damage = [], []
    for pair in (pair for start in range(step) for pair in pairs[start::step]):
        try:
            probes.append(Probe(pair, images.read_raw_depth(pair.depth)))
        except images.DamagedImage as error:
            damage.append(error)
        if len(probes) == _PROBES:
            break
    if not probes:
        raise NoDepth(f"No depth image of the {len(pairs)} can be read. {damage[0]}")
    return probes


def readings(probes: Sequence[Probe]) -> NDArray[Any]:
    return np.concatenate([raw[np.isfinite(raw) & (raw > 0)][::16] for _, raw in probes])


def stored_claims(folder: Path, root: Path) -> list[Claim]:
    """What each camera.json says, from that of `folder` up to that of `root`."""
    folders = [folder, *(parent for parent in folder.parents if parent.is_relative_to(root))]
    return [Claim(CAMERA_FILE, read_camera_file(each).calibration()) for each in folders]


def calibrate(
    place: Path,
    probes: Sequence[Probe],
    given: Calibration,
    claims: Sequence[Claim],
    *,
    may_be_crops: bool = False,
) -> Calibrated:
    """Each value is the user's, or else that of the first claim that has it.

    Crops come with intrinsics whose principal point may lie outside them.
    """
    claims = [Claim("your values", given), *claims]
    known = reduce(Calibration.over, (claim.calibration for claim in claims))
    if known.rotated_bits is not False:
        _check_bits(probes, known)
    if known.rotated_bits:
        probes = [Probe(pair, images.unrotated(raw)) for pair, raw in probes]
    if not known.trust_alignment:
        _check_alignment(probes, known)
    if known.depth_scale is None or known.intrinsics is None:
        raise _not_calibrated(place, known)
    height, width = probes[0].raw.shape
    if not (may_be_crops or known.intrinsics.looks_into(width, height)):
        raise NeedsCalibration(
            f"The principal point {known.intrinsics.cx:g},{known.intrinsics.cy:g} lies outside "
            f"the {width}x{height} frames of {place}.",
            "Give the intrinsics for that size.",
            known,
        )
    of_scale = next(claim for claim in claims if claim.calibration.depth_scale)
    of_lens = next(claim for claim in claims if claim.calibration.intrinsics)
    # Trust in one scale does not pass to another that overrides it.
    if not any(each.trust_depth_scale for _, each in claims[: claims.index(of_scale) + 1]):
        _check_distances(probes, known.depth_scale, replace(known, trust_depth_scale=None))
    note = _note(known, of_scale.origin, of_lens.origin)
    return Calibrated(known.depth_scale, known.intrinsics, bool(known.rotated_bits), note)


def _note(known: Calibration, scale_origin: str, lens_origin: str) -> str:
    scale = f"depth scale {known.depth_scale:g}"
    if known.rotated_bits:
        scale += " (bits rotated back)"
    if scale_origin != lens_origin:
        scale += f" from {scale_origin},"
    return f"Calibration: {scale} and intrinsics {known.intrinsics} from {lens_origin}."


def _not_calibrated(place: Path, known: Calibration) -> NeedsCalibration:
    parts = [
        ("depth scale", "--depth-scale (units per metre; 1000 for millimetres)", known.depth_scale),
        ("intrinsics", "--intrinsics FX,FY,CX,CY", known.intrinsics),
    ]
    names, options, _ = zip(*(part for part in parts if part[2] is None), strict=True)
    return NeedsCalibration(
        f"Nothing in {place} tells its {' and '.join(names)}.",
        f"Give {' and '.join(options)}, or put a {CAMERA_FILE} in it.",
        known,
    )


def _check_bits(probes: Sequence[Probe], known: Calibration) -> None:
    found = {images.has_rotated_bits(raw): pair.depth for pair, raw in reversed(probes)}
    if True in found and not known.rotated_bits:
        raise NeedsCalibration(
            f"The depth in {found[True]} is bit-rotated, as SUN RGB-D and some robot datasets "
            "store it: its values are not distances until they are rotated right by three bits.",
            f'To read it so, give --rotated-bits, or put "rotated_bits": true in {CAMERA_FILE}. '
            "To take the values as they are, give --no-rotated-bits.",
            replace(known, rotated_bits=True),
        )
    if False in found and known.rotated_bits:
        raise NeedsCalibration(
            f"The depth in {found[False]} is not bit-rotated, so rotating it would garble it.",
            f'Leave out --rotated-bits, and "rotated_bits" in {CAMERA_FILE}.',
            replace(known, rotated_bits=False),
        )


def _check_alignment(probes: Sequence[Probe], known: Calibration) -> None:
    def frames() -> Iterator[tuple[Picture, NDArray[Any]]]:
        for pair, raw in [*probes[::2], *probes[1::2]][:_ALIGNMENT_PROBES]:
            with suppress(images.DamagedImage):
                if pair.color and max(raw.shape) >= WHOLE_FRAME_PX:
                    rgb = images.read_color(pair.color)
                    if rgb.shape[:2] == raw.shape:
                        yield rgb, raw

    if misfit := find_misalignment(frames()):
        raise NeedsCalibration(
            f"The depth of {probes[0].pair.depth} is not aligned to its colour: their edges meet "
            f"only once it is scaled by {misfit.zoom:.2f} and moved {misfit.shift_px:.0f} pixels. "
            "Save depth aligned to colour.",
            'To use it as it is, give --trust-alignment, or put "trust_alignment": true in '
            f"{CAMERA_FILE}.",
            known,
        )


def _check_distances(probes: Sequence[Probe], scale: float, known: Calibration) -> None:
    if not (values := readings(probes)).size:
        return
    median = float(np.median(values))
    near, far = PLAUSIBLE_MEDIAN_M
    if not near <= median / scale <= far:
        inverse = f" If {scale:g} is metres per unit, the scale is {1 / scale:g}."
        raise NeedsCalibration(
            f"A depth scale of {scale:g} is implausible: it puts the scene of "
            f"{probes[0].pair.depth} {median / scale:.3g} m away. The scale is in units per metre: "
            f"1000 for millimetres, 1 for metres.{inverse * (near <= median * scale <= far)}",
            f"Give another with --depth-scale or, if it is right, put it in {CAMERA_FILE} with "
            '"trust_depth_scale": true.',
            known,
        )
