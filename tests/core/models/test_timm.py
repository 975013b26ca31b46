"""Any timm model as a backbone."""

import json
import subprocess
import sys

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import load_file, save_file

from core.engines.choice import open_engine
from core.models.architecture import StreamSpec
from core.models.inputs import stack
from core.models.network import build_stream, load_stream, saveable
from core.models.onnx_export import as_onnx
from core.models.probes import agreement, probe_inputs
from core.models.stream_files import pretrained_streams
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from core.system.folders import home_folder
from core.system.processes import child_environment
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest
from training.train import train

MOBILENET = "timm/mobilenetv3_large_100.ra_in1k"


def recipe_with(backbone, size, *settings, base="quick", stream="color"):
    chosen = [f"architecture.{stream}.backbone={backbone}", f"architecture.{stream}.size={size}"]
    return load_recipe(base, [*chosen, *settings])


def publish(name, path):
    """Weights as timm saves them, with none left at its starting value."""
    torch.manual_seed(0)
    model = timm.create_model(name)
    weights = {key: each + torch.rand(each.shape) / 20 for key, each in model.state_dict().items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    model.load_state_dict(weights)
    save_file(saveable(model.state_dict()), path)
    return path


@pytest.mark.parametrize(
    ("name", "size", "options"),
    [
        ("test_vit.r160_in1k", 64, {"img_size": 64}),  # resized, and with a mean of 0.5
        ("test_convnext.r160_in1k", 64, {}),
        ("levit_128s", 224, {}),  # it caches tensors that are made from its weights
    ],
)
@torch.no_grad()
def test_a_supplied_model_gives_timms_features_after_saving(name, size, options):
    supplied = publish(name, home_folder() / f"weights/timm/{name}.safetensors")
    saved = home_folder() / "saved.safetensors"
    spec = StreamSpec(backbone=f"timm/{name}", size=size)
    build_stream(spec, "pretrained").save(saved)
    overlay = {"file": supplied}
    theirs = timm.create_model(name, True, num_classes=0, pretrained_cfg_overlay=overlay, **options)
    pictures = torch.randint(256, (1, size, size, 3), dtype=torch.uint8)
    mean, deviation = (torch.tensor(theirs.pretrained_cfg[key]) for key in ("mean", "std"))
    expected = theirs.eval()(((pictures / 255 - mean) / deviation).permute(0, 3, 1, 2))
    torch.testing.assert_close(build_stream(spec, saved)(pictures), expected, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ("backbone", "size", "message"),
    [
        ("timm/resnet5O", 64, "in lower case"),
        ("timm/resnett18", 64, "not in timm .* timm/resnet18"),
        ("timm/resnet18.no_such_tag", 64, "not in timm"),
        ("timm/test_vit", 126, "multiple of the patch size, 16. It was trained with size = 160"),
        ("timm/maxvit_pico_rw_256", 126, "trained with size = 256"),
    ],
)
def test_a_wrong_name_or_size_is_explained(backbone, size, message):
    with pytest.raises(UserError, match=message):
        pretrained_streams(recipe_with(backbone, size).architecture)


def test_layers_that_share_weights_can_be_saved(tmp_path):
    layer = torch.nn.Linear(2, 2)
    save_file(saveable(torch.nn.Sequential(layer, layer).state_dict()), tmp_path / "tied")
    assert load_file(tmp_path / "tied")["1.weight"].equal(layer.weight)


def test_another_models_weights_are_refused(tmp_path):
    other = publish("test_convnext", tmp_path / "other.safetensors")
    with pytest.raises(UserError, match="does not hold weights for timm/test_vit"):
        build_stream(StreamSpec(backbone="timm/test_vit", size=64), other)


def test_offline_without_weights_says_where_to_put_them(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError) as refused:
        build_stream(StreamSpec(backbone=MOBILENET, size=64), "pretrained")
    assert str(home_folder() / "weights" / f"{MOBILENET}.safetensors") in str(refused.value)


@pytest.mark.parametrize(
    "name",
    [
        "timm/../../x",
        "timm/a/b",
        "timm/..",
        "timm/hf-hub:a/b",
        "timm/local-dir:x",
        "timm/resnet18\n",
    ],
)
def test_a_saved_name_cannot_point_elsewhere(small_project, name):
    path = small_project.folder / "models/1/model.json"
    card = json.loads(path.read_text())
    card["format"], card["architecture"]["color"]["backbone"] = 2, name
    path.write_text(json.dumps(card))
    with pytest.raises(UserError, match=r"is damaged.*backbone must be"):
        ModelStore(small_project).read(1)


@pytest.mark.slow
def test_a_frozen_mobilenet_keeps_its_features_and_runs_without_torch(small_project):
    outcome = train(small_project, TrainingRequest(recipe=recipe_with(MOBILENET, 96)), device="cpu")
    assert outcome.validation.accuracy["color"] > 0.9
    store = ModelStore(small_project)
    store.activate(outcome.model_id)
    streams = store.load().streams
    probes = probe_inputs(streams.architecture, range(3, 4))
    quick, plain = (open_engine(streams, "cpu", exact=each).features(probes) for each in (0, 1))
    assert agreement(quick.color, plain.color) > 0.985  # plain int8 ruins this network

    script = f"""
import sys
from app.cli import cli
arguments = ["recognize", "--camera", "demo", "--frames", "5", "--device", "cpu", "--project"]
cli([*arguments, {str(small_project.folder)!r}], standalone_mode=False)
assert not {{"torch", "timm", "huggingface_hub"}} & set(sys.modules)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], env=child_environment())
    names = {each["label"] for each in json.loads(lines.splitlines()[-1])["objects"]}
    assert names >= set(store.load().heads.classes)


@pytest.mark.slow
def test_a_fine_tuned_model_is_saved_and_exported(small_project, tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    published = publish("test_vit", tmp_path / "vit.safetensors")
    settings = "augmentation.noise=0", "augmentation.head_views=0", f"weights.depth={published}"
    settings += (f"architecture.color.backbone={MOBILENET}", "architecture.color.size=96")
    recipe = recipe_with("timm/test_vit", 32, *settings, base="finetune", stream="depth")
    outcome = train(small_project, TrainingRequest(recipe=recipe, iterations=3), device="cpu")
    model = ModelStore(small_project).load(outcome.model_id)
    before = build_stream(recipe.architecture.depth, published).backbone.model.patch_embed.proj
    after = load_stream(model.streams, "depth").backbone.model.patch_embed.proj
    assert 0 < (after.weight - before.weight).abs().max() < 0.01

    probes = probe_inputs(model.streams.architecture, range(1))
    expected = open_engine(model.streams, "cpu", exact=True).scores(probes, model.heads)
    fused, *_ = onnxruntime.InferenceSession(as_onnx(model)).run(None, stack(probes)._asdict())
    np.testing.assert_allclose(fused, expected.fused, atol=5e-3)
