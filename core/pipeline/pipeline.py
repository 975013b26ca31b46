"""The one step from a frame to named objects, for the window and the commands alike."""

from dataclasses import replace

from core.engines.choice import open_segmenter
from core.finding.finder import Finder
from core.finding.looker import Looker
from core.finding.segmenter import Segmenter
from core.finding.two_speeds import TwoSpeedFinder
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
        finder: Finder | None = None,
        device: str = "auto",
    ) -> None:
        """The segmenter runs on the recogniser's device, or without one, on `device`."""
        self.recognizer, self._device = recognizer, device
        self.looker = Looker(self._segmenter)
        self._two_speeds = TwoSpeedFinder(self.looker)
        self._adviser: Recognizer | None = None
        self.scene = Scene(settings, finder or self._two_speeds, self.looker)

    def step(self, frame: Frame) -> Result:
        return self.name(self.track(frame))

    def track(self, frame: Frame) -> Result:
        """Find, track and locate the objects."""
        if (recognizer := self.recognizer) is not self._adviser:
            self._adviser = recognizer
            self._two_speeds.ask(recognizer.familiarity if recognizer else None)
        return Result(frame, self.scene.update(frame))

    def name(self, tracked: Result) -> Result:
        """It may skip frames that were tracked. With no recogniser, nothing is named."""
        if (recognizer := self.recognizer) is None:
            return tracked
        namings = recognizer.name(tracked.frame, tracked.view.tracks)
        return replace(tracked, namings=namings, model=recognizer.model)

    def _segmenter(self) -> Segmenter:
        return open_segmenter(self.recognizer.engine.device if self.recognizer else self._device)
