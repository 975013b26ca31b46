"""Recognising objects from a user's own program."""

import os
import threading
import time as clock
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fusionsight import _checks
from fusionsight._link import Link
from fusionsight.errors import FusionSightError, InputError
from fusionsight.results import FourNumbers, Frame, Result, Thing


class Recognizer:
    """A project's pipeline, which runs in a child process until this is closed.

    Give it the frames of one camera in order: it follows objects from each to the next. Any thread
    may call it. A call that is interrupted, as by Ctrl-C, closes it.
    """

    def __init__(
        self,
        project: str | os.PathLike[str] | None = None,
        *,
        model: int | None = None,
        follow_model: bool = False,
        create: bool = False,
        device: Literal["auto", "cpu", "cuda"] = "auto",
    ) -> None:
        """The default project and model are the window's.

        `follow_model` takes up what other programs teach meanwhile. `create` starts the project
        if there is none.
        """
        if device not in ("auto", "cpu", "cuda"):
            raise InputError(f"device must be 'auto', 'cpu' or 'cuda', not {device!r}.")
        if follow_model and model is not None:
            raise InputError("model keeps one version, and follow_model changes it. Give only one.")
        folder = None if project is None else str(Path(project).expanduser().absolute())
        self._lock = threading.RLock()
        self._watcher: object = None
        self._link = Link()
        try:
            self._link.ask("open", folder, model, follow_model, create, device)
        except FusionSightError:
            self.close()
            raise

    def recognize(
        self,
        rgb: ArrayLike,
        depth_mm: ArrayLike,
        intrinsics: ArrayLike,
        *,
        time: float | None = None,
        camera_pose: ArrayLike | None = None,
    ) -> Result:
        """Find, name and locate the objects in one frame.

        `rgb` is uint8, in that order. `depth_mm` is uint16 and aligned to it, with 0 for no
        reading. `intrinsics` is (fx, fy, cx, cy) or the 3x3 camera matrix. `time` is that of
        capture in seconds, and by default now. `camera_pose` is the 4x4 transform from the
        camera's coordinates to yours, and takes the place of the project's.
        """
        time_s = clock.time() if time is None else _checks.seconds(time)
        pose = _checks.pose(camera_pose)
        with self._lock:
            color, depth, lens = self._share(rgb, depth_mm, intrinsics)
            fields, masks, _, about = self._link.ask("recognize", depth.shape, lens, time_s, pose)
        return _result(fields, masks, Frame(color, depth, *about))

    def watch(
        self,
        camera: str | os.PathLike[str],
        *,
        camera_pose: Callable[[float], ArrayLike] | None = None,
        depth_scale: float | None = None,
        intrinsics: FourNumbers | None = None,
    ) -> Generator[Result, None, None]:
        """A result for every frame of a recording, or for a live camera's newest at each turn.

        `camera` is what `--camera` takes. While it is silent, a "stalled" result comes once a
        second. `camera_pose` is asked for the pose at each frame's time of capture. `depth_scale`
        and `intrinsics` describe a folder of frames that does not describe itself.
        """
        lens = None if intrinsics is None else _checks.four_numbers(intrinsics)
        scale = None if depth_scale is None else float(depth_scale)
        with self._lock:
            self._watcher = watcher = object()
            self._link.ask("open_camera", os.fspath(camera), str(Path.cwd()), scale, lens)
        try:
            while result := self._next_result(watcher, camera_pose):
                yield result
        finally:
            with self._lock, suppress(FusionSightError):  # it may be closed by now
                if self._watcher is watcher:
                    self._link.ask("close_camera")

    def teach(
        self,
        label: str,
        rgb: ArrayLike,
        depth_mm: ArrayLike,
        intrinsics: ArrayLike,
        box: ArrayLike,
    ) -> int:
        """Save the object in a box (left, top, right, bottom) to the project, and learn it.

        Returns the new model version, which is in use from the next frame on.
        """
        sides = _checks.sides(box)
        if not isinstance(label, str):
            raise InputError(f"label must be text, not {label!r}.")
        with self._lock:
            _, depth, lens = self._share(rgb, depth_mm, intrinsics)
            return self._link.ask("teach", depth.shape, lens, str(label), sides)

    def close(self) -> None:
        """Safe to call twice."""
        with self._lock:
            self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _share(
        self, rgb: ArrayLike, depth_mm: ArrayLike, intrinsics: ArrayLike
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint16], FourNumbers]:
        color, depth = _checks.pictures(rgb, depth_mm)
        lens = _checks.lens(intrinsics, depth.shape)
        self._link.pictures.write(color, depth)
        return color, depth, lens

    def _next_result(
        self, watcher: object, camera_pose: Callable[[float], ArrayLike] | None
    ) -> Result | None:
        with self._lock:
            if self._watcher is not watcher:
                raise FusionSightError("A recogniser watches one camera at a time.")
            status, time_s = self._link.ask("capture")
            if status == "ended":
                return None
            pose = _checks.pose(camera_pose(time_s)) if camera_pose and status == "ok" else None
            fields, masks, shape, about = self._link.ask("recognize_captured", pose)
            return _result(fields, masks, Frame(*self._link.pictures.read(shape), *about))


def _result(fields: dict[str, Any], masks: list[bytes], frame: Frame) -> Result:
    pairs = zip(fields["objects"], masks, strict=True)
    return Result(
        objects=tuple(_thing(each, mask, frame) for each, mask in pairs),
        frame=frame,
        status=fields["status"],
        coordinates=fields["coordinates"],
        plane=fields["plane"] and tuple(fields["plane"]),
        model=fields["model"],
        output_time=fields["output_time"],
        why_empty=fields.get("why_empty"),
    )


def _thing(fields: dict[str, Any], mask: bytes, frame: Frame) -> Thing:
    left, top, right, bottom = fields["box"]
    depth = frame.depth_mm[top:bottom, left:right].copy()
    frozen: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
    return Thing(**frozen, _frame=frame, _box_bits=mask, _box_depth_mm=depth)
