"""What the readers of the layouts produce."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.cameras.folders.calibrating import Calibrated
from core.frame import Box
from core.project.contents import KnownFrame
from core.samples import FrameFiles, Sample
from core.system.wording import counted
from training.datasets.stamps import Stamp

_NOTES_SHOWN = 4

Tree = dict[Path, list[str]]  # the visible files of each folder; the root first, in natural order


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    box: Box
    mask: bytes | None = None
    model_labelled: bool = False
    other_name: str | None = None  # where its box and its outline were named differently


@dataclass(frozen=True, slots=True)
class Returned:
    """What a dataset says of a frame that the project has."""

    stored: KnownFrame
    labels: Sequence[Label]
    stamp: Stamp | None = None
    only_labels: bool = False  # it came without depth, so there is nothing else to import
    is_whole: bool = True  # if not, a label that is absent may just have been unreadable
    slack_px: int = 0  # how far the tool's rounding may have moved a side


@dataclass
class Listing:
    """What a layout's names and label files promise. No image has been checked yet."""

    layout: str
    samples: list[Sample] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    calibrations: list[Calibrated] = field(default_factory=list)
    returned: list[Returned] = field(default_factory=list)

    def add(
        self,
        label: str,
        group: str,
        files: FrameFiles,
        box: Box | None = None,
        mask: Path | bytes | None = None,
        model_labelled: bool = False,
    ) -> None:
        """A key comes from the pixels, so the sample gets its own when they are checked."""
        self.samples.append(Sample("", label, group, files, box, mask, model_labelled))


@dataclass(frozen=True, slots=True)
class CheckedFrame:
    files: FrameFiles
    size: tuple[int, int]  # width, height
    digest: str
    samples: tuple[Sample, ...]


@dataclass(frozen=True)
class Dataset:
    layout: str
    frames: list[CheckedFrame]
    samples: list[Sample]  # in order of capture within each group
    skipped: list[str]  # a sentence for each thing that was left out
    calibrations: list[Calibrated] = field(default_factory=list)
    returned: list[Returned] = field(default_factory=list)  # never empty if there is no sample

    def calibration_notes(self) -> list[str]:
        notes = list(dict.fromkeys(each.note for each in self.calibrations))
        more = len(notes) - _NOTES_SHOWN
        return notes[:_NOTES_SHOWN] + [f"… and {counted(more, 'more calibration')}."] * (more > 0)
