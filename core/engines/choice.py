"""Choosing the fastest engine that this machine can run."""

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from core.engines.cuda_support import cuda_obstacle
from core.engines.engine import Engine
from core.finding.segmenter import Segmenter
from core.models.streams import Streams
from core.system.errors import UserError
from core.system.progress import Progress, quietly

Runner = TypeVar("Runner")

_opened: list[Segmenter] = []
_opening = threading.Lock()


class CudaUnavailable(UserError):
    """Says why the GPU cannot be used."""


def open_engine(
    streams: Streams, device: str = "auto", progress: Progress = quietly, exact: bool = False
) -> Engine:
    """`exact` asks for plain fp32 PyTorch, for streams that are not worth compiling."""
    engine, note = _on_gpu(lambda: _engine_on_gpu(streams, exact), device, progress)
    engine = engine or _engine_on_cpu(streams, progress, exact)
    engine.note = note
    return engine


def open_segmenter(device: str = "auto", progress: Progress = quietly) -> Segmenter:
    """A process has one, which finding, drawn boxes and training share: the first call decides.

    Where the GPU will not run it, the CPU does.
    """
    from core.engines import segmenters

    with _opening:
        if not _opened:
            wish = "cpu" if device == "cpu" else "auto"
            on_gpu, _ = _on_gpu(lambda: segmenters.on_gpu(progress), wish, progress)
            _opened.append(on_gpu or segmenters.on_cpu(progress))
        return _opened[0]


def _on_gpu(
    start: Callable[[], Runner], device: str, progress: Progress
) -> tuple[Runner | None, str]:
    """Or else nothing, and why not."""
    if device == "cpu":
        return None, ""
    try:
        _start_gpu(progress)
        return start(), ""
    except (CudaUnavailable, RuntimeError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        if device == "cuda":
            raise UserError(f"CUDA cannot be used: {cause}. Use --device cpu.") from error
        return None, f"CUDA is not used: {cause}."


def _start_gpu(progress: Progress) -> None:
    # Asking the driver spares machines without a GPU the seconds and memory of importing torch.
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError as error:
        raise CudaUnavailable("no NVIDIA driver is installed") from error
    if driver.cuInit(0):
        raise CudaUnavailable("the NVIDIA driver finds no GPU")
    progress("Starting the GPU", 0, 0)

    if obstacle := cuda_obstacle():
        raise CudaUnavailable(obstacle)


def _engine_on_gpu(streams: Streams, exact: bool) -> Engine:
    from core.engines.cuda import CudaEngine
    from core.engines.reference import ReferenceEngine

    return ReferenceEngine(streams, "cuda") if exact else CudaEngine(streams)


def _engine_on_cpu(streams: Streams, progress: Progress, exact: bool) -> Engine:
    if exact:
        from core.engines.reference import ReferenceEngine

        return ReferenceEngine(streams)

    from core.engines.cpu import CpuEngine

    return CpuEngine(streams, progress)
