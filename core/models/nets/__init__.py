"""One module per backbone, each with a `Network` that derives from `Net`."""

import torch
from torch.nn.functional import adaptive_avg_pool2d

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
    """A network whose features are the means of a feature map, in horizontal bands."""

    bands = 1

    def feature_map(self, pictures: torch.Tensor) -> torch.Tensor:
        """N x channels x rows x columns."""
        raise NotImplementedError

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self._means(self.feature_map(pictures)).flatten(1)

    def focused(self, pictures: torch.Tensor, focus: torch.Tensor) -> torch.Tensor:
        features = self.feature_map(pictures)
        rows, columns = features.shape[2:]
        weights = adaptive_avg_pool2d(focus, (rows, columns)) + BACKGROUND
        return (self._means(features * weights) / self._means(weights)).flatten(1)

    def _means(self, values: torch.Tensor) -> torch.Tensor:
        return adaptive_avg_pool2d(values, (self.bands, 1))


def under(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}.{name}": tensor for name, tensor in weights.items()}
