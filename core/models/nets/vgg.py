"""VGG-16 up to fc7."""

import torch
from torchvision.models import vgg16

from core.models.architecture import StreamSpec
from core.models.nets import Net, Weights, under

# timm publishes torchvision's weights with fc6 and fc7 as convolutions.
FULLY_CONNECTED = {"pre_logits.fc1": "classifier.0", "pre_logits.fc2": "classifier.3"}


class Network(Net):
    def __init__(self, spec: StreamSpec) -> None:
        super().__init__(spec)
        self.vgg = vgg16()
        del self.vgg.classifier[-1]

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.vgg(pictures)

    def adapted(self, published: Weights) -> Weights:
        weights = dict(published)
        for theirs, ours in FULLY_CONNECTED.items():
            if f"{theirs}.weight" in weights:
                weights[f"{ours}.weight"] = weights[f"{theirs}.weight"].flatten(1)
                weights[f"{ours}.bias"] = weights[f"{theirs}.bias"]
        return under("vgg", weights)
