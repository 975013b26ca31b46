"""What differs between training on a GPU and on a CPU."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Self

import torch

from core.engines.cuda_support import cuda_obstacle
from core.system.errors import UserError

MOST_LOADERS = 8


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: torch.dtype  # of the arithmetic; weights are always fp32

    @classmethod
    def choose(cls, device: str) -> Self:
        obstacle = "" if device == "cpu" else cuda_obstacle()
        if device != "cpu" and not obstacle:
            torch.backends.cudnn.benchmark = True
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return cls(torch.device("cuda"), torch.bfloat16 if native else torch.float16)
        if device == "cuda":
            raise UserError(f"CUDA cannot be used: {obstacle}. Use --device cpu or --device auto.")
        native = torch.cpu._is_avx512_bf16_supported()
        return cls(torch.device("cpu"), torch.bfloat16 if native else torch.float32)

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def loaders(self) -> int:
        """Threads that read batches ahead. A CPU's cores are busy with the network."""
        return min(os.cpu_count() or 1, MOST_LOADERS) if self.is_gpu else 1

    def mixed_precision(self) -> AbstractContextManager[object]:
        enabled = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision, enabled=enabled)

    def loss_scaler(self) -> torch.amp.GradScaler:
        """Keeps small gradients from vanishing in fp16, and does nothing otherwise."""
        return torch.amp.GradScaler(self.device.type, enabled=self.precision == torch.float16)
