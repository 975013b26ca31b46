"""What is set in the window and changes results, so that `recognize` can follow it."""

from pydantic import Field

from core.cameras.camera import CameraSettings
from core.project.scene_settings import SceneSettings
from core.system.validated import Validated


class Settings(Validated):
    scene: SceneSettings = SceneSettings()
    camera: CameraSettings = CameraSettings()
    strictness: float = Field(default=0.5, ge=0, le=1)  # how readily an object is "unknown"
