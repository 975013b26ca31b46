from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.frame import Box, Frame, Intrinsics, Region
from core.models.inputs import canvas, prepare
from tests.training.finetune.runs import prepare_run
from training.finetune.batches import cut
from training.finetune.checkpoint import Position
from training.finetune.sampling import balanced, shuffled
from training.finetune.stages import train_stages
from training.finetune.views import another_view
from training.noise.bank import draw_bank, pack_holes
from training.recipes.files import load_recipe

PLAIN = ["augmentation.views=0", "augmentation.flip=false", "augmentation.random_crop=false"]


@pytest.fixture(scope="module")
def bank():
    blocks = np.random.default_rng(0).random((1, 12, 16)) < 0.3
    return draw_bank(np.stack([pack_holes(each) for each in blocks]), "Blocks.", count=200)


def served(recipe, samples, folder, bank=None, **options):
    """Every depth picture of the depth stage, and the inputs that live use would make."""
    _, run = prepare_run(recipe, samples, folder, bank=bank, **options)
    run.loader.encode("depth", run.reporter.progress)
    batches = run.loader.training(run.recipe.stages["depth"], Position(), run.train)
    frames = [each.files.load() for each in samples]
    live = [prepare(each, Region(each.bounds), recipe.architecture).depth for each in frames]
    return np.concatenate([each.pictures["depth"] for each in batches]), {x.tobytes() for x in live}


@pytest.mark.parametrize("side", [32, 35, 36])
def test_without_augmentation_training_sees_what_live_use_does(samples, small, tmp_path, side):
    pictures, live = served(small(*PLAIN, f"architecture.depth.canvas={side}"), samples, tmp_path)

    assert {picture.tobytes() for picture in pictures} <= live


@pytest.mark.parametrize(("encoding", "shows_holes"), [("jet", True), ("normals", False)])
def test_half_the_samples_get_noise(samples, small, tmp_path, bank, encoding, shows_holes):
    recipe = small(*PLAIN, "augmentation.noise=0.5", f"architecture.depth.encoding={encoding}")

    pictures, live = served(recipe, samples, tmp_path, bank)

    noisy = np.stack([picture for picture in pictures if picture.tobytes() not in live])
    assert 0.35 < len(noisy) / len(pictures) < 0.65
    assert ((noisy == 0).all(axis=-1).mean() > 0.15) == shows_holes


def test_other_views_of_a_ball_all_differ_and_all_bulge(samples):
    frame, rng = samples[0].files.load(), np.random.default_rng(0)
    ball = Region(frame.bounds, frame.depth_mm < 797)

    views = [another_view("depth", frame, ball, rng) for _ in range(30)]

    assert len({view.depth_mm.tobytes() for view, _ in views}) == len(views)
    for view, region in views:
        readings = view.depth_mm[region.box.slices][region.mask]
        assert 700 < readings.min() < readings.max() < readings.min() + 90


def test_crops_reach_every_offset_and_flip():
    canvases = torch.arange(25, dtype=torch.uint8).reshape(1, 5, 5, 1).repeat(3, 1, 1, 3)

    crops = cut(canvases, torch.tensor([[0, 0, 0], [0.9999, 0.9999, 0], [0.5, 0, 1]]), 3)

    assert crops[:, 0, :, 0].tolist() == [[0, 1, 2], [12, 13, 14], [7, 6, 5]]


@given(st.integers(1, 40), st.integers(1, 50))
def test_shuffling_uses_every_sample_once_per_pass(count, size):
    choose = shuffled(np.zeros(count, np.intp), (0, 0))

    passes = np.concatenate([choose(step, size) for step in range(count)]).reshape(size, count)

    assert (np.sort(passes) == np.arange(count)).all()


def test_balancing_shows_a_rare_class_as_often_as_a_common_one():
    labels = np.array([0] * 50 + [2] + [0] * 47 + [5] * 2)
    choose = balanced(labels, (0, 0))

    drawn = np.concatenate([choose(step, 10) for step in range(30)])

    assert np.bincount(labels[drawn]).tolist() == [100, 0, 100, 0, 0, 100]
    assert len(set(drawn)) > 50


def test_a_colour_stage_leaves_out_samples_without_colour(samples, small, tmp_path):
    mixed = [replace(each, files=replace(each.files, color=None)) for each in samples[:5]]
    network, run = prepare_run(small(), mixed + samples[5:], tmp_path, iterations=1)
    left, batches = {}, run.loader.training

    def counting(stage, start, examples):
        left[stage.trains] = len(examples.rows)
        return batches(stage, start, examples)

    run.loader.training = counting
    train_stages(network, run)

    assert left == {"color": 31, "depth": 36, "fusion": 31}


@given(
    st.integers(1, 40), st.integers(1, 40), st.sampled_from([0, 1, 800, 65535]), st.integers(0, 99)
)
def test_another_view_of_any_box_can_be_encoded(width, height, distance, seed):
    rng = np.random.default_rng(seed)
    depth = (rng.random((40, 40)) < 0.8) * np.uint16(distance)
    frame = Frame(np.zeros((40, 40, 3), np.uint8), depth, Intrinsics(570, 570, 20, 20))
    architecture = load_recipe("finetune").architecture

    for stream in ("color", "depth"):
        view, region = another_view(stream, frame, Region(Box(0, 0, width, height)), rng)
        spec = architecture.stream(stream)
        assert region.box.intersection(view.bounds) == region.box
        assert canvas(view, region, spec).shape == spec.input_shape
