"""The paper recipes on a GPU, against a plain fp32 loop with a standard data loader."""

import os
import time
from dataclasses import replace

import numpy as np
import torch

from core.models.inputs import canvas
from tests.benchmarks.table import Row
from tests.training.finetune.runs import FROM_SCRATCH, prepare_run
from tests.training.turntable import write_objects
from training.datasets.reading import read_dataset
from training.finetune.canvases import frame_for
from training.finetune.stages import train_stages
from training.monitoring.reporter import Reporter
from training.recipes.files import changed, load_recipe

WARM_UP, TIMED = 40, 80  # steps; the warm-up outlasts what the loaders have read ahead
CLASSES = [f"class{number}" for number in range(51)]


def measure(data, scratch):
    folder = write_objects(scratch / "objects", 3, range(1, 60, 5), CLASSES, side=100)
    samples = read_dataset(folder).samples
    for name in ("eitel2015", "aakerberg2017"):
        recipe = load_recipe(name, FROM_SCRATCH)
        # Random weights could diverge, and the rate makes no difference to the time.
        calm = changed(
            recipe, {"stages": {each: {"learning_rate": 1e-6} for each in recipe.stages}}
        )
        clock = Clock()
        network, run = prepare_run(
            calm,
            samples,
            scratch / name,
            reporter=clock,
            iterations=WARM_UP + TIMED + 1,
            device="cuda",
        )
        # A real stage validates a few times in thousands of steps.
        train_stages(network, replace(run, validation=run.validation[:0]))
        ours = clock.seconds_per_step()
        plain = {each: plain_step_s(network, run, stage) for each, stage in recipe.stages.items()}
        yield comparison(recipe, ours, plain)


def comparison(recipe, ours, plain):
    """Over the whole recipe, each stage counting for its published length."""
    stages = recipe.stages
    pictures = sum(stage.iterations * stage.batch_size for stage in stages.values())
    our_rate, plain_rate = (
        pictures / sum(stage.iterations * step_s[name] for name, stage in stages.items())
        for step_s in (ours, plain)
    )
    steps = ", ".join(f"{name} {ours[name] * 1e3:.1f}/{plain[name] * 1e3:.1f}" for name in stages)
    return Row(
        f"{recipe.name} training against a plain fp32 loop",
        our_rate / plain_rate,
        "×",
        at_least=2,
        detail=f"{our_rate:.0f} against {plain_rate:.0f} images/s; ms a step: {steps}",
    )


class Clock(Reporter):
    def __init__(self):
        super().__init__()
        self.times = {}

    def progress(self, activity, done, total):
        if activity.startswith("Training: ") and done in (WARM_UP, WARM_UP + TIMED):
            torch.cuda.synchronize()
            self.times.setdefault(activity.removeprefix("Training: "), []).append(
                time.perf_counter()
            )

    def seconds_per_step(self):
        return {stage: (end - start) / TIMED for stage, (start, end) in self.times.items()}


class Crops(torch.utils.data.Dataset):
    """Reads, encodes, crops and flips a sample each time that it is asked for."""

    def __init__(self, samples, specs):
        self.samples, self.specs = samples, specs

    def __len__(self):
        return len(self.samples)

    def __getitem__(self, index):
        sample, pictures = self.samples[index], {}
        for name, spec in self.specs.items():
            frame = frame_for(name, sample)
            top, left = torch.randint(spec.canvas_size - spec.size + 1, (2,)).tolist()
            picture = canvas(frame, sample.region(frame), spec)[top:, left:][
                : spec.size, : spec.size
            ]
            pictures[name] = np.ascontiguousarray(
                picture[:, ::-1] if torch.rand(1) < 0.5 else picture
            )
        return pictures, CLASSES.index(sample.label)


def plain_step_s(network, run, stage):
    """With a worker on every core, pinned memory, and cuDNN's tuning and default TF32."""
    crops = Crops(run.loader.samples, {n: run.recipe.architecture.stream(n) for n in stage.streams})
    workers = os.cpu_count()
    # Steps beyond the timed ones keep the workers as busy as they are in a long run.
    steps = 2 * workers + WARM_UP + TIMED
    order = torch.utils.data.RandomSampler(crops, True, steps * stage.batch_size)
    loader = torch.utils.data.DataLoader(
        crops, stage.batch_size, sampler=order, num_workers=workers, pin_memory=True
    )
    network.to(memory_format=torch.contiguous_format).start_learning()
    optimizer = torch.optim.SGD(
        network.unfreeze(stage.trains, stage.streams, stage.layers).values(),
        1e-6,
        stage.momentum,
        weight_decay=stage.weight_decay,
    )
    clock = Clock()
    for step, (pictures, labels) in enumerate(loader):
        clock.progress("Training: plain", step, steps)
        pictures = {name: each.cuda(non_blocking=True) for name, each in pictures.items()}
        logits = network(stage.trains, pictures)
        torch.nn.functional.cross_entropy(logits, labels.cuda(non_blocking=True)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return clock.seconds_per_step()["plain"]
