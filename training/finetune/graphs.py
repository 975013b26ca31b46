"""Replaying an update as one CUDA graph. A GPU runs these networks faster than Python feeds it."""

from collections import deque
from collections.abc import Callable

import torch

from core.engines.cuda_graphs import Graphs
from training.finetune.batches import Batch

EAGER_STEPS = 3  # in which cuDNN picks its kernels and the optimiser allocates its state
MOST_IN_FLIGHT = 2  # updates queued on the GPU; each holds a batch in memory


class Replayed:
    """Behaves as `update`, which must not wait for the GPU or depend on changing Python values."""

    def __init__(self, update: Callable[[Batch], torch.Tensor]) -> None:
        self._update, self._calls = update, 0
        self._graph = Graphs()
        self._in_flight: deque[torch.cuda.Event] = deque()

    def __call__(self, batch: Batch) -> torch.Tensor:
        self._calls += 1
        if self._calls <= EAGER_STEPS:
            return self._eagerly(batch)
        if self._calls == EAGER_STEPS + 1:
            self._input: Batch = batch
            self._graph.capture(self._update_captured_input, warm_up=False)
        for captured, fresh in zip(self._input.tensors, batch.tensors, strict=True):
            captured.copy_(fresh)
        self._graph.replay()
        self._in_flight.append(torch.cuda.current_stream().record_event())
        if len(self._in_flight) > MOST_IN_FLIGHT:
            self._in_flight.popleft().synchronize()
        return self._output.clone()

    def _update_captured_input(self) -> None:
        self._output = self._update(self._input)

    def _eagerly(self, batch: Batch) -> torch.Tensor:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._graph.streams[0]):
            result = self._update(batch)
        torch.cuda.synchronize()
        return result
