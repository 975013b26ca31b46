"""The networks that a stream can be built on. Looking one up does not import torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Backbone:
    module: str  # in core.models.nets
    width: int  # of its features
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
