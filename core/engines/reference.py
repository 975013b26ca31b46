"""Plain fp32 PyTorch: slow, with nothing to compile, and right by definition."""

from collections.abc import Sequence

import torch

from core.engines.engine import AnyBatch, Engine
from core.frame import Floats
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.network import load_stream
from core.models.streams import Streams


class ReferenceEngine(Engine):
    def __init__(self, streams: Streams, device: str = "cpu") -> None:
        super().__init__(streams)
        self.name, self.device = f"PyTorch fp32 ({device.upper()})", device
        self._networks = {name: load_stream(streams, name).to(device) for name in STREAM_NAMES}

    @torch.inference_mode()
    def _run(self, batch: AnyBatch, names: Sequence[StreamName]) -> dict[StreamName, Floats]:
        pictures = {name: torch.from_numpy(getattr(batch, name)).to(self.device) for name in names}
        features = {name: self._networks[name](pictures[name]) for name in names}
        return {name: each.cpu().numpy() for name, each in features.items()}
