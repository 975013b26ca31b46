"""The heads as a PyTorch module, for the CUDA graph and the ONNX export."""

import torch

from core.models.heads import Heads


class HeadModule(torch.nn.Module):
    def __init__(self, heads: Heads) -> None:
        super().__init__()
        self._heads = heads
        for name, array in heads.tensors.items():
            self.register_buffer(name.replace(".", "_"), torch.tensor(array))

    def forward(
        self, color: torch.Tensor, depth: torch.Tensor, cues: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        tensors = {name: getattr(self, name.replace(".", "_")) for name in self._heads.tensors}
        return self._heads.forward(torch, tensors, color, depth, cues)
