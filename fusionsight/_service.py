"""What the child process does for a `Recognizer`. Never import this into the user's process."""

import os
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from app.commands.shared.box_options import SMALLEST_SIDE
from app.demo.project import ensure_demo_project
from app.headless.model_keeper import ModelKeeper
from app.headless.runner import Runner
from app.headless.teacher import Teacher
from core.cameras.camera import Calibration, Recording
from core.cameras.capture.sources import make_camera
from core.cameras.capture.stream import frames
from core.frame import Box, Frame, Intrinsics, Region
from core.locating.transform import as_matrix, checked_transform
from core.pipeline.json_lines import fields_of
from core.pipeline.result import Result
from core.project.database import DATABASE_FILE
from core.project.project import Project
from core.system.errors import UserError
from core.system.folders import default_project
from core.system.progress import quietly
from fusionsight._memory import SharedPictures
from fusionsight.errors import InputError

Numbers = list[float]
Pose = list[Numbers] | None


class Service:
    """Arguments and answers are plain Python and NumPy, so that the parent can unpickle them."""

    def __init__(self, pictures: SharedPictures, say: Callable[[str], object]) -> None:
        self._pictures, self._say = pictures, say
        self._undo = ExitStack()
        self._stream: Generator[Frame | None, None, None] | None = None
        self._captured: Frame | None = None
        self._given = 0

    def open(
        self, folder: str | None, model_id: int | None, follow: bool, create: bool, device: str
    ) -> None:
        self._project = project = _project(folder, create)
        ensure_demo_project(project, device, quietly)
        self._runner = Runner(project, device)
        self._models = ModelKeeper(project, self._runner.pipeline, device, self._say)
        self._models.load(model_id)
        self._teacher = Teacher(project, device)
        self._undo.callback(self._teacher.finish)
        if follow:
            self._undo.enter_context(self._models.following())

    def recognize(self, shape: tuple[int, int], lens: Numbers, time_s: float, pose: Pose) -> Any:
        frame = Frame(*self._pictures.read(shape), Intrinsics(*lens), time_s, self._given)
        result = self._runner.step(_posed(frame, pose))
        self._given += 1
        return _answer(result)

    def teach(self, shape: tuple[int, int], lens: Numbers, label: str, sides: list[int]) -> int:
        frame = Frame(*self._pictures.read(shape), Intrinsics(*lens))
        box = Box(*sides).intersection(frame.bounds)
        if min(box.width, box.height) < SMALLEST_SIDE:
            raise InputError(f"The box {tuple(sides)} is too small, or lies outside the frame.")
        region = self._runner.pipeline.scene.region_in(frame, box)
        model, engine = self._teacher.teach(label, frame, region)
        self._models.use(model, engine)
        return model.card.id

    def open_camera(
        self, name: str, cwd: str, depth_scale: float | None, lens: Numbers | None
    ) -> None:
        self.close_camera()
        os.chdir(cwd)  # the parent may have moved since, and the name may be a path
        calibration = Calibration(depth_scale, Intrinsics(*lens) if lens else None)
        camera = make_camera(name, self._project.settings().camera, calibration)
        self._stream = frames(camera, self._say)
        if not isinstance(camera, Recording):
            self._runner.step(next(self._stream))  # or first-time costs would make a frame stale
            self._runner.pipeline.looker.go_live()
        self._runner.pipeline.scene.interrupt()

    def capture(self) -> tuple[str, float]:
        """How the camera's next turn went, and the time of any frame."""
        assert self._stream
        try:
            self._captured = next(self._stream)
        except StopIteration:
            return "ended", 0.0
        return ("ok", self._captured.time_s) if self._captured else ("stalled", 0.0)

    def recognize_captured(self, pose: Pose) -> Any:
        result = self._runner.step(self._captured and _posed(self._captured, pose))
        self._pictures.write(result.frame.rgb, result.frame.depth_mm)
        return _answer(result)

    def close_camera(self) -> None:
        if self._stream:
            self._stream.close()
            self._runner.pipeline.looker.go_live(None)

    def close(self) -> None:
        self.close_camera()
        self._undo.close()


def _project(folder: str | None, create: bool) -> Project:
    if folder is None:
        return Project(default_project())
    project = Project(Path(folder))
    if create:
        project.ensure_created()
    elif not any((project.folder / part).exists() for part in (DATABASE_FILE, "models")):
        raise UserError(f"There is no project at {folder}. To start one, pass create=True.")
    return project


def _posed(frame: Frame, pose: Pose) -> Frame:
    if pose is None:
        return frame
    to_world = np.array(pose)
    try:
        checked_transform(as_matrix(to_world))
    except ValueError as error:
        raise InputError(f"camera_pose is not a rigid transform: {error}.") from None
    return replace(frame, to_world=to_world)


def _packed(region: Region) -> bytes:
    mask = np.ones(region.box.area, np.bool_) if region.mask is None else region.mask
    return np.packbits(mask).tobytes()


def _answer(result: Result) -> Any:
    frame, masks = result.frame, [_packed(track.region) for track in result.view.tracks]
    lens = tuple(map(float, astuple(frame.intrinsics)))
    about_frame = lens, frame.time_s, frame.index, result.view.to_world
    return fields_of(result), masks, frame.depth_mm.shape, about_frame
