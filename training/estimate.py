"""How long a recipe will take here. It is timed in a child process, which keeps torch out."""

from core.drafts import drafting
from core.folders import cache_folder
from core.processes import run_module
from core.progress import Progress, quietly
from core.project.project import Project
from training.order import Order
from training.recipe import Recipe


def estimate_seconds(
    project: Project, recipe: Recipe, device: str = "auto", progress: Progress = quietly
) -> float:
    """Stopping early, or features that are already cached, make the real run shorter."""
    with drafting(cache_folder() / "timing") as scratch:
        (scratch / "order.json").write_bytes(Order(recipe=recipe).model_dump_json().encode())
        arguments = "training.timing", project.folder, device, scratch
        return float(run_module(*arguments, activity="Timing this machine", progress=progress))
