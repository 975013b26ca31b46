"""The network that the stages train: figure 1 of Eitel et al., plus a classifier per stream."""

from collections.abc import Iterable, Mapping

import torch
from torch import nn
from torch.nn.functional import normalize

from core.models.architecture import StreamName
from core.models.network import Stream
from training.recipes.recipe import Recipe

FULLY_CONNECTED = 2  # fc6 and fc7, the last layers of AlexNet and VGG-16
FUSION_DROPOUT = 0.5  # as after fc6 and fc7; neither paper says
NEW_LAYER_DEVIATION = 0.01  # as in CaffeNet's last layer
COSINE_SCALE = 16


class CosineClassifier(nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(classes, inputs) * NEW_LAYER_DEVIATION)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return COSINE_SCALE * normalize(features) @ normalize(self.weight).T


class TwoStreamNetwork(nn.Module):
    def __init__(self, streams: Mapping[StreamName, Stream], classes: int, recipe: Recipe):
        super().__init__()
        self.streams = nn.ModuleDict(dict(streams.items()))
        joined = sum(stream.width for stream in streams.values())
        # Closed-form heads compare directions, so the classifier that stands in for them does too.
        last = _new_layer if recipe.heads == "trained" else CosineClassifier
        self.heads = nn.ModuleDict(
            {name: nn.Sequential(last(stream.width, classes)) for name, stream in streams.items()}
        )
        if len(streams) > 1:
            self.heads["fusion"] = _fusion(joined, recipe.fusion_units, classes)

    def forward(self, head: str, pictures: Mapping[StreamName, torch.Tensor]) -> torch.Tensor:
        """Class logits: equation 1 for one stream's pictures, equation 2 for both."""
        return self.heads[head](self.features(pictures))

    def features(self, pictures: Mapping[StreamName, torch.Tensor]) -> torch.Tensor:
        return torch.cat([self.streams[name](batch) for name, batch in pictures.items()], dim=1)

    def unfreeze(
        self, head: str, streams: Iterable[StreamName], layers: str | int
    ) -> dict[str, nn.Parameter]:
        """Freeze all but this head and these layers of these streams, and return those."""
        self.requires_grad_(False)
        self.heads[head].requires_grad_(True)
        for name in streams:
            for parameter in _last_layers(self.streams[name], layers):
                parameter.requires_grad_(True)
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def start_learning(self) -> None:
        """Turn dropout on. Batch statistics stay as they are: small batches would spoil them."""
        self.train()
        for module in self.modules():
            if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
                module.eval()


def _fusion(inputs: int, hidden: int, classes: int) -> nn.Sequential:
    fusion = [_new_layer(inputs, hidden), nn.ReLU(), nn.Dropout(FUSION_DROPOUT)] if hidden else []
    return nn.Sequential(*fusion, _new_layer(hidden or inputs, classes))


def _new_layer(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=NEW_LAYER_DEVIATION)
    nn.init.zeros_(layer.bias)
    return layer


def _last_layers(stream: nn.Module, layers: str | int) -> list[nn.Parameter]:
    """The parameters from the n-th last convolution or linear layer on."""
    parameters = list(stream.parameters())
    starts = [index for index, each in enumerate(parameters) if each.ndim > 1]
    named = {"all": len(starts), "fully_connected": FULLY_CONNECTED, "none": 0}
    count = layers if isinstance(layers, int) else named[layers]
    if count >= len(starts):
        return parameters
    return parameters[starts[-count] :] if count else []
