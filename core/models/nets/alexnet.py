"""AlexNet up to fc7, standing in for the papers' CaffeNet."""

import torch
from torchvision.models import alexnet

from core.models.architecture import StreamSpec
from core.models.nets import Net, Weights, under


class Network(Net):
    def __init__(self, spec: StreamSpec) -> None:
        super().__init__(spec)
        self.alexnet = alexnet()
        del self.alexnet.classifier[-1]
        # From torchvision's default start, the signal fades before it reaches fc7.
        for layer in self.modules():
            if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
                torch.nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.alexnet(pictures)

    def adapted(self, published: Weights) -> Weights:
        return under("alexnet", published)
