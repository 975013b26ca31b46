"""The CUDA engine: half precision, replayed as CUDA graphs between pinned buffers.

A graph is captured for each of a few batch sizes as the engine starts, and a batch is padded to
the next one, so a changing number of objects never causes a capture.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from core.engines.cuda_graphs import Graphs
from core.engines.engine import LARGEST_BATCH, AnyBatch, Engine
from core.engines.reference import ReferenceEngine
from core.frame import Floats
from core.models import cues
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.head_module import HeadModule
from core.models.heads import Heads, Scores
from core.models.network import load_stream
from core.models.probes import agreement, probe_inputs
from core.models.streams import Streams

BATCH_SIZES = (1, 2, 4, 8, 16, LARGEST_BATCH)
LEAST_AGREEMENT = 0.999


class CudaEngine(Engine):
    """Raises RuntimeError where the GPU fails, or gives other answers than fp32 PyTorch."""

    device = "cuda"

    def __init__(self, streams: Streams) -> None:
        super().__init__(streams)
        self.name = f"CUDA fp16 ({torch.cuda.get_device_name()})"
        specs = {name: streams.architecture.stream(name) for name in STREAM_NAMES}
        self._networks = {
            name: load_stream(streams, name).cuda().half().to(memory_format=torch.channels_last)
            for name in STREAM_NAMES
        }
        self._pictures = {name: _pinned(specs[name].input_shape, torch.uint8) for name in specs}
        self._cues = _pinned((cues.COUNT,), torch.float32)
        self._features = {
            name: torch.zeros(LARGEST_BATCH, specs[name].width, device="cuda") for name in specs
        }
        self._graphs = Graphs(streams=2)
        self._main, self._side = self._graphs.streams
        for size in BATCH_SIZES:
            self._graphs.capture(partial(self._run_streams, size))
        self._heads: tuple[Heads, HeadModule, Graphs] | None = None
        self._results: list[torch.Tensor] = []
        self._check_against_reference()

    def _scores(self, batch: AnyBatch, heads: Heads) -> Scores:
        with self._lock, torch.cuda.stream(self._main):
            graph = self._graph_for(heads)
            self._replay_streams(batch)
            graph.replay()
            self._main.synchronize()
            return Scores(*(each.numpy()[: len(batch.cues)].copy() for each in self._results))

    def _run(self, batch: AnyBatch, names: Sequence[StreamName]) -> dict[StreamName, Floats]:
        with torch.cuda.stream(self._main):
            self._replay_streams(batch)
            return {name: self._features[name][: len(batch.cues)].cpu().numpy() for name in names}

    def _replay_streams(self, batch: AnyBatch) -> None:
        count = len(batch.cues)
        self._cues.numpy()[:count] = batch.cues
        for name, pinned in self._pictures.items():
            pinned.numpy()[:count] = getattr(batch, name)
        self._graphs.replay(next(n for n, size in enumerate(BATCH_SIZES) if size >= count))

    @torch.no_grad()
    def _run_streams(self, size: int) -> None:
        """Side by side: a few small crops leave most of a GPU idle."""
        self._side.wait_stream(self._main)
        for name, lane in zip(STREAM_NAMES, (self._main, self._side), strict=True):
            with torch.cuda.stream(lane):
                pictures = self._pictures[name][:size].to("cuda", non_blocking=True)
                self._features[name][:size] = self._networks[name](pictures)
        self._main.wait_stream(self._side)

    def _graph_for(self, heads: Heads) -> Graphs:
        """The heads have a stream of their own, since each lesson destroys their graph."""
        if self._heads is None or self._heads[0] is not heads:
            self._heads = None
            graph, module = Graphs(), HeadModule(heads).cuda()
            shapes = [(len(heads.classes),)] * 3 + [(2,), ()]
            self._results = [_pinned(shape, torch.float32) for shape in shapes]
            graph.capture(partial(self._run_heads, module))
            self._heads = heads, module, graph
        return self._heads[2]

    @torch.no_grad()
    def _run_heads(self, module: HeadModule) -> None:
        # In fp32: the heads take microseconds, and sum large terms that nearly cancel.
        scores = module(*self._features.values(), self._cues.to("cuda", non_blocking=True))
        for pinned, each in zip(self._results, scores, strict=True):
            pinned.copy_(each, non_blocking=True)

    def _check_against_reference(self) -> None:
        probes = probe_inputs(self.streams.architecture, range(1))[:5]
        ours, reference = self.features(probes), ReferenceEngine(self.streams).features(probes)
        cosines = [agreement(getattr(ours, n), getattr(reference, n)) for n in STREAM_NAMES]
        if not np.min(cosines) >= LEAST_AGREEMENT:
            raise RuntimeError("in half precision this model disagrees with the fp32 reference")


def _pinned(shape: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    return torch.zeros(LARGEST_BATCH, *shape, dtype=dtype, pin_memory=True)
