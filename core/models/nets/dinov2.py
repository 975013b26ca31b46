"""DINOv2's small vision transformer. Its patches tell objects apart better than its class token."""

import torch
from timm import create_model
from timm.models.vision_transformer import checkpoint_filter_fn

from core.models.nets import MapNet, Weights, under


class Network(MapNet):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.vit = create_model("vit_small_patch14_dinov2", img_size=size)

    def feature_map(self, pictures: torch.Tensor) -> torch.Tensor:
        patches = self.vit.forward_features(pictures)[:, 1:]
        return patches.transpose(1, 2).unflatten(2, self.vit.patch_embed.grid_size)

    def adapted(self, published: Weights) -> Weights:
        return under("vit", checkpoint_filter_fn(published, self.vit))
