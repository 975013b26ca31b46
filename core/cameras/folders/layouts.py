"""A folder of frames: its pairs in order, with the depth scale and intrinsics that they need."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from core.cameras.camera import Calibration, CameraError
from core.cameras.folders.calibrating import Calibrated, calibrate, probe
from core.cameras.folders.calibration_files import stored_claims
from core.cameras.folders.claims import Claim
from core.cameras.folders.pairing import Pair, Pairing, holds_images, pair_files
from core.cameras.folders.public_datasets import NOMINAL_RATE, recognise_frames
from core.cameras.folders.sidecars import CAMERA_FILE, TIMES_FILE, is_session, read_timed_list
from core.samples import FrameFiles
from core.system.garbage import without_collection

_SESSION = Claim("the project", Calibration(rotated_bits=False, trust_alignment=True))


@dataclass(frozen=True)
class FrameListing:
    frames: list[FrameFiles]  # never empty
    skipped: list[str]
    calibrated: Calibrated


@without_collection()
def list_frames(
    folder: Path,
    calibration: Calibration | None = None,
    *,
    root: Path | None = None,
    may_be_crops: bool = False,
) -> FrameListing:
    """Only a few images are opened, so any of the others may still prove to be damaged.

    A camera.json in a folder above counts too, up to `root`. Crops come with the intrinsics of
    their whole frames, and are taken to lie in the middle.
    """
    if not folder.is_dir():
        raise CameraError(f"{folder} is not a folder.")
    pairing = pair_files(folder)
    if not pairing.pairs:
        raise CameraError(_why_empty(folder, pairing))
    probes = probe(pairing.pairs)
    claims, rate = stored_claims(folder, root or folder), NOMINAL_RATE
    if session := is_session(folder):
        claims.append(_SESSION)
    elif any(claim.problem and claim.origin == CAMERA_FILE for claim in claims):
        pass  # it may be there to correct a public dataset's calibration
    elif public := recognise_frames(folder, pairing, probes):
        claims, rate = [*claims, public[1]], public[0].rate
    given = calibration or Calibration()
    exact = session and not given.intrinsics  # even where the session holds an imported crop
    calibrated = calibrate(folder, probes, given, claims, may_be_crops=may_be_crops or exact)
    width, height = probes[0].frame_size()
    if not (exact or calibrated.intrinsics.looks_into(width, height)):
        calibrated = replace(calibrated, intrinsics=calibrated.intrinsics.centred(width, height))
    timed = enumerate(_with_times(folder, pairing, rate))
    frames = [calibrated.files(pair, time_s, index) for index, (pair, time_s) in timed]
    return FrameListing(frames, pairing.skipped, calibrated)


def _why_empty(folder: Path, pairing: Pairing) -> str:
    skipped = pairing.skipped
    if skipped and (pairing.has_depth or not holds_images(folder)):
        return f"{folder} holds no complete frame ({len(skipped)} skipped). {skipped[0]}"
    inner = sorted(path.name for path in folder.glob("[!.]*") if holds_images(path))
    found = f"{folder} holds no frames."
    if skipped:
        found = f"{folder} holds no complete frame. {skipped[0]} No file is named as depth."
    elif inner:
        found += f" It has images in {', '.join(inner[:5])}, but no folder that is named as depth."
    return (
        f"{found} Choose the folder that has color/ and depth/ in it, "
        "or files such as 1_color.png and 1_depth.png."
    )


def _with_times(folder: Path, pairing: Pairing, rate: float) -> Iterator[tuple[Pair, float]]:
    path = folder / TIMES_FILE
    # A row cut short by a crash loses no frame, so it is not reported.
    rows = read_timed_list(path, skipped=[]) if path.is_file() else []
    noted = {row.path: row.time_s for row in rows}
    if path.is_file() and not any(noted.keys() & pair[:2] for pair in pairing.pairs):
        pairing.skipped.append(f"{path} has no row of a time and a frame's file name.")
    anchor_s, anchor = (rows[0].time_s if rows else 0.0), 0
    for index, pair in enumerate(pairing.pairs):
        known = next(
            (noted[file] for file in (pair.depth, pair.color) if file in noted), pair.time_s
        )
        if known is not None:
            anchor_s, anchor = known, index
        yield pair, anchor_s + (index - anchor) / rate
