"""The updates of one stage, with its curves, its validations and its checkpoints."""

import math
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import torch

from core.system.errors import UserError
from training.finetune.batches import Examples, Loader
from training.finetune.checkpoint import Checkpoint, Position, State
from training.finetune.descent import loss_and_hits, new_optimizer, new_update
from training.finetune.network import TwoStreamNetwork
from training.finetune.schedule import learning_rate
from training.monitoring.reporter import Reporter
from training.recipes.recipe import Recipe, Stage

VALIDATIONS_PER_STAGE = 8
FEWEST_STEPS_PER_VALIDATION = 20
POINTS_PER_STAGE = 200  # on the curves; each makes the CPU wait for the GPU


@dataclass(frozen=True)
class Run:
    recipe: Recipe  # with the length of each stage settled
    loader: Loader
    train: Examples
    validation: Examples  # may be empty
    checkpoint: Checkpoint
    reporter: Reporter


@dataclass(frozen=True)
class Task:
    """What one stage changes, and the examples that it does so with."""

    learning: dict[str, torch.nn.Parameter]
    train: Examples
    validation: Examples


def run_stage(
    network: TwoStreamNetwork,
    name: str,
    task: Task,
    anchors: torch.Tensor | None,
    state: State,
    run: Run,
) -> bool:
    """Go on from `state`. False if the user stopped it before the end."""
    stage, position, reporter = run.recipe.stages[name], state.position, run.reporter
    learning, train, validation = task.learning, task.train, task.validation
    network.start_learning()
    optimizer = new_optimizer(stage, learning.values(), state.optimizer)
    update = new_update(network, stage, anchors, optimizer, run.loader.hardware)
    recent: list[torch.Tensor] = []
    stopped = False
    with closing(run.loader.training(stage, position, train)) as batches:
        for batch in batches:
            reporter.progress(f"Training: {name}", position.step, stage.iterations)
            torch.manual_seed(_dropout_seed(run.recipe, position))
            optimizer.param_groups[0]["lr"].fill_(learning_rate(stage, position.step))
            recent.append(update(batch))
            position.step += 1

            stopped = reporter.should_stop_early()
            saving = run.checkpoint.is_due() and position.step < stage.iterations
            if stopped or saving or _is_one_of(POINTS_PER_STAGE, position, stage):
                loss, accuracy = torch.stack(recent).mean(dim=0).tolist()
                recent.clear()
                _check_finite(loss, name, position)
                reporter.point(name, position.step, loss=loss, accuracy=accuracy)

            if len(validation.rows) and (stopped or _validates(position, stage)):
                loss, accuracy = _validate(network, stage, validation, run.loader)
                _check_finite(loss, name, position)
                reporter.point(name, position.step, validation_accuracy=accuracy)
                _remember_if_best(loss, learning, state)
            if stopped or position.validations_since_best == stage.patience:
                break

            if saving:
                state.optimizer = optimizer.state_dict()["state"]
                run.checkpoint.save(network, state)

    # The papers use their last weights; stopping early, by rule or by request, keeps the best.
    if stopped or stage.patience:
        network.load_state_dict(state.best, strict=False)
    _check_finite(sum(each.detach().sum().item() for each in learning.values()), name, position)
    return not stopped


def _validate(
    network: TwoStreamNetwork, stage: Stage, validation: Examples, loader: Loader
) -> tuple[float, float]:
    network.eval()
    totals = []
    with torch.no_grad(), loader.hardware.mixed_precision():
        for batch in loader.validation(stage, validation):
            totals.append(loss_and_hits(network(stage.trains, batch.pictures), batch.labels))
    network.start_learning()
    loss, accuracy = (torch.stack(totals).sum(dim=0) / len(validation.rows)).tolist()
    return loss, accuracy


def _remember_if_best(loss: float, learning: dict[str, torch.nn.Parameter], state: State) -> None:
    position = state.position
    position.validations_since_best += 1
    if position.best_loss is None or loss < position.best_loss:
        position.best_loss, position.validations_since_best = loss, 0
        state.best = {name: each.detach().clone() for name, each in learning.items()}


def _is_one_of(count: int, position: Position, stage: Stage) -> bool:
    """True at up to `count` evenly spread steps of the stage, of which its last is one."""
    gap = math.ceil(stage.iterations / count)
    return position.step % gap == 0 or position.step == stage.iterations


def _validates(position: Position, stage: Stage) -> bool:
    count = min(VALIDATIONS_PER_STAGE, math.ceil(stage.iterations / FEWEST_STEPS_PER_VALIDATION))
    return _is_one_of(count, position, stage)


def _dropout_seed(recipe: Recipe, position: Position) -> int:
    rng = np.random.default_rng((recipe.seed, position.stage, position.step, 3))
    return int(rng.integers(2**63))


def _check_finite(value: float, name: str, position: Position) -> None:
    if not math.isfinite(value):
        raise UserError(
            f"Training diverged: the loss was no longer a number (NaN) by iteration "
            f"{position.step} of the stage {name}. Lower stages.{name}.learning_rate, to a tenth "
            "for a start, and train again. The active model is unchanged."
        )
