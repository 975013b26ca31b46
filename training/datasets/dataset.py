"""What the readers of the layouts produce."""

from dataclasses import dataclass, field
from pathlib import Path

from core.cameras.folders.calibrating import Calibrated
from core.frame import Box
from core.samples import FrameFiles, Sample
from core.system.wording import counted

_NOTES_SHOWN = 4


@dataclass
class Listing:
    """What a layout's names and label files promise. No image has been checked yet."""

    layout: str
    samples: list[Sample] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    calibrations: list[Calibrated] = field(default_factory=list)

    def add(
        self,
        label: str,
        group: str,
        files: FrameFiles,
        box: Box | None = None,
        mask: Path | bytes | None = None,
    ) -> None:
        """A key comes from the pixels, so the sample gets its own when they are checked."""
        self.samples.append(Sample("", label, group, files, box, mask))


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
    samples: list[Sample]  # never empty; in order of capture within each group
    skipped: list[str]  # a sentence for each thing that was left out
    calibrations: list[Calibrated] = field(default_factory=list)

    def calibration_notes(self) -> list[str]:
        notes = list(dict.fromkeys(each.note for each in self.calibrations))
        more = len(notes) - _NOTES_SHOWN
        return notes[:_NOTES_SHOWN] + [f"… and {counted(more, 'more calibration')}."] * (more > 0)
