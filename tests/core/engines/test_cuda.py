from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from core.cameras.demo import Simulation
from core.engines.choice import open_engine
from core.models.inputs import prepare
from core.models.network import load_stream
from core.models.stream_files import pretrained_streams, save_streams
from core.system.errors import UserError
from tests.benchmarks.demo_model import demo_model, demo_views
from training.recipes.files import load_recipe

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(scope="module")
def streams():
    return pretrained_streams(load_recipe("quick").architecture)


@pytest.fixture(scope="module")
def gpu(streams):
    return open_engine(streams)


@pytest.fixture(scope="module")
def heads(gpu):
    return demo_model(gpu).heads


@pytest.fixture(scope="module")
def inputs(streams):
    views = demo_views([8, 9], times=range(4))
    return [prepare(frame, thing.region, streams.architecture) for _, frame, thing in views]


@pytest.fixture(scope="module")
def expected(streams, inputs, heads):
    return open_engine(streams, "cpu", exact=True).scores(inputs, heads)


def test_auto_chooses_the_gpu(gpu):
    assert gpu.name.startswith("CUDA fp16")


@pytest.mark.parametrize("count", [1, 3, 5, 16, 17, 33, 2])
def test_any_number_of_boxes_gives_the_reference_scores(gpu, heads, inputs, expected, count):
    scores = gpu.scores(inputs[:count], heads)
    for ours, theirs in zip(scores.arrays(), expected[:count].arrays(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.02)


def test_a_live_look_gives_the_scores_of_its_inputs(gpu, heads):
    frame, things = Simulation().render(0)
    scores, seen = gpu.score_regions(frame, [thing.region for thing in things], heads)
    np.testing.assert_allclose(scores.fused, gpu.scores(seen, heads).fused, atol=1e-4)


def test_a_changing_number_of_boxes_captures_nothing(gpu, heads, inputs, monkeypatch):
    gpu.scores(inputs[:1], heads)
    monkeypatch.delattr(torch.cuda, "CUDAGraph")
    assert [len(gpu.scores(inputs[:count], heads)) for count in range(1, 35)] == [*range(1, 35)]


def test_new_heads_take_over_while_another_thread_extracts(gpu, heads, inputs):
    bias = np.eye(len(heads.classes), dtype=np.float32)[2] * 100
    biased = replace(heads, tensors={**heads.tensors, "fusion.0.bias": bias})
    features = gpu.features(inputs)
    with ThreadPoolExecutor(1) as pool:
        extracted = [pool.submit(gpu.features, inputs) for _ in range(10)]
        for each in [biased, heads] * 3:
            np.testing.assert_allclose(
                gpu.scores(inputs, each).fused, each.scores(features).fused, atol=0.01
            )
    for each in extracted:
        np.testing.assert_allclose(each.result().color, features.color, atol=1e-3)


def test_a_paper_model_runs_on_the_gpu():
    architecture = load_recipe("aakerberg2017").architecture
    streams = pretrained_streams(architecture, weights={"color": "random", "depth": "random"})
    assert open_engine(streams, "cuda").name.startswith("CUDA fp16")


def test_a_model_that_overflows_half_precision_is_left_to_the_cpu(streams, tmp_path):
    depth = load_stream(streams, "depth")
    depth.deviation /= 1e6
    overflowing = save_streams(streams, {"depth": depth}, tmp_path)
    with pytest.raises(UserError, match="disagrees with the fp32 reference"):
        open_engine(overflowing, "cuda")


def test_graphs_outlive_the_heads_and_engines_that_are_dropped(
    streams, gpu, heads, inputs, expected
):
    """More changes than PyTorch has streams, with all freed memory handed back after each."""
    for turn in range(40):
        fresh = replace(heads)
        if turn % 16 == 0:
            open_engine(streams, "cuda").scores(inputs[:1], fresh)
        gpu.scores(inputs[:1], fresh)
        torch.cuda.empty_cache()
        np.testing.assert_allclose(gpu.scores(inputs, fresh).fused, expected.fused, atol=0.02)
