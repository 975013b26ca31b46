"""The `recognize` command: one JSON line per frame, for other programs to read."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.shared.box_options import parse_box, visible_part
from app.commands.shared.camera_options import CalibrationOptions, CameraOption
from app.commands.shared.options import DeviceOption, ModelOption, OptionalFolderOption
from app.commands.shared.terminal import progress_bar, say

if TYPE_CHECKING:
    from core.engines.engine import Engine
    from core.frame import Frame
    from core.models.model import Model
    from core.project.project import Project

BoxesOption = Annotated[
    list[str] | None,
    typer.Option("--box", metavar="L,T,R,B", help="Name what is in this box. May be repeated."),
]
FramesOption = Annotated[
    int | None, typer.Option("--frames", metavar="N", min=1, help="Stop after this many frames.")
]


def recognize(
    *,
    camera_name: CameraOption,
    boxes: BoxesOption = None,
    count: FramesOption = None,
    model_id: ModelOption = None,
    calibration: CalibrationOptions = None,
    device: DeviceOption = "auto",
    folder: OptionalFolderOption = None,
) -> None:
    """Print one JSON line per frame. Without --box, find the objects."""
    from app.demo.project import project_for
    from core.cameras.camera import Recording
    from core.cameras.capture.sources import make_camera
    from core.cameras.capture.stream import frames
    from core.project.project import Project

    project = Project(project_for(camera_name, folder))
    settings = project.settings()
    camera = make_camera(camera_name, settings.camera, calibration)
    with suppress(KeyboardInterrupt), closing(frames(camera, say)) as stream:
        # The camera comes first, so that a missing one is reported before the slow part.
        first = next(stream, None)
        if first is None:
            sys.exit(f"Error: {camera_name} has no frame that can be read.")
        drawn = [visible_part(parse_box(text), first.bounds) for text in boxes or ()]
        model, engine = _open(project, model_id, device)

        from core.pipeline.json_lines import json_lines
        from core.pipeline.pipeline import Pipeline
        from core.pipeline.recognizer import Recognizer

        def start() -> Pipeline:
            scene = settings.scene.model_copy(update={"find": not drawn})
            pipeline = Pipeline(scene, Recognizer(model, engine, settings.strictness))
            for box in drawn:
                pipeline.scene.pin(box)
            return pipeline

        if isinstance(camera, Recording):
            source: Iterator[Frame | None] = chain([first], stream)
        else:
            # The first frame is stale by now, and so would any be that met the first-time costs.
            start().step(first)
            source = stream
        _print(json_lines(source, start(), count))


def _open(project: "Project", model_id: int | None, device: str) -> "tuple[Model, Engine]":
    from app.demo.project import ensure_demo_project
    from core.engines.choice import open_engine
    from training.versions.opening import open_model

    with progress_bar() as progress:
        ensure_demo_project(project, device, progress)
        model = open_model(project, model_id, device, progress, say)
        engine = open_engine(model.streams, device, progress)
    say(f"Model {model.card.id} on {engine.name}. {engine.note}".strip())
    return model, engine


def _print(lines: Iterator[str]) -> None:
    for line in lines:
        try:
            print(line, flush=True)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
                raise
            # The reader has gone. Python would complain again as it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return
