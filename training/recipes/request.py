"""What a user asked to have trained, and what that comes to for given samples."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from core.project.names import class_key
from core.samples import Sample
from core.system.errors import UserError
from core.system.validated import Validated
from training.recipes.files import load_recipe
from training.recipes.recipe import PRETRAINED, Recipe


class TrainingRequest(Validated):
    recipe: Recipe
    iterations: int | None = None  # caps each stage
    classes: tuple[str, ...] = ()  # empty for all of them
    depth_only: bool = False

    @property
    def is_shortened(self) -> bool:
        lengths = (stage.iterations for stage in self.recipe.stages.values())
        return self.iterations is not None and self.iterations < max(lengths, default=0)

    def choose(self, samples: Sequence[Sample]) -> list[Sample]:
        """The samples to learn from, without their colour if it is to be left out."""
        present = {class_key(label) for label in {sample.label for sample in samples}}
        if absent := [name for name in self.classes if class_key(name) not in present]:
            raise UserError(f"There are no samples of {', '.join(map(repr, absent))} to train on.")
        wanted = set(map(class_key, self.classes))
        chosen = [each for each in samples if not wanted or class_key(each.label) in wanted]
        return [without_color(each) for each in chosen] if self.depth_only else chosen

    def recipe_for(self, samples: Sequence[Sample]) -> Recipe:
        """Without colour, only the depth stages run, beside the default colour stream."""
        recipe = self.recipe
        if any(sample.files.color for sample in samples):
            return recipe
        idle = load_recipe("quick").architecture.color
        stages = {name: stage for name, stage in recipe.stages.items() if stage.trains == "depth"}
        return recipe.model_copy(
            update={
                "architecture": recipe.architecture.model_copy(update={"color": idle}),
                "weights": recipe.weights.model_copy(update={"color": PRETRAINED}),
                "stages": stages,
            }
        )


def digest(content: object) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def without_color(sample: Sample) -> Sample:
    return replace(sample, files=replace(sample.files, color=None))
