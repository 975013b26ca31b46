"""How long a stage lasts, and its learning rate on the way."""

import math

import psutil

from training.recipes.recipe import Recipe, Stage

# Below this, a pass over a handful of samples ends before the weights have moved.
FEWEST_SIZED_ITERATIONS = 40


def learning_rate(stage: Stage, step: int) -> float:
    """The rate of update number `step`, counted from 0 as Caffe does."""
    warm_up = min(1.0, (step + 1) / max(1.0, stage.warm_up * stage.iterations))
    done = step / stage.iterations
    if stage.schedule == "polynomial":  # Aakerberg, section 3.3
        rate = stage.learning_rate * (1 - done) ** stage.power
    elif stage.schedule == "cosine":
        rate = stage.learning_rate * (1 + math.cos(math.pi * done)) / 2
    else:
        passed = [drop.learning_rate for drop in stage.drops if drop.at <= step]
        rate = passed[-1] if passed else stage.learning_rate
    return rate * warm_up


def sized(recipe: Recipe, samples: int, on_gpu: bool, cap: int | None) -> Recipe:
    """The recipe with each stage's length settled for this data and this machine.

    The machine counts by its cores and not by a clock, so that a run can be repeated exactly.
    """
    stages = {}
    for name, stage in recipe.stages.items():
        limits = [stage.iterations, cap or stage.iterations]
        if stage.epochs:
            passes = math.ceil(stage.epochs * samples / stage.batch_size)
            limits.append(max(passes, FEWEST_SIZED_ITERATIONS))
        if stage.iterations_per_core and not on_gpu:
            limits.append(stage.iterations_per_core * (psutil.cpu_count() or 1))
        stages[name] = stage.model_copy(update={"iterations": min(limits)})
    return recipe.model_copy(update={"stages": stages})
