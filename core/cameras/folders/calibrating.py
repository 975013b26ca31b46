"""Settling how a set of frames is read, from all that is said of it, and refusing what is wrong.

Folders and every kind of dataset come through `calibrate`, and recordings through `settle`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core import images
from core.cameras.camera import Calibration, CameraError, NeedsCalibration
from core.cameras.folders.alignment import find_misalignment
from core.cameras.folders.claims import Claim
from core.cameras.folders.pairing import Pair
from core.cameras.folders.sidecars import CAMERA_FILE
from core.enlarging import Size, enlarged
from core.frame import Intrinsics, Picture
from core.samples import FrameFiles
from core.system.errors import UserError

PLAUSIBLE_MEDIAN_M = (0.1, 8.0)
_PROBES = 5
_UNSAID = Calibration()
_ALIGNMENT_PROBES = 3
WHOLE_FRAME_PX = 320  # a smaller picture may be a crop, in which a slight misfit looks large


class NoDepth(CameraError):
    """Every depth image of a set is damaged."""


class Probe(NamedTuple):
    pair: Pair
    raw: NDArray[Any]

    def frame_size(self) -> Size:
        """That of the colour, which the depth is enlarged to."""
        with suppress(images.DamagedImage):
            if self.pair.color:
                return images.read_size(self.pair.color)
        return self.raw.shape[1], self.raw.shape[0]


class Look(NamedTuple):
    """One of the few frames by which a set is judged."""

    name: object  # of its depth, for messages
    raw: NDArray[Any]
    size: Size
    read_color: Callable[[], Picture] | None


@dataclass(frozen=True)
class Calibrated:
    depth_scale: float
    intrinsics: Intrinsics
    rotated_bits: bool
    note: str  # tells the user these values, and where each came from
    by_frame: Mapping[int, Calibration] = field(default_factory=dict, compare=False)

    def as_question(self) -> NeedsCalibration:
        """For a user who wants to correct it."""
        known = Calibration(self.depth_scale, self.intrinsics, self.rotated_bits or None)
        return NeedsCalibration(self.note, "", known)

    def files(self, pair: Pair, time_s: float, index: int) -> FrameFiles:
        color, depth, _ = pair
        lens, scale = self.intrinsics, self.depth_scale
        numbers = self.by_frame and re.findall("[0-9]+", depth.stem)
        if numbers and (own := self.by_frame.get(int(numbers[-1]))):
            lens, scale = own.intrinsics or lens, own.depth_scale or scale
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


def readings(frames: Sequence[Probe | Look]) -> NDArray[Any]:
    raws = (each.raw for each in frames)
    return np.concatenate([raw[np.isfinite(raw) & (raw > 0)][::16] for raw in raws])


def calibrate(
    place: Path,
    probes: Sequence[Probe],
    given: Calibration,
    claims: Sequence[Claim],
    *,
    may_be_crops: bool = False,
) -> Calibrated:
    """Crops come with intrinsics whose principal point may lie outside them."""
    looks = []
    for each in probes:
        color, depth, _ = each.pair
        read_color = partial(images.read_color, color) if color else None
        looks.append(Look(depth, each.raw, each.frame_size(), read_color))
    if len({(look.size, look.raw.shape) for look in looks}) == 1 and not may_be_crops:
        # Depth of another view is refused here, so that no calibration is asked for in vain.
        enlarged(looks[0].raw, looks[0].size, looks[0].name, probes[0].pair.color)
    return settle(place, looks, given, claims, may_be_crops=may_be_crops)


def settle(
    place: Path,
    looks: Sequence[Look],
    given: Calibration,
    claims: Sequence[Claim],
    *,
    may_be_crops: bool = False,
) -> Calibrated:
    """Each value is the user's, or else that of the first claim that has it."""
    claims = [Claim("your values", given), *claims]
    (width, height), (rows, columns) = looks[0].size, looks[0].raw.shape
    if not may_be_crops or (width, height) != (columns, rows):
        claims = [claim.for_frames((width, height), (columns, rows)) for claim in claims]
    known = reduce(Calibration.over, (claim.calibration for claim in claims))
    if known.rotated_bits is not False:
        _check_bits(looks, known)
    if known.rotated_bits:
        looks = [look._replace(raw=images.unrotated(look.raw)) for look in looks]
    if not known.trust_alignment:
        _check_alignment(looks, claims, known)
    problems = list(dict.fromkeys(claim.problem for claim in claims if claim.problem))
    if known.depth_scale is None or known.intrinsics is None:
        raise _not_calibrated(place, known, problems)
    if not (may_be_crops or known.intrinsics.looks_into(width, height)):
        raise NeedsCalibration(
            f"The principal point {known.intrinsics.cx:g},{known.intrinsics.cy:g} lies outside "
            f"the {width}x{height} frames of {place}.",
            "Give the intrinsics for that size.",
            known,
        )
    of_scale = next(claim for claim in claims if claim.calibration.depth_scale)
    of_lens = next(claim for claim in claims if claim.calibration.intrinsics)
    scale = known.depth_scale
    # Trust in one scale does not pass to another that overrides it.
    if not any(c.calibration.trust_depth_scale for c in claims[: claims.index(of_scale) + 1]):
        scale = _plausible_scale(looks, scale, of_scale, replace(known, trust_depth_scale=None))
    note = _note(replace(known, depth_scale=scale), of_scale.origin, of_lens.origin)
    if broken := next((c.problem for c in claims if c.origin == CAMERA_FILE and c.problem), ""):
        note += f" Not used: {broken}"
    scales = of_scale.by_frame if scale == known.depth_scale else {}
    by_frame = {
        number: Calibration(
            scales.get(number, _UNSAID).depth_scale,
            of_lens.by_frame.get(number, _UNSAID).intrinsics,
        )
        for number in {*scales, *of_lens.by_frame}
    }
    return Calibrated(scale, known.intrinsics, bool(known.rotated_bits), note, by_frame)


def _note(known: Calibration, scale_origin: str, lens_origin: str) -> str:
    scale = f"depth scale {known.depth_scale:g}"
    if known.rotated_bits:
        scale += " (bits rotated back)"
    if scale_origin != lens_origin:
        scale += f" from {scale_origin},"
    return f"Calibration: {scale} and intrinsics {known.intrinsics} from {lens_origin}."


def _not_calibrated(place: Path, known: Calibration, problems: list[str]) -> NeedsCalibration:
    parts = [
        ("depth scale", "--depth-scale (units per metre; 1000 for millimetres)", known.depth_scale),
        ("intrinsics", "--intrinsics FX,FY,CX,CY", known.intrinsics),
    ]
    names, options, _ = zip(*(part for part in parts if part[2] is None), strict=True)
    lacking = f"{'Nothing else' if problems else 'Nothing'} in {place} tells its"
    cause = " ".join([*problems[:3], f"{lacking} {' and '.join(names)}."])
    may_add_file = place.is_dir() and not (place / CAMERA_FILE).exists()
    remedy = f"Give {' and '.join(options)}{f', or put a {CAMERA_FILE} in it' * may_add_file}."
    return NeedsCalibration(cause, remedy, known)


def _check_bits(looks: Sequence[Look], known: Calibration) -> None:
    found = {images.has_rotated_bits(look.raw): look.name for look in reversed(looks)}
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


def _check_alignment(looks: Sequence[Look], claims: Sequence[Claim], known: Calibration) -> None:
    def frames() -> Iterator[tuple[Picture, NDArray[Any]]]:
        for name, raw, size, read_color in [*looks[::2], *looks[1::2]][:_ALIGNMENT_PROBES]:
            with suppress(UserError):  # which is told when the frame is read
                if read_color and max(size) >= WHOLE_FRAME_PX:
                    yield read_color(), enlarged(raw, size, name, "")

    evidence = next((claim.unaligned for claim in claims if claim.unaligned), "")
    if not evidence and (misfit := find_misalignment(frames())):
        evidence = (
            f"their edges meet only once it is scaled by {misfit.zoom:.2f} and moved "
            f"{misfit.shift_px:.0f} pixels"
        )
    if evidence:
        raise NeedsCalibration(
            f"The depth of {looks[0].name} is not aligned to its colour: {evidence}. "
            "Save depth aligned to colour.",
            'To use it as it is, give --trust-alignment, or put "trust_alignment": true in '
            f"{CAMERA_FILE}.",
            known,
        )


def _plausible_scale(
    looks: Sequence[Look], scale: float, claim: Claim, known: Calibration
) -> float:
    if not (values := readings(looks)).size:
        return scale
    median = float(np.median(values))
    near, far = PLAUSIBLE_MEDIAN_M
    for meant in (scale, claim.other_scale):
        if meant and near <= median / meant <= far:
            return meant
    inverse = f" If {scale:g} is metres per unit, the scale is {1 / scale:g}."
    raise NeedsCalibration(
        f"A depth scale of {scale:g} is implausible: it puts the scene of "
        f"{looks[0].name} {median / scale:.3g} m away. The scale is in units per metre: "
        f"1000 for millimetres, 1 for metres.{inverse * (near <= median * scale <= far)}",
        f"Give another with --depth-scale or, if it is right, put it in {CAMERA_FILE} with "
        '"trust_depth_scale": true.',
        known,
    )
