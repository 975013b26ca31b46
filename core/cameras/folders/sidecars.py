"""The text files beside a folder's images: camera.json, and lists of times."""

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, ValidationError, field_validator

from core.cameras.camera import DEPTH_SCALES, MAX_LENS_PX, Calibration, CameraError
from core.cameras.folders.names import in_seconds
from core.frame import Intrinsics
from core.samples import MILLIMETRES
from core.system.errors import UserError, explain
from core.system.files import read_text, write_atomically
from core.system.validated import Validated

CAMERA_FILE = "camera.json"
OWN_FILES = ("fusionsight.json", CAMERA_FILE)  # the first is for where another tool has the second
TIMES_FILE = "times.txt"
MAX_CAMERA_BYTES = 64 << 10
MAX_LIST_BYTES = 64 << 20
MAX_LINE_LENGTH = 1000

_SEPARATORS = " \t,;|\"'"
_TIMED_NAME = re.compile(rf"(\d{{1,19}}(?:[.,]\d+)?(?:[eE][-+]?\d{{1,2}})?)[{_SEPARATORS}]+(.+)")


DepthScale = Annotated[float, Field(ge=DEPTH_SCALES[0], le=DEPTH_SCALES[1])]  # units per metre
_Focal = Annotated[float, Field(gt=1, lt=MAX_LENS_PX)]
_Centre = Annotated[float, Field(gt=-MAX_LENS_PX, lt=MAX_LENS_PX)]


class Lens(Validated):
    fx: _Focal
    fy: _Focal
    cx: _Centre
    cy: _Centre

    def intrinsics(self) -> Intrinsics:
        return Intrinsics(self.fx, self.fy, self.cx, self.cy)

    @field_validator("fy", mode="before")
    @classmethod
    def _either_way_up(cls, value: Any) -> Any:
        return abs(value) if type(value) in (int, float) else value


class CameraFile(Validated):
    """The parts of a `Calibration`."""

    format: Literal[1] = 1
    depth_scale: Annotated[DepthScale, Field(strict=True)] | None = None
    intrinsics: Lens | None = None
    rotated_bits: bool | None = None
    trust_depth_scale: bool | None = None
    trust_alignment: bool | None = None

    def calibration(self) -> Calibration:
        lens = self.intrinsics.intrinsics() if self.intrinsics else None
        return Calibration(**self.model_dump(exclude={"format", "intrinsics"}), intrinsics=lens)

    @field_validator("intrinsics", mode="before")
    @classmethod
    def _name_four_numbers(cls, value: Any) -> Any:
        is_list = isinstance(value, list) and len(value) == len(Lens.model_fields)
        return dict(zip(Lens.model_fields, value, strict=True)) if is_list else value


class TimedFile(NamedTuple):
    time_s: float
    path: Path


def read_own_file(path: Path) -> CameraFile:
    """Empty where there is no such file."""
    if not path.is_file():
        return CameraFile()
    try:
        return CameraFile.model_validate_json(read_text(path, MAX_CAMERA_BYTES))
    except UserError as error:
        raise CameraError(str(error)) from error
    except ValidationError as error:
        raise CameraError(
            f'{path}: {explain(error)}. It should look like {{"depth_scale": 1000, '
            '"intrinsics": {"fx": 525, "fy": 525, "cx": 319.5, "cy": 239.5}}.'
        ) from error


def write_camera_file(folder: Path, intrinsics: Intrinsics) -> None:
    """Describe a project's session."""
    _write(folder / CAMERA_FILE, Calibration(MILLIMETRES, intrinsics, trust_depth_scale=True))


def is_session(folder: Path) -> bool:
    """A project wrote this folder, from a camera or from files that had been checked."""
    try:
        stored = read_own_file(folder / CAMERA_FILE)
    except CameraError:
        return False
    is_ours = "format" in stored.model_fields_set and stored.trust_depth_scale is True
    return is_ours and (folder / TIMES_FILE).is_file()


def own_file(folder: Path) -> Path:
    """Where a calibration is saved, which is never over a file that is not ours."""
    spare, usual = (folder / name for name in OWN_FILES)
    try:
        read_own_file(usual)
    except CameraError:
        return spare
    return spare if spare.exists() else usual


def amend_camera_file(folder: Path, given: Calibration) -> None:
    """Keep what the user has given, beside the rest of what the file says."""
    path = own_file(folder)
    _write(path, given.over(read_own_file(path).calibration()))


def _write(path: Path, calibration: Calibration) -> None:
    text = CameraFile(**dataclasses.asdict(calibration)).model_dump_json(
        indent=2, exclude_none=True
    )
    write_atomically(path, text.encode())


def append_time(folder: Path, depth_file: Path, time_s: float) -> None:
    """Note when a frame of `folder` was captured. `depth_file` lies inside the folder."""
    with (folder / TIMES_FILE).open("a", encoding="utf-8") as times:
        times.write(f"{time_s:.6f} {depth_file.relative_to(folder).as_posix()}\n")


def read_timed_list(path: Path, skipped: list[str]) -> list[TimedFile]:
    """Rows of `seconds file`, in order of time. Rows that are not usable go to `skipped`."""
    rows: list[TimedFile] = []
    for number, line in _content_lines(path):
        match = _TIMED_NAME.fullmatch(line) if len(line) <= MAX_LINE_LENGTH else None
        if match and PureWindowsPath(match[2]).suffix:
            file = _inside(path, number, match[2])
            rows.append(TimedFile(in_seconds(match[1].replace(",", ".")), file))
        elif rows:  # what comes before the first row is a title or a header
            skipped.append(f"{path}, line {number}, is not a time and a file name.")
    return sorted(rows)


def read_header(path: Path) -> str:
    """The comments with which a list begins."""
    lines = read_text(path, MAX_LIST_BYTES)[:MAX_LINE_LENGTH].split("\n")
    return "\n".join(line for line in lines if "#" in line)


def _content_lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_text(path, MAX_LIST_BYTES).split("\n"), start=1):
        content = line.strip().strip(_SEPARATORS)
        if content and not content.startswith("#"):
            yield number, content


def _inside(path: Path, line: int, name: str) -> Path:
    relative = PureWindowsPath(name)  # which takes both kinds of slash
    if relative.anchor or ".." in relative.parts:
        raise CameraError(f"{path}, line {line}, names {name}, which is outside its folder.")
    return path.parent.joinpath(*relative.parts)
