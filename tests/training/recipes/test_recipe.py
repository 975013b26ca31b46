import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.system.errors import UserError
from training.finetune.schedule import learning_rate, sized
from training.recipes.files import changed, dump_recipe, load_recipe, recipe_names
from training.recipes.recipe import Stage


def rates(stage, *steps):
    return [learning_rate(stage, step) for step in steps]


def shape(spec):
    return spec.backbone, spec.encoding, spec.crop, spec.size, spec.canvas


def solver(stage):
    return stage.trains, stage.layers, stage.iterations, stage.batch_size, stage.momentum


def test_eitel_has_the_papers_numbers():
    recipe = load_recipe("eitel2015")
    color, depth, fusion = recipe.stages.values()

    assert shape(recipe.architecture.color) == ("alexnet", "rgb", "replicate", 227, 256)
    assert shape(recipe.architecture.depth) == ("alexnet", "jet", "replicate", 227, 256)
    assert recipe.fusion_units == 4096
    assert solver(color) == ("color", "all", 30_000, 128, 0.9)
    assert solver(depth) == ("depth", "all", 30_000, 128, 0.9)
    assert solver(fusion) == ("fusion", "none", 20_000, 50, 0.9)
    for stage in (color, depth):
        assert rates(stage, 0, 19_999, 20_000, 29_999) == [0.01, 0.01, 0.001, 0.001]


def test_aakerberg_has_the_papers_numbers():
    recipe = load_recipe("aakerberg2017")
    depth, depth_again, color, fusion = recipe.stages.values()

    assert shape(recipe.architecture.color) == ("vgg16", "rgb", "replicate", 224, 256)
    assert shape(recipe.architecture.depth) == ("alexnet", "normals", "replicate", 227, 256)
    assert recipe.mean_image
    assert solver(depth) == ("depth", "all", 30_000, 128, 0.9)
    assert rates(depth, 19_999, 20_000) == [0.01, 0.001]
    assert solver(depth_again) == ("depth", "fully_connected", 6000, 256, 0.95)
    assert rates(depth_again, 1999, 2000, 3999, 4000) == [0.01, 0.005, 0.005, 0.0025]
    assert solver(color) == ("color", "fully_connected", 12_000, 80, 0.9)
    assert rates(color, 4999, 5000, 9999, 10_000) == [0.001, 0.0001, 0.0001, 0.00001]
    assert solver(fusion) == ("fusion", "none", 3000, 80, 0.9)
    assert rates(fusion, 0, 2250) == pytest.approx([0.02, 0.01])
    assert [each.weight_decay for each in recipe.stages.values()] == [2e-4, 4e-4, 5e-4, 5e-4]
    assert [each.accumulate for each in recipe.stages.values()] == [1, 1, 2, 2]


@pytest.mark.parametrize("name", ["eitel2015", "aakerberg2017"])
def test_the_papers_get_none_of_our_additions(name):
    recipe = load_recipe(name)
    architecture, augmentation = recipe.architecture, recipe.augmentation

    assert not any([architecture.metric_size, architecture.stream_trust, recipe.balance_classes])
    assert not any(spec.mask or spec.focus for spec in (architecture.color, architecture.depth))
    assert (augmentation.random_crop, augmentation.flip) == (True, True)
    assert (augmentation.noise, augmentation.views) == (0, 0)
    assert (recipe.heads, recipe.weights.color, recipe.weights.depth) == (
        "trained",
        *["pretrained"] * 2,
    )
    assert {(each.optimizer, each.patience) for each in recipe.stages.values()} == {("sgd", None)}
    assert sized(recipe, samples=10, on_gpu=False, cap=None) == recipe


@pytest.mark.parametrize("name", recipe_names())
def test_a_written_recipe_reads_back_even_from_windows(name, tmp_path):
    recipe, path = load_recipe(name), tmp_path / "mine.toml"
    path.write_text(dump_recipe(recipe), encoding="utf-8-sig", newline="\r\n")

    assert load_recipe(path) == recipe
    assert list(load_recipe(path).stages) == list(recipe.stages)


def test_a_file_can_change_part_of_a_built_in_recipe(tmp_path):
    path = tmp_path / "joint.toml"
    path.write_text('based_on = "eitel2015"\nweights.depth = "a.pth"\nstages.fusion.layers = "all"')

    recipe = load_recipe(path, ["architecture.depth.encoding=hha", "fusion_units = 0"])

    assert recipe.name == "joint"
    assert solver(recipe.stages["fusion"]) == ("fusion", "all", 20_000, 50, 0.9)
    assert recipe.weights.sources == {"color": "pretrained", "depth": tmp_path / "a.pth"}
    assert (recipe.architecture.depth.encoding, recipe.fusion_units) == ("hha", 0)


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("stages.depth.learning_rat=0.1", "stages.depth.learning_rat"),
        ("stages.depth.learning_rate=-1", "stages.depth.learning_rate"),
        ("stages.depth.learning_rate=nan", "stages.depth.learning_rate"),
        ("stages.depth.iterations=true", "stages.depth.iterations"),
        ("stages.depth.batch_size=5000", "stages.depth.batch_size"),
        ("stages.depth.momentum=1", "stages.depth.momentum"),
        ("stages.depth.accumulate=3", "accumulate"),
        ("stages.depth.layers=some", "stages.depth.layers"),
        ("stages.fusion.trains=depth", "heads"),
        ("architecture.depth.encoding=rainbow", "depth.encoding"),
        ("architecture.color.backbone=lenet", "backbone"),
        ("architecture.color.size=300", "canvas"),
        ("augmentation.noise=2", "augmentation.noise"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(setting, named):
    with pytest.raises(UserError, match=re.escape(named)):
        load_recipe("eitel2015", [setting])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "architecture"),
        ("seed = ", "not valid TOML"),
        ("a = " + "[" * 20_000, "not valid TOML"),
        ("based_on = 'mine.toml'", "based_on"),
        ("#" * 200_000, "too large"),
    ],
    ids=["empty", "cut off", "nested", "circular", "huge"],
)
def test_a_bad_file_is_refused_with_its_name(tmp_path, content, cause):
    (tmp_path / "mine.toml").write_text(content)

    with pytest.raises(UserError, match=rf"mine\.toml.*{cause}"):
        load_recipe(tmp_path / "mine.toml")


KEYS = st.sampled_from(
    [f"stages.depth.{key}" for key in Stage.model_fields] + ["weights", "stages"]
)


@given(KEYS, st.text(max_size=12) | st.floats().map(str) | st.integers().map(str))
def test_any_setting_gives_a_recipe_or_a_message(key, value):
    try:
        stage = load_recipe("finetune", [f"{key}={value}"]).stages["depth"]
    except UserError:
        return
    assert 0 <= learning_rate(stage, stage.iterations - 1) <= stage.learning_rate


def test_a_cosine_schedule_warms_up_and_falls_to_nothing():
    stage = load_recipe("finetune", ["stages.depth.iterations=1000"]).stages["depth"]

    first, peak, middle, last = (
        each / stage.learning_rate for each in rates(stage, 0, 99, 500, 999)
    )

    assert (first, peak, middle, last) == pytest.approx((0.01, 0.976, 0.5, 0), abs=0.001)


def test_finetune_is_sized_to_the_data_the_machine_and_the_cap():
    recipe = changed(load_recipe("finetune"), {"stages": {"depth": {"iterations_per_core": 1}}})

    def length(samples, on_gpu, cap=None):
        return sized(recipe, samples, on_gpu, cap).stages["depth"].iterations

    assert length(10, True) < length(1000, True) < length(10**6, True)
    assert length(10**6, False) < length(10**6, True) == recipe.stages["depth"].iterations
    assert length(10**6, True, cap=7) == 7
