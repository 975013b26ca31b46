"""The networks that a stream can be built on. Looking one up does not import torch."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Backbone:
    module: str  # in core.models.nets
    width: int | None  # of its features; None if it must be measured
    weights: str | None  # a Hugging Face repository or a URL; None if it only trains from scratch
    size_step: int = 1  # the side of its input is a multiple of this
    least_size: int = 32


BACKBONES = {
    "dinov2_small": Backbone("dinov2", 384, "timm/vit_small_patch14_dinov2.lvd142m", size_step=14),
    "resnet18": Backbone("resnet", 768, "timm/resnet18.a1_in1k"),
    "vgg16": Backbone("vgg", 4096, "timm/vgg16.tv_in1k"),
    "alexnet": Backbone(
        "alexnet", 4096, "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth", 1, 63
    ),
    "alexnet_gray": Backbone("alexnet_gray", 4096, None, least_size=63),
}

TIMM_PREFIX = "timm/"
# An architecture and perhaps a tag. A name becomes part of a path, so nothing else may be in it.
_TIMM_NAME = re.compile(TIMM_PREFIX + r"[a-z0-9_]{1,80}(\.[a-z0-9_]{1,80})?")
_TIMM = Backbone("timm_model", width=None, weights=None, least_size=1)  # timm knows the rest


def backbone_named(name: str) -> Backbone:
    if name in BACKBONES:
        return BACKBONES[name]
    if _TIMM_NAME.fullmatch(name):
        return _TIMM
    raise ValueError(
        f"backbone must be one of {', '.join(BACKBONES)}, or a timm model in lower case, "
        "such as timm/resnet50.a1_in1k"
    )
