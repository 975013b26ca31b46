"""How long a recipe will take here. It is timed in a child process, which keeps torch out."""

from core.project.project import Project
from core.system.drafts import drafting
from core.system.folders import cache_folder
from core.system.processes import run_module
from core.system.progress import Progress, quietly
from training.recipes.recipe import Recipe
from training.recipes.request import TrainingRequest


def estimate_seconds(
    project: Project, recipe: Recipe, device: str = "auto", progress: Progress = quietly
) -> float:
    """Stopping early, or features that are already cached, make the real run shorter."""
    with drafting(cache_folder() / "timing") as scratch:
        (scratch / "request.json").write_bytes(
            TrainingRequest(recipe=recipe).model_dump_json().encode()
        )
        arguments = "training.runs.timing", project.folder, device, scratch
        return float(run_module(*arguments, activity="Timing this machine", progress=progress))
