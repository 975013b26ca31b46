import http.server
import os
import threading
from dataclasses import replace
from functools import partial

import pytest
import timm
import torch
import torchvision
from safetensors.torch import save_file

from core.depth.metric_normals import NO_SURFACE
from core.models.architecture import StreamSpec
from core.models.backbones import BACKBONES
from core.models.nets import IMAGENET_DEVIATION, IMAGENET_MEAN
from core.models.nets.dinov2 import EARLIER_SHARE
from core.models.network import build_stream
from core.models.weights import pretrained_file
from core.system.errors import UserError
from core.system.folders import home_folder
from tests.commands import refusal


def pictures(size):
    return torch.randint(256, (2, size, size, 3), dtype=torch.uint8, generator=torch.manual_seed(0))


def normalised(batch):
    scaled = (batch - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_DEVIATION)
    return scaled.permute(0, 3, 1, 2)


@pytest.mark.parametrize("backbone", BACKBONES)
@torch.no_grad()
def test_reloading_keeps_the_features(backbone, tmp_path):
    spec = StreamSpec(backbone=backbone, size=70)
    stream = build_stream(spec, "random")
    stream.mean += 7
    stream.save(tmp_path / "stream.safetensors")
    features = build_stream(spec, tmp_path / "stream.safetensors")(pictures(70))
    assert features.shape == (2, spec.width)
    torch.testing.assert_close(features, stream(pictures(70)))


@torch.no_grad()
def test_alexnet_takes_torchvisions_file(tmp_path):
    published = torchvision.models.alexnet().eval()
    torch.save(published.state_dict(), tmp_path / "alexnet.pth")
    stream = build_stream(StreamSpec(backbone="alexnet", size=227), tmp_path / "alexnet.pth")
    logits = published.classifier[-1](stream(pictures(227)))
    torch.testing.assert_close(logits, published(normalised(pictures(227))))


@torch.no_grad()
def test_vgg_takes_timms_file(tmp_path):
    published = timm.create_model("vgg16", num_classes=0).eval()
    save_file(published.state_dict(), tmp_path / "vgg.safetensors")
    stream = build_stream(StreamSpec(backbone="vgg16", size=224), tmp_path / "vgg.safetensors")
    batch = pictures(224)[:1]
    torch.testing.assert_close(stream(batch), published(normalised(batch)), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    ("padding", "unread"),
    [
        (0, [(2, 4), (4, 2), (4, -2), (2, -4), (-2, 4), (-2, -4)]),  # the outermost
        (14, [(2, 4), (2, -4), (-2, 4), (-2, -4), (1, 4), (1, -4)]),  # the outermost blank ones
    ],
)
@torch.no_grad()
def test_dinov2_is_timms_network_without_the_corners_and_six_more_patches(padding, unread):
    stream = build_stream(StreamSpec(backbone="dinov2_small", size=126), "pretrained")
    overlay = {"file": pretrained_file("dinov2_small")}
    published = timm.create_model(
        "vit_small_patch14_dinov2", pretrained=True, img_size=126, pretrained_cfg_overlay=overlay
    ).eval()
    batch = pictures(126)
    batch[:, :, :padding] = batch[:, :, 126 - padding :] = torch.tensor(NO_SURFACE)
    patches = [(row, column) for row in range(-4, 5) for column in range(-4, 5)]
    read = [(y, x) for y, x in patches if abs(y) + abs(x) <= 6 and (y, x) not in unread]
    tokens = published._pos_embed(published.patch_embed(normalised(batch)))
    tokens = tokens[:, [0] + [1 + patches.index(patch) for patch in read]]
    last, earlier = (published.norm(published.blocks[:depth](tokens)) for depth in (12, 10))
    expected = (last - EARLIER_SHARE * earlier)[:, 1:].mean(dim=1)
    torch.testing.assert_close(stream(batch), expected, atol=1e-3, rtol=1e-3)


class _Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_weights_file_cannot_run_code(tmp_path):
    torch.save({"weight": _Trap(tmp_path / "ran")}, tmp_path / "trap.pth")
    with pytest.raises(UserError, match=r"trap\.pth is damaged"):
        build_stream(StreamSpec(backbone="resnet18", size=64), tmp_path / "trap.pth")
    assert not (tmp_path / "ran").exists()


def test_another_networks_weights_are_refused_and_not_left_random():
    with pytest.raises(UserError, match="does not hold weights for resnet18"):
        build_stream(StreamSpec(backbone="resnet18", size=64), pretrained_file("dinov2_small"))


def test_a_supplied_file_is_preferred_to_a_download():
    supplied = home_folder() / "weights/resnet18.safetensors"
    supplied.parent.mkdir()
    supplied.touch()
    assert pretrained_file("resnet18") == supplied


def test_weights_download_once_with_progress(tmp_path, monkeypatch):
    (tmp_path / "net.pth").write_bytes(content := bytes(3 << 20))
    monkeypatch.setenv("FUSIONSIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler, reports = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path), []
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/net.pth"
        monkeypatch.setitem(BACKBONES, "alexnet", replace(BACKBONES["alexnet"], weights=url))
        (serving := threading.Thread(target=server.handle_request)).start()
        path = pretrained_file("alexnet", lambda _, *counts: reports.append(counts))
        serving.join()
    assert path.read_bytes() == content
    assert reports[-1] == (len(content), len(content))
    assert pretrained_file("alexnet") == path


def test_offline_without_weights_says_how_to_supply_them(small_project, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    message = refusal("train", "--project", small_project.folder, env=offline)
    assert str(home_folder() / "weights" / "dinov2_small.safetensors") in message
