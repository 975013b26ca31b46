"""From samples to tuned streams on disk: what `train` and `crossval` ask of the trainer."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
from torch import nn

from core.models.architecture import StreamName
from core.models.heads import Layer
from core.models.network import Stream
from core.models.stream_files import save_streams
from core.models.streams import Streams
from training.datasets.holdout import Split
from training.finetune.batches import Examples, Loader
from training.finetune.checkpoint import Checkpoint
from training.finetune.loop import Run
from training.finetune.sampling import Rows
from training.finetune.schedule import sized
from training.finetune.stages import new_network, train_stages
from training.monitoring.reporter import Reporter

MOST_VALIDATED = 1000  # samples, each time that a stage validates


def tune(start: Streams, run: Run) -> tuple[Streams, dict[str, list[Layer]], bool]:
    """The streams, saved beside the checkpoint; any heads to keep; whether it stopped early."""
    reporter, loader = run.reporter, run.loader
    reporter.progress("Loading the networks", 0, 0)
    network = new_network(start, run)
    finished = train_stages(network, run)
    reporter.progress("Saving the networks", 0, 0)
    network.cpu()
    tuned_on = [loader.samples[row].key for row in run.train.rows]
    tuned = cast(dict[StreamName, Stream], dict(network.streams))
    streams = save_streams(start, tuned, run.checkpoint.path.parent, tuned_on)
    # Stopping early leaves later stages' heads untrained, so closed-form ones take their place.
    keeps_heads = finished and run.recipe.heads == "trained"
    heads = {name: _layers(head) for name, head in network.heads.items() if keeps_heads}
    return streams, heads, not finished


def plan_run(
    loader: Loader, split: Split, iterations: int | None, checkpoint: Path, reporter: Reporter
) -> Run:
    labels = [sample.label for sample in loader.samples]
    classes = sorted({labels[row] for row in split.train})
    validation = split.validation[:: -(-len(split.validation) // MOST_VALIDATED) or 1]
    return Run(
        sized(loader.recipe, len(split.train), loader.hardware.is_gpu, iterations),
        loader,
        _examples(split.train, labels, classes),
        _examples(validation, labels, classes),
        Checkpoint(checkpoint),
        reporter,
    )


def _examples(rows: Rows, labels: Sequence[str], classes: Sequence[str]) -> Examples:
    numbers = {name: number for number, name in enumerate(classes)}
    known = [row for row in rows if labels[row] in numbers]
    return Examples(
        np.array(known, np.intp), np.array([numbers[labels[row]] for row in known], np.intp)
    )


def _layers(head: nn.Module) -> list[Layer]:
    linear = [module for module in head.modules() if isinstance(module, nn.Linear)]
    return [Layer(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in linear]
