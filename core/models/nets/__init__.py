"""One module per backbone, each with a `Network` that derives from `Net`."""

import torch

from core.models.architecture import StreamSpec
from core.models.backbones import backbone_named

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_DEVIATION = (58.395, 57.12, 57.375)

Weights = dict[str, torch.Tensor]


class Net(torch.nn.Module):
    """Maps normalised N x 3 x size x size pictures to N x width features."""

    mean: tuple[float, ...] = IMAGENET_MEAN  # of the pictures that it was trained on
    deviation: tuple[float, ...] = IMAGENET_DEVIATION

    def __init__(self, spec: StreamSpec) -> None:
        super().__init__()
        self.width = backbone_named(spec.backbone).width or 0  # else the network measures it

    def focused(self, pictures: torch.Tensor, focus: torch.Tensor) -> torch.Tensor:
        """Features of the parts where `focus` is high, if the network keeps parts apart."""
        return self(pictures)

    def adapted(self, published: Weights) -> Weights:
        """Weights as their publisher names and shapes them, made to fit this network."""
        raise NotImplementedError


def under(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}.{name}": tensor for name, tensor in weights.items()}
