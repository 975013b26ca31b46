"""The one step from a frame to named objects, for the window and the commands alike."""

from dataclasses import replace

from core.finding.finder import Finder
from core.finding.geometric import GeometricFindings
from core.frame import Frame
from core.pipeline.recognizer import Recognizer
from core.pipeline.result import Result
from core.pipeline.scene import Scene
from core.project.scene_settings import SceneSettings


class Pipeline:
    """`track` and `name` are the halves of `step`. Each may have a thread of its own."""

    def __init__(
        self,
        settings: SceneSettings,
        recognizer: Recognizer | None = None,
        finder: Finder = GeometricFindings,
    ) -> None:
        self.scene = Scene(settings, finder)
        self.recognizer = recognizer

    def step(self, frame: Frame) -> Result:
        return self.name(self.track(frame))

    def track(self, frame: Frame) -> Result:
        """Find, track and locate the objects."""
        return Result(frame, self.scene.update(frame))

    def name(self, tracked: Result) -> Result:
        """It may skip frames that were tracked. With no recogniser, nothing is named."""
        if (recognizer := self.recognizer) is None:
            return tracked
        namings = recognizer.name(tracked.frame, tracked.view.tracks)
        return replace(tracked, namings=namings, model=recognizer.model)
