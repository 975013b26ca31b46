"""CUDA graphs that live and die together, on streams that no other graph uses.

Destroying a graph frees the cuBLAS workspace of the stream that captured it, although the other
graphs from that stream still use it (pytorch/pytorch#193402). Nor is a new `torch.cuda.Stream()`
really new: 32 are handed out in turn.
"""

import threading
import weakref
from collections.abc import Callable
from typing import NamedTuple

import torch

POOLED_STREAMS = 32


class _Lease(NamedTuple):
    owner: "weakref.ref[Graphs]"
    streams: list[torch.cuda.Stream]
    graphs: list[torch.cuda.CUDAGraph]


_leases: list[_Lease] = []  # these keep the graphs, so that none dies at a moment of its own
_lock = threading.Lock()  # PyTorch allows a process one capture at a time


class Graphs:
    """Once it is dropped, its graphs are destroyed as the next set is made."""

    def __init__(self, streams: int = 1) -> None:
        """The first stream captures. The work may branch onto the others."""
        self._graphs: list[torch.cuda.CUDAGraph] = []
        with _lock:
            _end_abandoned_leases()
            self.streams = _unleased_streams(streams)
            _leases.append(_Lease(weakref.ref(self), self.streams, self._graphs))

    def capture(self, work: Callable[[], object], warm_up: bool = True) -> int:
        """Returns the number to `replay` it by."""
        with _lock:
            torch.cuda.synchronize()
            if warm_up:  # libraries choose their kernels on the first run, which cannot be captured
                with torch.cuda.stream(self.streams[0]):
                    work()
            self._graphs.append(torch.cuda.CUDAGraph())
            # Other threads go on using the GPU, and pinning memory, meanwhile.
            with torch.cuda.graph(
                self._graphs[-1], stream=self.streams[0], capture_error_mode="thread_local"
            ):
                work()
            return len(self._graphs) - 1

    def replay(self, number: int = 0) -> None:
        """On the current stream, whichever that is."""
        self._graphs[number].replay()


def _end_abandoned_leases() -> None:
    for place in reversed(range(len(_leases))):
        if _leases[place].owner() is None:
            torch.cuda.synchronize()  # a replay may still be running
            _leases.pop(place).graphs.clear()


def _unleased_streams(count: int) -> list[torch.cuda.Stream]:
    taken = {stream.cuda_stream for lease in _leases for stream in lease.streams}
    if (default := torch.cuda.graph.default_capture_stream) is not None:
        taken.add(default.cuda_stream)  # graphs that name no stream are captured on it
    found: list[torch.cuda.Stream] = []
    for _ in range(POOLED_STREAMS):
        stream = torch.cuda.Stream()
        if stream.cuda_stream not in taken:
            taken.add(stream.cuda_stream)
            found.append(stream)
        if len(found) == count:
            return found
    raise RuntimeError("every CUDA stream is in use")
