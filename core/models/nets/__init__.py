"""One module per backbone, each with a `Network` that derives from `Net`."""

import torch

Weights = dict[str, torch.Tensor]


class Net(torch.nn.Module):
    """Maps normalised N x 3 x size x size pictures to N x width features."""

    def __init__(self, size: int) -> None:
        super().__init__()

    def focused(self, pictures: torch.Tensor, focus: torch.Tensor) -> torch.Tensor:
        """Features of the parts where `focus` is high, if the network keeps parts apart."""
        return self(pictures)

    def adapted(self, published: Weights) -> Weights:
        """Weights as their publisher names and shapes them, made to fit this network."""
        raise NotImplementedError


def under(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}.{name}": tensor for name, tensor in weights.items()}
