"""Timing a recipe on a few of the project's samples. `estimate` runs this as a program."""

import math
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from core.engines.choice import open_engine
from core.models.stream_files import pretrained_streams
from core.models.streams import Streams
from core.project.project import Project
from core.samples import Sample
from core.system.errors import UserError
from training.datasets.holdout import hold_out
from training.features.extraction import extract
from training.monitoring.failures import explaining_shortages
from training.monitoring.reporter import Reporter
from training.recipes.recipe import Recipe
from training.recipes.request import TrainingRequest
from training.runs.workspace import CHECKPOINT

if TYPE_CHECKING:
    from training.finetune.hardware import Hardware

TIMED_SAMPLES = 24
CPU_BATCH, CPU_STEPS, GPU_STEPS = 16, 5, 20
FORWARD_SHARE = 1 / 3  # of a training step, which is what validating a sample costs
VIEW_SHARE = 1 / 5  # of the time for a sample, which is what another view of its depth costs


class Stopwatch(Reporter):
    def __init__(self) -> None:
        super().__init__()
        self.times: dict[str, list[float]] = defaultdict(list)

    def point(self, stage: str, step: int, **_: float | None) -> None:
        self.times[stage].append(time.perf_counter())

    def step_seconds(self, stage: str) -> float:
        return statistics.median(later - earlier for earlier, later in pairwise(self.times[stage]))


def seconds(
    samples: Sequence[Sample], request: TrainingRequest, device: str, scratch: Path
) -> float:
    started = time.perf_counter()
    recipe = request.recipe_for(samples)
    start = pretrained_streams(recipe.architecture, weights=recipe.weights.sources)
    # Tuned streams have to be compiled. Timing them uncompiled allows for that.
    engine = open_engine(start, device, exact=bool(recipe.stages))
    middle = max(0, (len(samples) - TIMED_SAMPLES) // 2)
    few = extract(samples[middle : middle + TIMED_SAMPLES], engine).samples
    if not few:
        raise UserError("There are no samples to time the training on.")
    looked_at = len(samples) * (1 + VIEW_SHARE * recipe.augmentation.head_views)
    warm = time.perf_counter()
    extract(few, engine)
    total = warm - started + (time.perf_counter() - warm) * looked_at / len(few)
    if recipe.stages:
        from training.finetune.hardware import Hardware

        total += _stage_seconds(recipe, start, samples, few, Hardware.choose(device), scratch)
    return total


def _stage_seconds(
    recipe: Recipe,
    start: Streams,
    samples: Sequence[Sample],
    few: Sequence[Sample],
    hardware: "Hardware",
    scratch: Path,
) -> float:
    from training.finetune.batches import Loader
    from training.finetune.checkpoint import Checkpoint
    from training.finetune.loop import VALIDATIONS_PER_STAGE
    from training.finetune.schedule import sized
    from training.finetune.stages import new_network, train_stages
    from training.finetune.tuning import MOST_VALIDATED, plan_run

    # A CPU's time grows with the batch, so a small one will do. Random weights must not diverge.
    small = {} if hardware.is_gpu else {"batch_size": CPU_BATCH, "accumulate": 1}
    changes = small | {"learning_rate": 0.0, "drops": ()}
    timed = {name: stage.model_copy(update=changes) for name, stage in recipe.stages.items()}
    loader = Loader(recipe.model_copy(update={"stages": timed}), few, None, hardware, scratch)
    watch, steps = Stopwatch(), GPU_STEPS if hardware.is_gpu else CPU_STEPS
    run = plan_run(loader, hold_out(few), steps, scratch / CHECKPOINT, watch)
    never = Checkpoint(run.checkpoint.path, first_after_s=math.inf)
    run = replace(run, validation=run.validation[:0], checkpoint=never)
    train_stages(new_network(start, run), run)

    split = hold_out(samples)
    validated = VALIDATIONS_PER_STAGE * min(len(split.validation), MOST_VALIDATED) * FORWARD_SHARE
    return sum(
        (stage.iterations * stage.batch_size + validated)
        * (watch.step_seconds(name) / timed[name].batch_size)
        for name, stage in sized(recipe, len(split.train), hardware.is_gpu, None).stages.items()
    )


def main(project: str, device: str, scratch: str) -> None:
    request = TrainingRequest.model_validate_json(Path(scratch, "request.json").read_bytes())
    try:
        with explaining_shortages():
            print(seconds(Project(Path(project)).samples(), request, device, Path(scratch)))
    except (UserError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
