import copy
import zlib
from dataclasses import replace

import numpy as np
import pytest
import torch

from core.system.errors import UserError
from core.system.progress import Cancelled
from tests.training.finetune.runs import FROM_SCRATCH, Curves, prepare_run
from training.datasets.reading import read_dataset
from training.finetune.checkpoint import Checkpoint
from training.finetune.stages import train_stages
from training.recipes.files import changed, load_recipe


class Snapshots(Curves):
    """Keeps the weights as they are whenever a stage validates."""

    def __init__(self, stop_at=None):
        super().__init__()
        self.network, self.weights, self._stop_at, self._at = None, {}, stop_at, None

    def progress(self, activity, done, total):
        self._at = activity, done + 1

    def point(self, stage, step, **values):
        super().point(stage, step, **values)
        if "validation_accuracy" in values:
            self.weights[stage, step] = copy.deepcopy(self.network.state_dict())

    def should_stop_early(self):
        return self._at == self._stop_at


class CancelsAt(Curves):
    def __init__(self, stage, step):
        super().__init__()
        self._at = f"Training: {stage}", step

    def progress(self, activity, done, total):
        if (activity, done) == self._at:
            raise Cancelled


def watched(recipe, samples, folder, stop_at=None, **options):
    network, run = prepare_run(recipe, samples, folder, reporter=Snapshots(stop_at), **options)
    run.reporter.network = network
    return network, replace(run, checkpoint=Checkpoint(run.checkpoint.path, np.inf))


def differing(before, after):
    return {name for name in before if not torch.equal(before[name], after[name])}


class Checksums(Curves):
    """Notes the weights at the end of each stage. These networks are too large to copy."""

    def __init__(self, network):
        super().__init__()
        self._network, self.after = network, {}

    def point(self, stage, step, **values):
        super().point(stage, step, **values)
        if "validation_accuracy" in values:
            self.after[stage] = self.now()

    def now(self):
        weights = self._network.state_dict().items()
        return {name: zlib.crc32(each.contiguous().numpy()) for name, each in weights}


@pytest.mark.parametrize("name", ["eitel2015", "aakerberg2017"])
@pytest.mark.slow
def test_a_shortened_paper_recipe_learns_on_real_data_and_leaves_frozen_layers(
    name, data, tmp_path
):
    # The same two pictures each time, without dropout, so that three steps show the trend.
    recipe = load_recipe(name, [*FROM_SCRATCH, "balance_classes=true", "fusion_units=256"])
    gentle = {"batch_size": 2, "learning_rate": 2e-5, "momentum": 0.1}
    changes = {
        "architecture": {stream: {"size": 64, "canvas": 64} for stream in ("color", "depth")},
        "augmentation": {"flip": False},
        "stages": dict.fromkeys(recipe.stages, gentle),
    }
    two = read_dataset(data / "washington-objects", select=lambda found: [found[0], found[-1]])
    network, run = watched(changed(recipe, changes), two.samples * 5, tmp_path, iterations=3)
    run = replace(run, reporter=Checksums(network))
    run.loader.hardware = replace(run.loader.hardware, precision=torch.float32)
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    before = run.reporter.now()

    assert train_stages(network, run)

    for stage_name, stage in recipe.stages.items():
        stream, after = f"streams.{stage.trains}.backbone", run.reporter.after[stage_name]
        dense = [f"{stream}.{net}.classifier" for net in ("vgg", "alexnet")]
        prefixes = {"all": [stream], "fully_connected": dense, "none": []}[stage.layers]
        learning = {
            each for each in before if each.startswith((*prefixes, f"heads.{stage.trains}"))
        }
        assert {each for each in before if before[each] != after[each]} == learning
        losses = run.reporter[stage_name, "loss"]
        assert losses[3] < losses[1], stage_name
        before = after


def test_joint_fine_tuning_without_a_fusion_layer_changes_both_streams(samples, small, tmp_path):
    recipe = small("stages.fusion.layers=all", "stages.fusion.learning_rate=1e-4", "fusion_units=0")
    network, run = watched(recipe, samples, tmp_path, iterations=2)

    train_stages(network, run)

    moved = differing(run.reporter.weights["depth", 2], network.state_dict())
    assert {name for name in moved if name.endswith("stages.conv1.weight")} == {
        f"streams.{stream}.backbone.stages.conv1.weight" for stream in ("color", "depth")
    }
    assert [name for name in moved if name.endswith(".weight") and "heads" in name] == [
        "heads.fusion.0.weight"
    ]


def test_accumulating_gradients_gives_the_update_of_the_whole_batch(samples, small, tmp_path):
    weights = []
    for parts in (1, 3):
        recipe = small(f"stages.color.accumulate={parts}")
        network, run = watched(recipe, samples, tmp_path, ("Training: color", 2))
        run.loader.hardware = replace(run.loader.hardware, precision=torch.float32)
        train_stages(network, run)
        weights.append(network.heads["color"].state_dict())

    torch.testing.assert_close(*weights, atol=1e-6, rtol=0)


def test_the_mean_image_is_that_of_the_training_samples(samples, small, tmp_path):
    network, _ = prepare_run(small(), samples, tmp_path)

    mean = network.streams["color"].mean[0]

    assert mean[:, 16, 16].tolist() == pytest.approx([(200 + 40 + 40) / 3] * 3, abs=3)
    assert mean[:, 0, 0].tolist() == pytest.approx([128] * 3, abs=3)


@pytest.mark.parametrize(("stage", "step"), [("color", 3), ("depth", 4), ("fusion", 0)])
def test_a_resumed_run_ends_with_the_very_same_weights(
    samples, small, tmp_path, monkeypatch, stage, step
):
    unbroken, run = watched(small(), samples, tmp_path / "unbroken", iterations=6)
    train_stages(unbroken, run)
    monkeypatch.setattr(Checkpoint, "is_due", lambda _: True)
    with pytest.raises(Cancelled):
        train_stages(
            *prepare_run(small(), samples, tmp_path, reporter=CancelsAt(stage, step), iterations=6)
        )
    monkeypatch.setattr(Checkpoint, "is_due", lambda _: False)

    resumed, run = prepare_run(small(), samples, tmp_path, iterations=6)
    train_stages(resumed, run)

    assert (
        sum(len(curve) for (_, kind), curve in run.reporter.points.items() if kind == "loss") < 18
    )
    assert not differing(unbroken.state_dict(), resumed.state_dict())


def test_an_anchor_keeps_the_features_near_their_start(samples, small, tmp_path):
    drifts = []
    for anchor in (0.0, 200.0):
        recipe = small(f"stages.depth.anchor={anchor}", "stages.color.iterations=1")
        network, run = watched(recipe, samples, tmp_path, ("Training: depth", 20))
        run.loader.encode("depth", run.reporter.progress)
        pictures = next(iter(run.loader.validation(run.recipe.stages["depth"], run.train))).pictures
        start = network.features(pictures)
        train_stages(network, run)
        drifts.append(1 - torch.cosine_similarity(start, network.features(pictures)).mean())

    assert drifts[1] < drifts[0] / 2


def test_a_damaged_checkpoint_is_named(samples, small, tmp_path):
    network, run = prepare_run(small(), samples, tmp_path)
    run.checkpoint.path.write_bytes(b"cut off")

    with pytest.raises(UserError, match=r"checkpoint\.safetensors is damaged"):
        train_stages(network, run)


def test_a_checkpoint_of_other_networks_is_named(samples, small, tmp_path):
    train_stages(*prepare_run(small(), samples, tmp_path, iterations=2))

    with pytest.raises(UserError, match="of other networks"):
        train_stages(*prepare_run(small("fusion_units=8"), samples, tmp_path))


def with_wrong_validation_labels(run):
    """The better the network learns, the worse it then validates."""
    return replace(run, validation=replace(run.validation, labels=(run.validation.labels + 1) % 3))


def test_stopping_early_keeps_the_best_and_skips_the_other_stages(samples, small, tmp_path):
    recipe = small("stages.color.iterations=100")
    network, run = watched(recipe, samples, tmp_path, ("Training: color", 30))

    assert not train_stages(network, with_wrong_validation_labels(run))

    assert list(run.reporter.weights) == [("color", 20), ("color", 30)]
    assert not differing(run.reporter.weights["color", 20], network.state_dict())


def test_a_stage_ends_by_itself_when_validation_stops_improving(samples, small, tmp_path):
    recipe = small("stages.color.iterations=100", "stages.color.patience=1")
    network, run = watched(recipe, samples, tmp_path, ("Training: depth", 1))

    train_stages(network, with_wrong_validation_labels(run))

    assert list(run.reporter.weights) == [("color", 20), ("color", 40), ("depth", 1)]
    moved = differing(run.reporter.weights["color", 20], network.state_dict())
    assert not any("color" in name for name in moved)
