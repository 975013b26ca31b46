"""Which instances each trial leaves out, and which frames the protocol uses."""

import re
from collections.abc import Sequence
from pathlib import Path

from core.samples import Sample
from core.system.errors import UserError
from core.system.files import read_text

MAX_BYTES = 1 << 20
FRAME_STRIDE = 5
_HEADING = re.compile(r"\W*trial\s*(\d{1,6})\W*")
_INSTANCE = re.compile(r"\w+_\d+")

Splits = dict[int, frozenset[str]]  # the test instances, in lower case, by trial number


def read_splits(path: Path) -> Splits:
    """Read a testinstance_ids.txt: a "trial N" heading, then the instances that it tests."""
    if not path.is_file():
        raise UserError(f"There is no split list {path}. Give the path of testinstance_ids.txt.")
    trials: dict[int, set[str]] = {}
    text = read_text(path, MAX_BYTES)
    for number, line in enumerate(text.lower().splitlines(), start=1):
        words = re.findall(r"[^\s,;\"']+", line.partition("#")[0])
        if heading := _HEADING.fullmatch(line):
            if int(heading[1]) in trials:
                raise UserError(f"{path}, line {number}: trial {heading[1]} comes twice.")
            trials[int(heading[1])] = set()
        elif trials and all(map(_INSTANCE.fullmatch, words)):
            trials[next(reversed(trials))].update(words)
        elif trials or (words and all(map(_INSTANCE.fullmatch, words))):
            expected = "an instance such as apple_3" if trials else 'a heading such as "trial 1"'
            raise UserError(f"{path}, line {number}: expected {expected}, not {line[:60]!r}.")
    if not trials:
        raise UserError(f'{path} has no "trial 1" heading. Give testinstance_ids.txt, as UTF-8.')
    for trial, instances in trials.items():
        if not instances:
            raise UserError(f"{path}: trial {trial} lists no instances.")
    return {trial: frozenset(instances) for trial, instances in sorted(trials.items())}


def every_fifth_frame(samples: Sequence[Sample]) -> list[Sample]:
    """Frames 1, 6, 11... of the full dataset. Data that has been thinned is kept as it is."""
    frames = {(_video(sample), sample.files.index) for sample in samples}
    consecutive = sum((video, index + 1) in frames for video, index in frames)
    if consecutive <= len(frames) / 2:
        return list(samples)
    return [sample for sample in samples if sample.files.index % FRAME_STRIDE == 1]


def _video(sample: Sample) -> str:
    """The apple_1_2 of apple_1_2_76_depthcrop.png."""
    return sample.files.depth.name.rsplit("_", 2)[0]
