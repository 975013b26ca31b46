"""What the wizard's pages share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.project.project import Project
from core.samples import Sample
from training.jobs.queue import Job, JobQueue
from training.noise.augmentation import PROBABILITY, bank_path
from training.recipes.files import changed, dump_recipe
from training.recipes.recipe import Recipe


@dataclass
class Plan:
    """Each page fills in its part for the pages after it."""

    project: Project
    device: str
    queue: JobQueue
    samples: Sequence[Sample] = ()
    recipe: Recipe = field(init=False)
    use_noise: bool = False
    job: Job | None = None

    def start(self) -> Job:
        """Queue the training, behind a job that builds the noise patterns if there are none."""
        chance = (self.recipe.augmentation.noise or PROBABILITY) if self.use_noise else 0.0
        recipe = changed(self.recipe, {"augmentation": {"noise": chance}})
        if self.use_noise and not bank_path(self.project).exists():
            ongoing = [job.request.command for job in self.queue.jobs() if job.state.ongoing]
            if "noise" not in ongoing:
                self.queue.build_noise([])
        return self.queue.train(dump_recipe(recipe), f"Training ({recipe.name})", self.device)
