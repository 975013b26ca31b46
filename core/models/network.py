"""A stream as a PyTorch module: the reference that every engine is checked against."""

import importlib
import pickle
from collections import Counter
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from core.frame import Floats
from core.models.architecture import LEAST_VARIANCE, Architecture, Measured, StreamName, StreamSpec
from core.models.backbones import backbone_named
from core.models.cropping import centre
from core.models.inputs import stack
from core.models.nets import Net, Weights, under
from core.models.probes import probe_inputs
from core.models.streams import Streams, WeightSource
from core.models.weights import pretrained_file
from core.system.errors import UserError


class Stream(torch.nn.Module):
    """Maps N x S x S x 3 pictures of 0 to 255 to features. A fourth channel is the focus."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, spec: StreamSpec) -> None:
        super().__init__()
        module = importlib.import_module(f"core.models.nets.{backbone_named(spec.backbone).module}")
        self.backbone: Net = module.Network(spec)
        self.spec, self.width = spec, self.backbone.width
        if spec.measured and spec.measured.width != self.width:
            raise UserError(
                f"{spec.backbone} gives {self.width} features, but the model was saved with "
                f"{spec.measured.width}. Train again."
            )
        mean = torch.tensor(self.backbone.mean).view(1, 3, 1, 1)
        self.register_buffer("mean", mean.repeat(1, 1, spec.size, spec.size))
        self.register_buffer("deviation", torch.tensor(self.backbone.deviation).view(1, 3, 1, 1))

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        channels = pictures.permute(0, 3, 1, 2).to(self.mean.dtype)
        normalised = (channels[:, :3] - self.mean) / self.deviation
        if channels.shape[1] == 3:
            return self.backbone(normalised)
        return self.backbone.focused(normalised, channels[:, 3:] / 255)

    def subtract_mean_image(self, mean_canvas: Floats) -> None:
        self.mean.copy_(torch.from_numpy(centre(mean_canvas, self.spec.size)).permute(2, 0, 1))

    def save(self, path: Path) -> None:
        save_file(saveable(self.state_dict()), path)


def saveable(tensors: Weights) -> Weights:
    """safetensors refuses tensors that share memory, as tied layers do."""
    uses = Counter(each.data_ptr() for each in tensors.values())
    return {
        name: each.detach().to("cpu", copy=uses[each.data_ptr()] > 1).contiguous()
        for name, each in tensors.items()
    }


def build_stream(spec: StreamSpec, weights: WeightSource) -> Stream:
    stream = Stream(spec).eval()
    if weights != "random":
        _load(stream, pretrained_file(spec.backbone) if weights == "pretrained" else Path(weights))
    return stream


@torch.no_grad()
def measure(stream: Stream, architecture: Architecture, name: StreamName) -> Measured:
    probes = getattr(stack(probe_inputs(architecture, range(4))), name)
    features = torch.cat([stream.eval()(part) for part in torch.from_numpy(probes).split(7)])
    variance = torch.nn.functional.normalize(features).var(dim=0, correction=0).sum().nan_to_num()
    return Measured(width=stream.width, variance=max(round(variance.item(), 3), LEAST_VARIANCE))


def load_stream(streams: Streams, name: StreamName) -> Stream:
    return build_stream(streams.architecture.stream(name), streams.files[name].verified())


def _load(stream: Stream, path: Path) -> None:
    """Take a stream that we saved, or a backbone as it was published."""
    own = stream.state_dict()
    try:
        weights = _read(path)
        if "deviation" not in weights:
            weights = under("backbone", stream.backbone.adapted(weights))
            weights |= {"mean": stream.mean, "deviation": stream.deviation}
        stream.load_state_dict({name: weights[name] for name in own if name in weights})
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, LookupError) as error:
        raise UserError(
            f"{path} is damaged, or does not hold weights for {stream.spec.backbone} "
            f"with size = {stream.spec.size}."
        ) from error


def _read(path: Path) -> Weights:
    if path.suffix.lower() == ".safetensors":
        return load_file(path)
    return torch.load(path, map_location="cpu", weights_only=True)
