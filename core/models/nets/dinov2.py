"""DINOv2's small vision transformer. Its patches tell objects apart better than its class token."""

import torch
from timm.models.vision_transformer import VisionTransformer, checkpoint_filter_fn

from core.models.nets import MapNet, Weights, under

PATCH = 14
SCALED_LAYERS = {"ls1": "attn.proj", "ls2": "mlp.fc2"}


class Network(MapNet):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.vit = VisionTransformer(size, PATCH, num_classes=0, embed_dim=384, num_heads=6)
        self._grid = size // PATCH, size // PATCH

    def feature_map(self, pictures: torch.Tensor) -> torch.Tensor:
        patches = self.vit.forward_features(pictures)[:, 1:]
        return patches.transpose(1, 2).unflatten(2, self._grid)

    def adapted(self, published: Weights) -> Weights:
        """LayerScale is folded into the layer before it, which saves a pass over every token."""
        weights = checkpoint_filter_fn(published, self.vit)
        for block in range(len(self.vit.blocks)):
            for scale, layer in SCALED_LAYERS.items():
                gamma = weights[f"blocks.{block}.{scale}.gamma"].float()
                for part, factor in ("weight", gamma[:, None]), ("bias", gamma):
                    name = f"blocks.{block}.{layer}.{part}"
                    weights[name] = weights[name] * factor
        return under("vit", weights)
