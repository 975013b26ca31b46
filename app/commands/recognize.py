"""The `recognize` command: one JSON line per frame, for other programs to read."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.shared.box_options import parse_box, visible_part
from app.commands.shared.camera_options import CalibrationOptions, CameraOption
from app.commands.shared.options import DeviceOption, ModelOption, OptionalFolderOption
from app.commands.shared.output_options import MasksOption, PublishOption
from app.commands.shared.terminal import progress_bar, say
from core.system.errors import UserError

if TYPE_CHECKING:
    from core.pipeline.result import Result
    from core.pipeline.ros2_publisher import Ros2Publisher

BoxesOption = Annotated[
    list[str] | None,
    typer.Option("--box", metavar="L,T,R,B", help="Name what is in this box. May be repeated."),
]
FramesOption = Annotated[
    int | None, typer.Option("--frames", metavar="N", min=1, help="Stop after this many frames.")
]
FollowOption = Annotated[
    bool, typer.Option("--follow-model", help="Take up what is taught while this runs.")
]


def recognize(
    *,
    camera_name: CameraOption,
    boxes: BoxesOption = None,
    count: FramesOption = None,
    masks: MasksOption = False,
    publish: PublishOption = None,
    model_id: ModelOption = None,
    follow_model: FollowOption = False,
    calibration: CalibrationOptions = None,
    device: DeviceOption = "auto",
    folder: OptionalFolderOption = None,
) -> None:
    """Print one JSON line per frame. Without --box, find the objects."""
    from app.demo.project import ensure_demo_project, project_for
    from core.cameras.camera import Recording
    from core.cameras.capture.sources import make_camera
    from core.cameras.capture.stream import frames
    from core.project.project import Project

    if follow_model and model_id is not None:
        raise UserError("--model keeps one version, and --follow-model changes it. Give only one.")
    project = Project(project_for(camera_name, folder))
    camera = make_camera(camera_name, project.settings().camera, calibration)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        # Subscribers find the publisher while all else is starting.
        publisher = None if publish is None else stack.enter_context(closing(_publisher(publish)))
        stream = stack.enter_context(closing(frames(camera, say)))
        # The camera comes first, so that a missing one is reported before the slow part.
        first = next(stream, None)
        if first is None:
            sys.exit(f"Error: {camera_name} has no frame that can be read.")
        drawn = [visible_part(parse_box(text), first.bounds) for text in boxes or ()]

        from app.headless.model_keeper import ModelKeeper
        from app.headless.runner import Runner
        from core.pipeline.json_lines import json_line

        with progress_bar() as progress:
            runner = Runner(project, device, progress, drawn)
            models = ModelKeeper(project, runner.pipeline, device, say)
            ensure_demo_project(project, device, progress)
            models.load(model_id, progress)
        if description := models.describe():
            say(description)
        if follow_model:
            stack.enter_context(models.following())
        if isinstance(camera, Recording):
            results = map(runner.step, chain([first], stream))
        else:
            # The first frame is stale by now, and so would any be that met the first-time costs.
            runner.step(first)
            runner.pipeline.looker.go_live()
            results = map(runner.step, stream)
        for result in _up_to(count, results):
            if publisher:
                publisher.send(result)
            if not _print(json_line(result, masks)):
                return


def _publisher(target: str) -> "Ros2Publisher":
    from core.pipeline.ros2_publisher import Ros2Publisher

    return Ros2Publisher(target)


def _up_to(count: int | None, results: "Iterator[Result]") -> "Iterator[Result]":
    """A stall counts as no frame."""
    done = 0
    for result in results:
        yield result
        if (done := done + (not result.is_stall)) == count:
            return


def _print(line: str) -> bool:
    """Returns whether anybody is still reading."""
    try:
        print(line, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
            raise
        # Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True
