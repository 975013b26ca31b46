"""ResNet-18 without its last stage, whose features are too tied to photographs to suit depth."""

import torch
from torchvision.models import resnet18

from core.models.architecture import StreamSpec
from core.models.nets import Net, Weights, under

STAGES = ("conv1", "bn1", "relu", "maxpool", "layer1", "layer2", "layer3")
BANDS = 3  # things stand upright, so their top, middle and base differ


class Network(Net):
    def __init__(self, spec: StreamSpec) -> None:
        super().__init__(spec)
        whole = resnet18()
        self.stages = torch.nn.Sequential()
        for name in STAGES:
            self.stages.add_module(name, getattr(whole, name))

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.adaptive_avg_pool2d(self.stages(pictures), (BANDS, 1)).flatten(1)

    def adapted(self, published: Weights) -> Weights:
        return under("stages", published)
