"""DINOv2's small vision transformer (Oquab et al., 2023), arranged to run quickly on a CPU.

Queries, keys and values have a layer each and LayerScale is folded away, which changes no result.
It reads 63 of a 126-pixel picture's 81 patches. The corners, which a margin keeps the object out
of, are always left out, and so are a few more: blank padding if there is any, else the outermost.
"""

import math

import torch
from torch import nn
from torch.nn import functional

from core.models.architecture import StreamSpec
from core.models.nets import Net, Weights

PATCH, WIDTH, HEADS, BLOCKS = 14, 384, 6, 12
HEAD_WIDTH = WIDTH // HEADS
REACH = 0.75  # of the way from the middle to a corner, within which patches are kept
READ_SHARE = 0.91  # of those; 63 and the class token fill vector registers exactly
BLANK = 0.05  # padding is this near to zero, once normalised
EARLIER_BLOCK, EARLIER_SHARE = 10, 0.35
BACKGROUND = 0.02  # its weight in a focused mean; any more drowns a pen in its table


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(WIDTH, eps=1e-6)
        self.qkv = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.proj = nn.Linear(WIDTH, WIDTH)
        self.norm2 = nn.LayerNorm(WIDTH, eps=1e-6)
        self.fc1, self.fc2 = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        normed = self.norm1(tokens)
        queries, keys, values = (layer(normed) for layer in self.qkv)
        attended = functional.scaled_dot_product_attention(
            _by_head(queries), _keys_by_head(keys), _by_head(values)
        )
        tokens = tokens + self.proj(attended.transpose(1, 2).flatten(2))
        return tokens + self.fc2(functional.gelu(self.fc1(self.norm2(tokens))))


def _by_head(tokens: torch.Tensor) -> torch.Tensor:
    return tokens.unflatten(2, (HEADS, HEAD_WIDTH)).transpose(1, 2)


def _keys_by_head(keys: torch.Tensor) -> torch.Tensor:
    """OpenVINO, which is given a trace, turns keys on their side quickly by this route alone."""
    if not torch.jit.is_tracing():
        return _by_head(keys)
    turned = keys.unsqueeze(2).permute(0, 3, 1, 2).reshape(keys.shape[0], HEADS, HEAD_WIDTH, -1)
    return turned.transpose(2, 3)


class Network(Net):
    """The mean of the patches tells objects apart better than the class token does."""

    kept: torch.Tensor
    ranks: torch.Tensor

    def __init__(self, spec: StreamSpec) -> None:
        super().__init__(spec)
        self._side = spec.size // PATCH
        offsets = torch.linspace(-0.5, 0.5, self._side).abs()
        kept = ((offsets[:, None] + offsets).flatten() <= REACH).nonzero()[:, 0]
        self.register_buffer("kept", kept, persistent=False)
        # Whole numbers without ties, so that every engine chooses the same patches.
        steps = (2 * torch.arange(self._side) + 1 - self._side) ** 2
        outwards = (steps[:, None] + steps).flatten()[kept].argsort(stable=True)
        self.register_buffer("ranks", outwards.argsort(), persistent=False)
        self._read = round(READ_SHARE * len(kept))
        self.class_token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.places = nn.Parameter(torch.randn(1, len(kept), WIDTH) * 0.02)
        self.embed = nn.Conv2d(3, WIDTH, PATCH, stride=PATCH)
        self.blocks = nn.Sequential(*(_Block() for _ in range(BLOCKS)))
        self.norm = nn.LayerNorm(WIDTH, eps=1e-6)

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self._patches(pictures, self._worth_reading(pictures)).mean(dim=1)

    def focused(self, pictures: torch.Tensor, focus: torch.Tensor) -> torch.Tensor:
        chosen = self._worth_reading(pictures)
        weights = _picked(self._as_tokens(functional.avg_pool2d(focus, PATCH)), chosen) + BACKGROUND
        return (self._patches(pictures, chosen) * weights).mean(dim=1) / weights.mean(dim=1)

    def _worth_reading(self, pictures: torch.Tensor) -> torch.Tensor:
        strips = pictures.abs().unflatten(2, (-1, PATCH)).amax(dim=(1, 3))
        peaks = strips.unflatten(2, (-1, PATCH)).amax(dim=3)  # quicker than pooling
        is_blank = peaks.flatten(1).index_select(1, self.kept) < BLANK
        return (self.ranks + is_blank * len(self.ranks)).topk(self._read, largest=False).indices

    def _patches(self, pictures: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
        """The last blocks add what a thing is to how it looks, so some of the looks are removed."""
        patches = _picked(self._as_tokens(self.embed(pictures)) + self.places, chosen)
        tokens = torch.cat([self.class_token.expand(patches.shape[0], -1, -1), patches], dim=1)
        earlier = self.blocks[:EARLIER_BLOCK](tokens)
        last = self.blocks[EARLIER_BLOCK:](earlier)
        return torch.sub(self.norm(last), self.norm(earlier), alpha=EARLIER_SHARE)[:, 1:]

    def _as_tokens(self, grid: torch.Tensor) -> torch.Tensor:
        return grid.flatten(2).transpose(1, 2).index_select(1, self.kept)

    def adapted(self, published: Weights) -> Weights:
        """From the names that timm and the authors use."""
        weights = {
            name.replace("patch_embed.proj", "embed")
            .replace("attn.", "")
            .replace("mlp.", ""): each.float()
            for name, each in published.items()
        }
        first, places = weights["pos_embed"][:, :1], weights["pos_embed"][:, 1:]
        grid = places.transpose(1, 2).unflatten(2, (math.isqrt(places.shape[1]), -1))
        grid = functional.interpolate(grid, self._side, mode="bicubic", antialias=True)
        weights |= {"class_token": weights["cls_token"] + first, "places": self._as_tokens(grid)}
        for block in (f"blocks.{number}" for number in range(BLOCKS)):
            for part in "weight", "bias":
                for index, third in enumerate(weights[f"{block}.qkv.{part}"].chunk(3)):
                    weights[f"{block}.qkv.{index}.{part}"] = third
            for scale, layer in ("ls1", "proj"), ("ls2", "fc2"):
                gamma = weights[f"{block}.{scale}.gamma"]
                for part, factor in ("weight", gamma[:, None]), ("bias", gamma):
                    weights[f"{block}.{layer}.{part}"] = weights[f"{block}.{layer}.{part}"] * factor
        return weights


def _picked(tokens: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    return tokens.gather(1, chosen[..., None].expand(-1, -1, tokens.shape[2]))
