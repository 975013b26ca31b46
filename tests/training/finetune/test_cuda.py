from dataclasses import replace

import pytest
import torch

from tests.training.finetune.runs import FROM_SCRATCH, prepare_run
from training.finetune.checkpoint import Checkpoint, Position
from training.finetune.stages import train_stages
from training.recipes.files import load_recipe

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
def test_every_stage_learns_in_mixed_precision(samples, tmp_path, precision):
    # Weights that start at random cannot take the rates that are meant for pretrained ones.
    rates = [f"stages.{name}.learning_rate=0.0003" for name in ("color", "depth", "fusion")]
    recipe = load_recipe("eitel2015", [*FROM_SCRATCH, *rates])
    network, run = prepare_run(recipe, samples, tmp_path, iterations=60, device="cuda")
    run.loader.hardware = replace(run.loader.hardware, precision=precision)

    assert train_stages(network, run)

    for stage in recipe.stages:
        assert run.reporter[stage, "validation_accuracy"][60] > 0.9
    assert {each.dtype for each in network.parameters()} == {torch.float32}


def test_the_gpu_gets_the_same_batches_as_the_cpu(samples, tmp_path):
    recipe = load_recipe("eitel2015", FROM_SCRATCH)
    batches = {}
    for device in ("cpu", "cuda"):
        _, run = prepare_run(recipe, samples, tmp_path / device, iterations=30, device=device)
        run.loader.encode("depth", run.reporter.progress)
        served = run.loader.training(run.recipe.stages["depth"], Position(), run.train)
        batches[device] = torch.cat([batch.pictures["depth"] for batch in served]).cpu()

    assert torch.equal(batches["cpu"], batches["cuda"])


def test_replayed_updates_equal_eager_ones_through_every_schedule(
    samples, small, tmp_path, monkeypatch
):
    recipe, weights = small("fusion_units=0", "stages.depth.anchor=5.0"), []
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)
    for eager_steps in (3, 1000):
        monkeypatch.setattr("training.finetune.graphs.EAGER_STEPS", eager_steps)
        network, run = prepare_run(recipe, samples, tmp_path / str(eager_steps), device="cuda")
        train_stages(network, run)
        weights.append(network.state_dict())

    torch.testing.assert_close(*weights, atol=1e-5, rtol=0)


@pytest.mark.parametrize("optimizer", ["sgd", "adamw"])
def test_a_gpu_checkpoint_can_be_resumed(samples, small, tmp_path, monkeypatch, optimizer):
    monkeypatch.setattr(Checkpoint, "is_due", lambda _: True)
    recipe = small(f"stages.fusion.optimizer={optimizer}")
    first, run = prepare_run(recipe, samples, tmp_path / "run", iterations=6, device="cuda")
    train_stages(first, run)
    second, run = prepare_run(recipe, samples, tmp_path / "run", iterations=6, device="cuda")
    train_stages(second, run)

    assert list(run.reporter["fusion", "loss"]) == [6]
    torch.testing.assert_close(second.state_dict(), first.state_dict(), atol=1e-3, rtol=0)
