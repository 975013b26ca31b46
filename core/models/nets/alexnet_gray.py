"""AlexNet on a single channel, which Eitel et al. train from scratch (table III)."""

import torch

from core.models.architecture import StreamSpec
from core.models.nets import alexnet


class Network(alexnet.Network):
    def __init__(self, spec: StreamSpec) -> None:
        super().__init__(spec)
        first = self.alexnet.features[0]
        first.in_channels = 1
        first.weight = torch.nn.Parameter(first.weight.detach()[:, :1].clone())

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.alexnet(pictures[:, :1])
