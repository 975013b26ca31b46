"""Learned masks for samples that have only a box, as a drawn box gets in live use."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from core import images
from core.engines.choice import open_segmenter
from core.finding.outlining import in_boxes
from core.frame import Frame, Region
from core.images import DamagedImage
from core.regions.motion import Keyframe
from core.samples import Sample
from core.system.progress import Progress


def lacks_mask(sample: Sample) -> bool:
    """A picture that is all object has no surroundings to tell it from."""
    return sample.mask is None and sample.box is not None and sample.files.color is not None


def outlined(frame: Frame, regions: Sequence[Region], device: str) -> list[Region]:
    """Depth will have to do for any that is left without a mask."""
    bare = [each.box for each in regions if each.mask is None and each.box != frame.bounds]
    if not bare or Keyframe(frame).is_blank:
        return list(regions)
    learned = {each.box: each for each in in_boxes(open_segmenter(device).look_at(frame.rgb), bare)}
    return [learned.get(each.box, each) if each.mask is None else each for each in regions]


def with_masks(samples: Sequence[Sample], device: str, progress: Progress) -> list[Sample]:
    """For training that reads each sample many times."""
    bare, masked = list(filter(lacks_mask, samples)), dict[str, Sample]()
    if bare:
        open_segmenter(device, progress)
    for files, group in groupby(bare, key=lambda sample: sample.files):
        progress("Outlining the samples", len(masked), len(bare))
        with suppress(DamagedImage):
            frame, of_frame = files.load(), list(group)
            regions = outlined(frame, [each.region(frame) for each in of_frame], device)
            for sample, region in zip(of_frame, regions, strict=True):
                mask = None if region.mask is None else images.encode_mask(region.mask)
                masked[sample.key] = replace(sample, mask=mask)
    return [masked.get(sample.key, sample) for sample in samples]
