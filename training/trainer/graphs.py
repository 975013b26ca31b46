"""Replaying an update as one CUDA graph. A GPU runs these networks faster than Python feeds it."""

from collections import deque
from collections.abc import Callable

import torch

from training.trainer.batches import Batch

EAGER_STEPS = 3  # in which cuDNN picks its kernels and the optimiser allocates its state
MOST_IN_FLIGHT = 2  # updates queued on the GPU; each holds a batch in memory


class Replayed:
    """Behaves as `update`, which must not wait for the GPU or depend on changing Python values."""

    def __init__(self, update: Callable[[Batch], torch.Tensor]) -> None:
        self._update, self._calls = update, 0
        self._graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        self._in_flight: deque[torch.cuda.Event] = deque()

    def __call__(self, batch: Batch) -> torch.Tensor:
        self._calls += 1
        if self._calls <= EAGER_STEPS:
            return self._eagerly(batch)
        if self._calls == EAGER_STEPS + 1:
            self._input = batch
            # The loaders' threads go on pinning memory meanwhile.
            with torch.cuda.graph(
                self._graph, stream=self._stream, capture_error_mode="thread_local"
            ):
                self._output = self._update(batch)
        for captured, fresh in zip(self._input.tensors, batch.tensors, strict=True):
            captured.copy_(fresh)
        self._graph.replay()
        self._in_flight.append(torch.cuda.current_stream().record_event())
        if len(self._in_flight) > MOST_IN_FLIGHT:
            self._in_flight.popleft().synchronize()
        return self._output.clone()

    def _eagerly(self, batch: Batch) -> torch.Tensor:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            result = self._update(batch)
        torch.cuda.synchronize()
        return result
