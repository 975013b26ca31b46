"""SAM 2.1 tiny (Ravi et al., 2024) as three PyTorch modules, at a quarter of its usual pixels."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import Sam2Config, Sam2Model

from core.finding.segmenter import SIDE, Embedding, Segmenter
from core.frame import Floats
from core.system.errors import UserError

MEAN, DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Encoder(nn.Module):
    def __init__(self, model: Sam2Model) -> None:
        super().__init__()
        self.model = model
        self.mean, self.deviation = (nn.Buffer(torch.tensor(each)) for each in (MEAN, DEVIATION))

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        pixels = ((pictures - self.mean) / self.deviation).permute(0, 3, 1, 2)
        return tuple(self.model.get_image_embeddings(pixels))


class Prompter(nn.Module):
    """Always runs in fp32, since half precision would round a place to several pixels."""

    def __init__(self, model: Sam2Model) -> None:
        super().__init__()
        self.prompts = model.prompt_encoder

    def forward(self, points: Tensor) -> Tensor:
        pixels, meanings = points[None, ..., :2] * SIDE - 0.5, points[None, ..., 2].int()
        return self.prompts(pixels, meanings, None, None)[0]


class Decoder(nn.Module):
    def __init__(self, model: Sam2Model) -> None:
        super().__init__()
        self.masks = model.mask_decoder
        self.places = nn.Buffer(model.get_image_wide_positional_embeddings())
        self.no_mask = nn.Buffer(model.prompt_encoder.no_mask_embed.weight.view(1, -1, 1, 1))

    def forward(
        self, fine: Tensor, medium: Tensor, coarse: Tensor, prompts: Tensor
    ) -> tuple[Tensor, Tensor]:
        details = [fine, medium]
        logits, qualities, *_ = self.masks(
            coarse, self.places, prompts, self.no_mask, True, details
        )
        return logits[0].float(), qualities[0].float()


def load_parts(weights: Path) -> tuple[Encoder, Prompter, Decoder]:
    config = Sam2Config(  # whose defaults are the tiny model's
        prompt_encoder_config={"image_size": SIDE},
        vision_config={"backbone_feature_sizes": [[SIDE // step] * 2 for step in (4, 8, 16)]},
    )
    model = Sam2Model(config).eval().requires_grad_(False)
    try:
        tensors = load_file(weights)  # these include a part for video, which is not used
        model.load_state_dict({name: tensors[name] for name in model.state_dict()})
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise UserError(f"{weights} is damaged, or is not SAM 2.1 tiny. Delete it.") from error
    return Encoder(model), Prompter(model), Decoder(model)


class TorchSegmenter(Segmenter):
    """In fp32 it is the reference that the others are checked against."""

    def __init__(self, weights: Path, device: str = "cpu", half: bool = False) -> None:
        super().__init__()
        self.name = f"PyTorch {'fp16' if half else 'fp32'} ({device.upper()})"
        self.encoder, self.prompter, self.decoder = (
            each.to(device) for each in load_parts(weights)
        )
        self._device, self._half = device, half

    @torch.no_grad()
    def _embed(self, pictures: NDArray[np.uint8]) -> Embedding:
        with torch.autocast(self._device, torch.float16, enabled=self._half):
            return self.encoder(torch.from_numpy(pictures).to(self._device))

    @torch.no_grad()
    def _decode(self, embedding: Embedding, points: Floats) -> tuple[Floats, Floats]:
        prompts = self.prompter(torch.from_numpy(points).to(self._device))
        with torch.autocast(self._device, torch.float16, enabled=self._half):
            logits, qualities = self.decoder(*embedding, prompts)
        return logits.cpu().numpy(), qualities.cpu().numpy()
