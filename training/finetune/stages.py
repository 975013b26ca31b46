"""The three stages of Eitel et al. 2015, in the paper's order. Every recipe runs through them.

A recipe may order them differently, repeat one or leave some out: Aakerberg et al. train depth
twice, and `finetune` trains only depth. resources/recipes/eitel2015.toml has the numbers of
section IV-A, and docs/training.md our departures from the paper.
"""

import numpy as np
import torch

from core.models.architecture import STREAM_NAMES
from core.models.network import load_stream
from core.models.streams import Streams
from training.finetune.batches import Examples
from training.finetune.checkpoint import Position, State
from training.finetune.loop import Run, Task, run_stage
from training.finetune.network import TwoStreamNetwork
from training.recipes.recipe import Stage


def new_network(start: Streams, run: Run) -> TwoStreamNetwork:
    """Figure 1: streams copied from ImageNet networks, under randomly initialised layers."""
    recipe = run.recipe
    torch.manual_seed(recipe.seed)
    used = sorted({name for stage in recipe.stages.values() for name in stage.streams})
    streams = {name: load_stream(start, name) for name in used}
    if recipe.mean_image:  # Aakerberg, section 4
        for name, stream in streams.items():
            canvases = run.loader.encode(name, run.reporter.progress)
            stream.subtract_mean_image(canvases.mean(run.train.rows))
    return TwoStreamNetwork(streams, run.train.labels.max() + 1, recipe)


def train_stages(network: TwoStreamNetwork, run: Run) -> bool:
    """Section III-B, from where the checkpoint left off. False if the user stopped it early."""
    network.to(run.loader.hardware.device).to(memory_format=torch.channels_last)
    anchors = {name: _anchors(network, stage, run) for name, stage in run.recipe.stages.items()}
    state = run.checkpoint.restore(network)
    tasks = {"color": _color_stream, "depth": _depth_stream, "fusion": _fusion}
    for name, stage in list(run.recipe.stages.items())[state.position.stage :]:
        # Section III-A: depth becomes a colour picture, and each crop is made square (figure 3).
        for stream in stage.streams:
            run.loader.encode(stream, run.reporter.progress)
        task = tasks[stage.trains](network, stage, run)
        # Section IV-A: descent on randomly cut and flipped crops, at a falling learning rate.
        if not run_stage(network, name, task, anchors[name], state, run):
            return False
        state = State(Position(stage=state.position.stage + 1))
    return True


def _color_stream(network: TwoStreamNetwork, stage: Stage, run: Run) -> Task:
    """Stage 1, section III-B.1: the colour stream learns under a softmax layer of its own.

    Equation 1: minimise the negative log likelihood of softmax(W g(x)), over W and the stream g.
    """
    learning = network.unfreeze("color", ["color"], stage.layers)
    return Task(learning, *map(run.loader.with_color, (run.train, run.validation)))


def _depth_stream(network: TwoStreamNetwork, stage: Stage, run: Run) -> Task:
    """Stage 2, section III-B.1: equation 1 again, for encoded depth. No sample lacks that.

    Section III-C, equation 3: with the chance `augmentation.noise`, the loader multiplies a
    sample by a pattern of missing readings.
    """
    return Task(network.unfreeze("depth", ["depth"], stage.layers), run.train, run.validation)


def _fusion(network: TwoStreamNetwork, stage: Stage, run: Run) -> Task:
    """Stage 3, section III-B.2: the fusion network f learns from both streams' joined features.

    Equation 2: minimise the negative log likelihood of softmax(W f([g(x), g(d)])). It lets the
    streams learn too, as `layers = "all"` does; the experiments of section IV-A freeze them.
    The paper discards the streams' softmax layers. We keep them, to show what each stream thinks.
    """
    learning = network.unfreeze("fusion", STREAM_NAMES, stage.layers)
    return Task(learning, *map(run.loader.with_color, (run.train, run.validation)))


def _anchors(network: TwoStreamNetwork, stage: Stage, run: Run) -> torch.Tensor | None:
    """Every sample's features before any training, which its augmented views are pulled to.

    In neither paper. A few objects are soon learnt by heart, at the cost of what pretraining gave.
    """
    if not stage.anchor:
        return None
    for stream in stage.streams:
        run.loader.encode(stream, run.reporter.progress)
    rows, found = np.arange(len(run.loader.samples)), []
    network.eval()
    with torch.no_grad(), run.loader.hardware.mixed_precision():
        for batch in run.loader.validation(stage, Examples(rows, rows)):
            run.reporter.progress(
                "Extracting the pretrained features", int(batch.rows[0]), len(rows)
            )
            found.append(network.features(batch.pictures))
    return torch.cat(found)
