"""Opening every listed image once: to leave out what is damaged, and to give samples their keys."""

import dataclasses
import hashlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from core.frame import Frame
from core.project.encoded import EncodedFrame
from core.project.names import class_key, clean_name
from core.samples import FrameFiles, Sample
from core.system.errors import UserError
from core.system.progress import Progress
from training.datasets.dataset import CheckedFrame, Dataset, Listing

_THREADS = 4
_BATCH = 32


def check(listing: Listing, progress: Progress) -> Dataset:
    samples_of: dict[FrameFiles, list[Sample]] = defaultdict(list)
    for sample in listing.samples:
        samples_of[sample.files].append(sample)
    listed = list(samples_of.values())
    frames, skipped = [], list(listing.skipped)
    spellings: dict[str, str] = {}
    seen: Counter[str] = Counter()

    def name(sample: Sample) -> Sample:
        """Gives each class one spelling, and copies of one picture keys of their own."""
        label = spellings.setdefault(class_key(sample.label), sample.label)
        copies = seen[sample.key]
        seen[sample.key] += 1
        key = f"{sample.key}-{copies}" if copies else sample.key
        return dataclasses.replace(sample, label=label, key=key)

    with ThreadPoolExecutor(_THREADS, "checker") as pool:
        for start in range(0, len(listed), _BATCH):
            progress("Checking the images", start, len(listed))
            for frame, problems in pool.map(_check_frame, listed[start : start + _BATCH]):
                skipped += problems
                if frame and frame.samples:
                    named = tuple(map(name, frame.samples))
                    frames.append(dataclasses.replace(frame, samples=named))
    samples = [sample for frame in frames for sample in frame.samples]
    return Dataset(listing.layout, frames, samples, skipped, listing.calibrations, listing.returned)


def _check_frame(samples: list[Sample]) -> tuple[CheckedFrame | None, list[str]]:
    files = samples[0].files
    try:
        frame = files.load()
    except UserError as error:
        return None, [str(error)]
    size = frame.bounds[2:]
    digest = EncodedFrame.from_files(files, size).digest()
    usable, problems = [], []
    for sample in samples:
        try:
            usable.append(_check_sample(sample, frame, digest))
        except UserError as error:
            problems.append(str(error))
    return CheckedFrame(files, size, digest, tuple(usable)), problems


def _check_sample(sample: Sample, frame: Frame, frame_digest: str) -> Sample:
    try:
        label = clean_name(sample.label)
    except UserError as error:
        raise UserError(f"The label of {sample.files.depth} is unusable. {error}") from error
    region = sample.region(frame)
    mask = sample.mask.read_bytes() if isinstance(sample.mask, Path) else sample.mask or b""
    identity = f"{frame_digest} {tuple(region.box)} {dataclasses.astuple(frame.intrinsics)}"
    key = hashlib.sha256(identity.encode() + mask).hexdigest()[:32]
    return dataclasses.replace(sample, key=key, label=label, box=sample.box and region.box)
