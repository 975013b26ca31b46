import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import psutil
import pytest
import torch

from core.cameras.demo import Simulation
from core.engines.choice import open_engine
from core.engines.cpu import compiled_folder
from core.engines.engine import LARGEST_BATCH
from core.engines.saved import NETWORK_FILE
from core.frame import Region
from core.models.inputs import prepare, stack
from core.models.probes import agreement
from core.system.errors import UserError
from core.system.processes import child_environment
from core.system.progress import Cancelled, quietly
from tests.benchmarks.demo_model import demo_views
from tests.benchmarks.scenes import default_engine
from training.datasets.reading import read_dataset
from training.features.extraction import sample_features
from training.features.outlines import with_masks


@pytest.fixture(scope="module")
def inputs(engine):
    views = demo_views([8], times=range(6))
    return [prepare(frame, each.region, engine.streams.architecture) for _, frame, each in views]


@pytest.fixture
def only_color_compiled(engine, tmp_path, monkeypatch):
    color = compiled_folder(engine.streams, "color")
    monkeypatch.setenv("FUSIONSIGHT_CACHE", str(tmp_path))
    shutil.copytree(color, compiled_folder(engine.streams, "color"))


@pytest.mark.slow
def test_real_crops_give_the_features_of_plain_pytorch(engine, kitchen_scene, thinned):
    samples = with_masks(read_dataset(thinned(kitchen_scene, 8)).samples, "cpu", quietly)
    ours, plain = (sample_features(samples, each) for each in (engine, default_engine(exact=True)))
    assert agreement(ours.color, plain.color) > 0.985
    assert agreement(ours.depth, plain.depth) > 0.985


def test_scores_match_plain_pytorch(engine, inputs, demo_taught_model):
    engines = engine, default_engine(exact=True)
    ours, plain = (each.scores(inputs[:12], demo_taught_model.heads) for each in engines)
    np.testing.assert_array_equal(ours.fused.argmax(axis=1), plain.fused.argmax(axis=1))
    assert np.abs(ours.confidence() - plain.confidence()).mean() < 0.03


def test_an_objects_features_do_not_depend_on_its_batch(engine, inputs):
    together, alone = engine.features(inputs), engine.features(inputs[-1:])
    assert len(together) == len(inputs) > 32
    assert agreement(together.color[-1:], alone.color) > 0.999


def test_a_live_look_sees_and_scores_what_training_does(engine, demo_taught_model):
    frame, things = Simulation().render(0)
    regions = [each.region for each in things] * 4 + [Region(each.box) for each in things]
    prepared = [prepare(frame, region, engine.streams.architecture) for region in regions]
    scores, seen = engine.score_regions(frame, regions, demo_taught_model.heads)
    assert len(seen) > LARGEST_BATCH
    np.testing.assert_equal(stack(seen), stack(prepared))
    np.testing.assert_equal(
        scores.arrays(), engine.scores(prepared, demo_taught_model.heads).arrays()
    )


def test_a_look_that_fails_halfway_leaves_the_engine_ready(engine, inputs, demo_taught_model):
    frame, things = Simulation().render(0)
    spoilt = replace(frame, rgb=frame.rgb[..., :2])
    with pytest.raises(cv2.error):
        engine.score_regions(spoilt, [each.region for each in things] * 4, demo_taught_model.heads)
    assert len(engine.features(inputs[:1])) == 1


@pytest.mark.usefixtures("only_color_compiled")
@pytest.mark.slow
def test_a_damaged_compiled_stream_is_rebuilt(engine, inputs):
    folder = compiled_folder(engine.streams, "depth")
    shutil.copytree(compiled_folder(engine.streams, "color"), folder)
    with (folder / NETWORK_FILE).open("r+b") as network:
        network.seek(1_000_000)
        network.write(bytes(1000))  # among the weights, where OpenVINO does not notice
    rebuilt = open_engine(engine.streams, "cpu")
    assert agreement(rebuilt.features(inputs).depth, engine.features(inputs).depth) > 0.99


@pytest.mark.usefixtures("only_color_compiled")
def test_cancelling_ends_the_compiler(engine):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        open_engine(engine.streams, "cpu", cancel)
    commands = [" ".join(child.cmdline()) for child in psutil.Process().children()]
    assert not any("quantize" in command for command in commands)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_without_a_gpu_auto_says_why_and_cuda_is_refused(engine):
    assert "CUDA is not used: " in open_engine(engine.streams, "auto").note
    with pytest.raises(UserError, match="--device cpu"):
        open_engine(engine.streams, "cuda")


def test_recognising_imports_neither_torch_nor_telemetry_nor_qt(small_project):
    script = f"""
import sys
from app.cli import cli
arguments = ["recognize", "--camera", "demo", "--frames", "1", "--device", "cpu", "--project"]
cli([*arguments, {str(small_project.folder)!r}], standalone_mode=False)
print(*(name for name, module in sys.modules.items() if module))
"""
    environment = {key: value for key, value in child_environment().items() if key != "CI"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    loaded = set(output.splitlines()[-1].split())
    assert "openvino" in loaded
    assert not loaded & {"torch", "openvino_telemetry", "PySide6"}
