import ctypes
from types import SimpleNamespace

import pytest
import torch

from core.engines.choice import open_engine
from core.engines.cuda_support import cuda_obstacle
from core.system.errors import UserError
from training.finetune.hardware import Hardware

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="stands in for a GPU")


def test_a_pytorch_without_cuda_comes_with_the_line_that_installs_one(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    assert "-m pip install --force-reinstall" in cuda_obstacle()


def test_training_falls_back_from_a_card_that_cannot_run_a_kernel(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nmore")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert not Hardware.choose("auto").is_gpu
    with pytest.raises(UserError, match=r"no kernel image is available\)\. Use --device cpu"):
        Hardware.choose("cuda")


def test_the_engine_passes_on_why_it_is_on_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(cuInit=lambda _: 0))
    with pytest.raises(UserError, match="built without CUDA"):
        open_engine(None, "cuda")
