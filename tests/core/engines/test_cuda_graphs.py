"""The lifetimes of CUDA graphs, with the GPU's calls faked as PyTorch's source has them."""

import itertools
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from core.engines import cuda, cuda_graphs
from core.engines.cuda_graphs import Graphs
from core.models.inputs import prepare
from tests.training.teaching import table
from training.finetune.graphs import EAGER_STEPS, Replayed


@pytest.fixture
def gpu(monkeypatch):
    """Streams come round after 32, and a graph that dies takes its stream's workspace along."""
    handles, workspaces = itertools.cycle(range(32)), {}
    state = SimpleNamespace(alive=0)

    class Stream:
        def __init__(self):
            self.cuda_stream = next(handles)

        def synchronize(self, *_):
            pass

        wait_stream = synchronize

        def record_event(self):
            return self

    class Graph:
        def __init__(self):
            state.alive += 1

        def replay(self):
            assert workspaces.get(self.handle) is self.workspace, "it uses freed memory"

        def __del__(self):
            state.alive -= 1
            workspaces.pop(self.handle, None)

    @contextmanager
    def capturing(graph, stream, capture_error_mode):
        graph.handle = stream.cuda_stream
        graph.workspace = workspaces.setdefault(graph.handle, object())
        yield

    capturing.default_capture_stream, current = None, Stream()
    fakes = {
        "Stream": Stream,
        "CUDAGraph": Graph,
        "graph": capturing,
        "stream": nullcontext,
        "current_stream": lambda: current,
        "synchronize": lambda: None,
        "get_device_name": lambda: "a fake",
    }
    for name, fake in fakes.items():
        monkeypatch.setattr(torch.cuda, name, fake)
    monkeypatch.setattr(cuda_graphs, "_leases", [])
    return state


@pytest.fixture
def open_cuda(gpu, engine, monkeypatch):
    """The real engine, whose tensors stay on the CPU and whose networks are not run."""
    zeros = torch.zeros
    monkeypatch.setattr(torch, "zeros", lambda *shape, dtype=None, **_: zeros(*shape, dtype=dtype))
    monkeypatch.setattr(torch.nn.Module, "cuda", lambda module: module)
    monkeypatch.setattr(cuda, "load_stream", lambda *_: torch.nn.Identity())
    for step in "_run_streams", "_run_heads", "_check_against_reference":
        monkeypatch.setattr(cuda.CudaEngine, step, lambda *_: None)
    return lambda: cuda.CudaEngine(engine.streams)


def test_new_heads_and_other_engines_free_nothing_in_use(demo_taught_model, gpu, open_cuda):
    frame, regions = table(0)
    live, heads = open_cuda(), demo_taught_model.heads
    inputs = [prepare(frame, regions["mug"], live.streams.architecture)]
    for turn in range(70):
        live.scores(inputs, replace(heads))
        if turn % 3 == 0:
            open_cuda().scores(inputs, heads)
        live.scores(inputs, heads)
    assert gpu.alive <= 2 * (len(cuda.BATCH_SIZES) + 1)


def test_training_stages_free_nothing_in_use(gpu):
    batch = SimpleNamespace(tensors=[torch.ones(1)])
    lasting = Replayed(lambda _: torch.ones(2))
    for _ in range(70):
        stage = Replayed(lambda _: torch.ones(2))
        for _ in range(EAGER_STEPS + 1):
            stage(batch)
            lasting(batch)
    assert gpu.alive <= 3


def test_no_stream_is_shared_even_when_they_run_out(gpu):
    torch.cuda.graph.default_capture_stream = default = torch.cuda.Stream()
    held = [Graphs() for _ in range(31)]
    assert len({default.cuda_stream, *(each.streams[0].cuda_stream for each in held)}) == 32
    with pytest.raises(RuntimeError, match="every CUDA stream"):
        Graphs()
