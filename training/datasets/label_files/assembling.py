"""From what label files say to samples: each picture gets its files and its calibration."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from core import images
from core.cameras.camera import Calibration
from core.cameras.folders.calibrating import WHOLE_FRAME_PX, NoDepth, calibrate, probe
from core.cameras.folders.calibration_files import stored_claims
from core.cameras.folders.claims import Claim
from core.cameras.folders.pairing import Pair
from core.cameras.folders.public_datasets import NOMINAL_RATE
from core.cameras.folders.sidecars import OWN_FILES
from core.enlarging import Size
from core.frame import Box
from core.project.contents import KnownFrame
from core.project.project import Project
from core.samples import MILLIMETRES, FrameFiles
from core.system.errors import UserError
from core.system.files import is_inside
from core.system.progress import Progress
from training.datasets.dataset import Label, Listing, Returned, Tree
from training.datasets.label_files.names import original_stem
from training.datasets.label_files.partners import Outside, Partners, inside
from training.datasets.label_files.pictures import LabelFiles, LabelledPicture
from training.datasets.label_files.recognising import KnownFrames, is_copy, shows
from training.datasets.label_files.roboflow import fitted_to_depth
from training.datasets.label_files.yolo import FRAMES_FILE
from training.datasets.stamps import Stamp


@dataclass(eq=False)
class _Frame:
    picture: LabelledPicture
    folder: Path  # of the picture, or else of its labels
    stamp: Stamp | None
    stored: KnownFrame | None
    pair: Pair | None  # None where the project's files stand in
    size: Size
    labels: list[Label]
    files: FrameFiles | None = None

    def claim(self) -> Claim:
        """What our export said of its camera or, if a tool has dropped that, the project."""
        said = self.picture.capture
        if self.stored and self.stamp and not (said.depth_scale or said.intrinsics):
            lens = self.stored.files.intrinsics
            return Claim("the project", Calibration(MILLIMETRES, lens, False, True, True))
        origin = FRAMES_FILE if self.picture.in_fractions else self.picture.source.name
        own_lens = said.intrinsics.intrinsics() if said.intrinsics else None
        return Claim(origin, Calibration(said.depth_scale, own_lens))

    def returned(self, stored: KnownFrame) -> Returned:
        picture, slack = self.picture, self.picture.slack_px
        if picture.canvas and picture.canvas != self.size:
            slack += math.ceil(max(self.size) / min(picture.canvas))
        return Returned(stored, self.labels, self.stamp, not self.pair, picture.is_whole, slack)

    def is_crop(self) -> bool:
        is_all_object = any(label.box == Box(0, 0, *self.size) for label in self.labels)
        return is_all_object or max(self.size) < WHOLE_FRAME_PX


def assemble(
    found: LabelFiles, tree: Tree, given: Calibration, project: Project | None, progress: Progress
) -> Listing:
    root, partners = next(iter(tree)), Partners(tree)
    listing = Listing(found.layout, skipped=found.skipped)
    known = KnownFrames(project.known_frames() if project else ())
    frames: list[_Frame] = []
    for done, picture in enumerate(found.pictures):
        progress("Looking for the pictures", done, len(found.pictures))
        try:
            frames += filter(None, [_locate(picture, partners, known, listing.skipped)])
        except Outside:
            raise
        except UserError as error:
            listing.skipped.append(str(error))
    frames = _each_once(frames, listing.skipped)
    _calibrate([frame for frame in frames if frame.labels], root, given, listing, progress)
    for frame in frames:
        stored = frame.stored
        if stored and not stored.trashed:
            listing.returned.append(frame.returned(stored))
        if files := frame.files or (stored.files if stored and not frame.pair else None):
            group = _group(frame, root, partners)
            for label in frame.labels:
                listing.add(label.name, group, files, label.box, label.mask, label.model_labelled)
    return listing


def _locate(
    picture: LabelledPicture, partners: Partners, known: KnownFrames, skipped: list[str]
) -> _Frame | None:
    name, depth_name = picture.names[0], picture.capture.depth_file_name
    is_depth_only = name == depth_name
    color = None if is_depth_only else partners.color(picture)
    if depth_name and picture.root and not is_depth_only:
        is_within = color and is_inside(color, picture.root)
        color = color if is_within else inside(picture, picture.names[-1])
    depth = partners.depth(picture, color)
    folder = (color or picture.source).parent
    stamp = Stamp.read(original_stem(name))
    stored = known.find(stamp, color, has_depth=depth is not None)
    if stored:
        if not picture.has_names:  # or its labels would all become "class 0" and so on
            raise UserError(
                f"{picture.source} has only numbers for the project's classes. Put their "
                "data.yaml or classes.txt beside the folder of labels."
            )
        if color and color.is_file() and not shows(color, stored):
            raise UserError(f"{color} no longer shows what was exported. Leave out augmentation.")
        # Its own files are read only because they may correct the calibration.
        is_complete = depth and (is_depth_only or (color and is_copy(color, stored)))
        pair = Pair(color, depth) if depth and is_complete and depth.is_file() else None
        labels = picture.labels(stored.size, skipped)
        return _Frame(picture, folder, stamp, stored, pair, stored.size, labels)
    if not picture.shapes:
        return None
    if not (color or is_depth_only):
        raise UserError(f"{picture.source} labels {name}, but there is no such picture.")
    if depth is None:
        raise UserError(
            f"{color} has no depth image. Put one of the same name in a folder called depth, or "
            "import into the project that the picture came from."
        )
    picture.canvas = size = _size(picture, color, depth)
    if color:
        color, size = fitted_to_depth(color, size, depth)
    labels = picture.labels(size, skipped)
    return _Frame(picture, folder, stamp, None, Pair(color, depth), size, labels)


def _size(picture: LabelledPicture, color: Path | None, depth: Path) -> Size:
    height, width = images.read_size(color)[::-1] if color else images.read_raw_depth(depth).shape
    if picture.canvas not in (None, (width, height)):
        said = "x".join(map(str, picture.canvas or ()))
        raise UserError(
            f"{color or depth} is {width}x{height}, but {picture.source} gives its boxes for "
            f"{said}. Use the images that were labelled."
        )
    return width, height


def _each_once(frames: list[_Frame], skipped: list[str]) -> list[_Frame]:
    """Of several pictures with one depth image, such as augmented copies, any may be unaligned."""
    firsts: dict[object, _Frame] = {}
    for frame in frames:
        first = firsts.setdefault(frame.stored.id if frame.stored else frame.pair, frame)
        if first is not frame and first.labels != frame.labels:
            source, name = frame.picture.source, frame.picture.names[0]
            skipped.append(f"{source} labels {name} again, so {first.picture.source} is used.")
    uses = Counter(frame.pair.depth for frame in firsts.values() if frame.pair)
    kept = []
    for frame in firsts.values():
        if frame.pair and (count := uses[frame.pair.depth]) > 1:
            skipped.append(
                f"{frame.pair.color} is one of {count} pictures whose names fit "
                f"{frame.pair.depth}, so it is not known which of them that shows."
            )
        else:
            kept.append(frame)
    return kept


def _calibrate(
    frames: list[_Frame], root: Path, given: Calibration, listing: Listing, progress: Progress
) -> None:
    """Gives `files` to those that have a pair. Each camera is checked once."""
    cameras: dict[tuple[Path, object, Size | None], dict[int, _Frame]] = defaultdict(dict)
    for index, frame in enumerate(frames):
        if frame.pair:
            said, folder = frame.claim().calibration, frame.folder
            if frame.is_crop():  # each has a principal point of its own
                lens = said.intrinsics and (said.intrinsics.fx, said.intrinsics.fy)
                cameras[folder, (said.depth_scale, lens), None][index] = frame
            else:
                cameras[folder, said, frame.size][index] = frame
    claims_in = cache(lambda folder: stored_claims(folder, root))
    for done, ((folder, _, size), members) in enumerate(cameras.items()):
        progress("Checking the calibration", done, len(cameras))
        pairs = [frame.pair for frame in members.values() if frame.pair]
        own = next(iter(members.values())).claim()
        stored = [*claims_in(folder), *claims_in(pairs[0].depth.parent)]
        claims = sorted([own, *stored], key=lambda claim: claim.origin not in OWN_FILES)
        try:
            calibrated = calibrate(root, probe(pairs), given, claims, may_be_crops=size is None)
        except NoDepth as error:
            listing.skipped.append(str(error))
            continue
        listing.calibrations.append(calibrated)
        for (index, frame), pair in zip(members.items(), pairs, strict=True):
            capture = frame.picture.capture
            time_s = capture.time if capture.depth_scale else index / NOMINAL_RATE
            files = calibrated.files(pair, time_s, index)
            if files.intrinsics == own.calibration.intrinsics:
                files = replace(
                    files, intrinsics=frame.claim().calibration.intrinsics or files.intrinsics
                )
            elif size is None and (
                capture.intrinsics or not files.intrinsics.looks_into(*frame.size)
            ):
                files = replace(files, intrinsics=files.intrinsics.centred(*frame.size))
            frame.files = files


def _group(frame: _Frame, root: Path, partners: Partners) -> str:
    picture = frame.picture
    if picture.capture.session:
        return picture.capture.session
    if frame.stamp:
        return f"{root.name}/{frame.stamp.session_id:04d}"
    return "/".join([root.name, *partners.scenes_of(frame.folder)])
