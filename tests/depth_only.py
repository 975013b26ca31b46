"""Finding by depth alone, for tests whose subject is not the close look, which is slow."""

from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings


def depth_pipeline(**settings):
    return Pipeline(SceneSettings(look_closely=False, **settings))


def set_scene(project, **changes):
    settings = project.settings()
    scene = settings.scene.model_copy(update=changes)
    project.save_settings(settings.model_copy(update={"scene": scene}))
    return project


def depth_only(project):
    return set_scene(project, look_closely=False)


def looking_closely(project):
    return set_scene(project, look_closely=True)
