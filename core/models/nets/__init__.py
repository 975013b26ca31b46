"""One module per backbone, each with a `Network` that derives from `Net`."""

import torch

Weights = dict[str, torch.Tensor]
BACKGROUND = 0.1  # its weight in a focused mean, which softens the errors of a mask


class Net(torch.nn.Module):
    """Maps normalised N x 3 x size x size pictures to N x width features."""

    def __init__(self, size: int) -> None:
        super().__init__()

    def focused(self, pictures: torch.Tensor, focus: torch.Tensor) -> torch.Tensor:
        """Features of the parts where `focus` is high. Dense layers cannot tell parts apart."""
        return self(pictures)

    def adapted(self, published: Weights) -> Weights:
        """Weights as their publisher names and shapes them, made to fit this network."""
        raise NotImplementedError


class MapNet(Net):
    """A network whose features are the mean of a feature map."""

    def feature_map(self, pictures: torch.Tensor) -> torch.Tensor:
        """N x width x rows x columns."""
        raise NotImplementedError

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.feature_map(pictures).mean(dim=(2, 3))

    def focused(self, pictures: torch.Tensor, focus: torch.Tensor) -> torch.Tensor:
        features = self.feature_map(pictures)
        weights = torch.nn.functional.adaptive_avg_pool2d(focus, features.shape[2:]) + BACKGROUND
        return (features * weights).mean(dim=(2, 3)) / weights.mean(dim=(2, 3))


def under(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}.{name}": tensor for name, tensor in weights.items()}
