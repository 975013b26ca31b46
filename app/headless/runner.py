"""A project's pipeline, with the settings that were saved in the window."""

from collections.abc import Sequence

from core.engines.choice import open_segmenter
from core.frame import Box, Frame
from core.pipeline.pipeline import Pipeline
from core.pipeline.result import Result
from core.project.project import Project
from core.system.progress import Progress, quietly


class Runner:
    """With `boxes`, it reports what is in those alone."""

    def __init__(
        self, project: Project, device: str, progress: Progress = quietly, boxes: Sequence[Box] = ()
    ) -> None:
        settings = project.settings().scene.model_copy(update={"find": not boxes})
        if settings.look_closely:
            open_segmenter(device, progress)
        self.pipeline = Pipeline(settings, device=device)
        for box in boxes:
            self.pipeline.scene.pin(box)
        self._last: Result | None = None

    def step(self, frame: Frame | None) -> Result:
        """None stands for a second in which a camera that has given frames gave none."""
        if frame is not None:
            self._last = self.pipeline.step(frame)
            return self._last
        assert self._last
        self.pipeline.scene.interrupt()
        return self._last.stalled()
