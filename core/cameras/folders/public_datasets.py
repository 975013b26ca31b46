"""The calibrations of public datasets, and the evidence that some frames belong to one.

A way of naming files is no evidence: other tools copy it, with other cameras and units.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.cameras.camera import Calibration
from core.cameras.folders.calibrating import Probe, readings
from core.cameras.folders.claims import Claim
from core.cameras.folders.pairing import Pairing
from core.frame import Intrinsics

NOMINAL_RATE = 30.0  # of frames that carry no times
WASHINGTON_INTRINSICS = Intrinsics(570.3, 570.3, 319.5, 239.5)


class PublicDataset(NamedTuple):
    name: str
    depth_scale: float
    intrinsics: Intrinsics  # at 640x480
    rate: float = NOMINAL_RATE

    def claim(self, evidence: str, zoom: float = 1.0) -> Claim:
        lens = self.intrinsics if zoom == 1 else self.intrinsics.scaled(zoom, zoom)
        return Claim(f"{self.name}, known by {evidence}", Calibration(self.depth_scale, lens))


# Its frames are sparse samples of a video, too far apart to watch at the usual rate.
WASHINGTON_SCENES = PublicDataset("Washington Scenes", 1000.0, WASHINGTON_INTRINSICS, rate=5.0)
WASHINGTON_SCENES_V2 = PublicDataset("Washington Scenes v2", 10000.0, WASHINGTON_INTRINSICS)
WASHINGTON_OBJECT = PublicDataset("Washington Object", 1000.0, WASHINGTON_INTRINSICS)
# The colour cameras, to which the depth is registered, as the benchmark publishes them.
TUM = {
    "1": PublicDataset("TUM Freiburg 1", 5000.0, Intrinsics(517.3, 516.5, 318.6, 255.3)),
    "2": PublicDataset("TUM Freiburg 2", 5000.0, Intrinsics(520.9, 521.0, 325.1, 249.7)),
    "3": PublicDataset("TUM Freiburg 3", 5000.0, Intrinsics(535.4, 539.2, 320.1, 247.6)),
}

_TUM_NAME = re.compile(r"freiburg([123])_", re.IGNORECASE)
_TUM_DAYS = {date(2011, 5, 10): "1", date(2011, 7, 28): "2", date(2012, 7, 9): "3"}
_TUM_ERA_S = (1.30e9, 1.35e9)
_SCENE = re.compile(
    r"desk_[123]|(kitchen_small|meeting_small|table)_1|table_small_[12]|background_\d\d?"
)
_SCENE_V2 = re.compile(r"scene_(0[1-9]|1[0-4])")
_OBJECT_CLASS = re.compile(
    "apple|ball|banana|bell_pepper|binder|bowl|calculator|camera|cap|cell_phone|cereal_box|"
    "coffee_mug|comb|dry_battery|flashlight|food_(bag|box|can|cup|jar)|garlic|glue_stick|greens|"
    "hand_towel|instant_noodles|keyboard|kleenex|lemon|lightbulb|lime|marker|mushroom|notebook|"
    "onion|orange|peach|pear|pitcher|plate|pliers|potato|rubber_eraser|scissors|shampoo|soda_can|"
    "sponge|stapler|tomato|toothbrush|toothpaste|water_bottle"
)
_NEAREST_M = 0.35  # that these datasets' sensors can see


def recognise_frames(
    folder: Path, pairing: Pairing, probes: Sequence[Probe]
) -> tuple[PublicDataset, Claim] | None:
    name = folder.resolve().name.lower()
    found = _washington(name, pairing) or _tum(name, pairing)
    width, height = probes[0].frame_size()
    if found is None or width * 3 != height * 4 or not _is_in_range(found[0], probes):
        return None
    return found[0], found[0].claim(found[1], width / 640)


def recognise_crops(labels: Iterable[str], probes: Sequence[Probe]) -> list[Claim]:
    is_named_so = all(_OBJECT_CLASS.fullmatch(label.lower()) for label in labels)
    if is_named_so and _is_in_range(WASHINGTON_OBJECT, probes):
        return [WASHINGTON_OBJECT.claim("its classes")]
    return []


def _washington(name: str, pairing: Pairing) -> tuple[PublicDataset, str] | None:
    for dataset, scene, frame in (
        (WASHINGTON_SCENES, _SCENE, rf"{name}_\d+_depth"),
        (WASHINGTON_SCENES_V2, _SCENE_V2, r"\d{5}-depth"),
    ):
        stems = (pair.depth.stem.lower() for pair in pairing.pairs)
        if scene.fullmatch(name) and all(re.fullmatch(frame, stem) for stem in stems):
            return dataset, "the folder's name"
    return None


def _tum(name: str, pairing: Pairing) -> tuple[PublicDataset, str] | None:
    times = [pair.time_s for pair in pairing.pairs if pair.time_s is not None]
    # Tools that write this format copy the header too, but their times are their own.
    if not all(_TUM_ERA_S[0] < time_s < _TUM_ERA_S[1] for time_s in times):
        return None
    for text, evidence in ((pairing.header, "the lists' header"), (name, "the folder's name")):
        if match := _TUM_NAME.search(text):
            return TUM[match[1]], evidence
    days = {datetime.fromtimestamp(time_s, UTC).date() for time_s in times}
    camera = _TUM_DAYS.get(days.pop()) if len(days) == 1 else None
    return (TUM[camera], "the day of its recording") if camera else None


def _is_in_range(dataset: PublicDataset, probes: Sequence[Probe]) -> bool:
    """A copy that was converted to millimetres keeps its names, but would be impossibly near."""
    values = readings(probes)
    return bool(values.size and np.percentile(values, 25) >= _NEAREST_M * dataset.depth_scale)
