"""Following a job's loss and accuracy as it appends them to its file."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from training.jobs.folder import Point, is_plain_file

CURVES = ("loss", "accuracy", "validation_accuracy")
MAX_STAGES = 32
MAX_FILE_BYTES = 64 << 20
BYTES_PER_LOOK = 1 << 18  # a few milliseconds' worth, so that a long history stalls no window

Curve = dict[int, float]  # by step, in order


class CurveReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = 0
        self.stages: dict[str, dict[str, Curve]] = {}  # by stage, then by a name in CURVES

    def whole_lines(self, limit: int = MAX_FILE_BYTES) -> bytes:
        """What has been added since the last call, less a line that is still being written."""
        if not is_plain_file(self._path) or self._offset >= MAX_FILE_BYTES:
            return b""
        with self._path.open("rb") as points:
            points.seek(self._offset)
            added = points.read(limit)
        lines = added[: added.rfind(b"\n") + 1]
        self._offset += len(lines)
        return lines

    def catch_up(self) -> bool:
        """Read some more into `stages`, and say whether there was any."""
        lines = self.whole_lines(BYTES_PER_LOOK).splitlines()
        for line in lines:
            with suppress(ValidationError):  # A damaged line costs the curve one point.
                self._add(Point.model_validate_json(line))
        return bool(lines)

    def _add(self, point: Point) -> None:
        if point.stage not in self.stages and len(self.stages) >= MAX_STAGES:
            return
        curves = self.stages.setdefault(point.stage, {name: {} for name in CURVES})
        for name, curve in curves.items():
            # A resumed job goes back to its checkpoint, and what came after that is void.
            while curve and next(reversed(curve)) > point.step:
                curve.popitem()
            if (value := getattr(point, name)) is not None:
                curve[point.step] = value
