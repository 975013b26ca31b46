"""Choosing the fastest engine that this machine can run."""

import ctypes
import sys

from core.engines.cuda_support import cuda_obstacle
from core.engines.engine import Engine
from core.models.streams import Streams
from core.system.errors import UserError
from core.system.progress import Progress, quietly


class CudaUnavailable(UserError):
    """Says why the GPU cannot be used."""


def open_engine(
    streams: Streams, device: str = "auto", progress: Progress = quietly, exact: bool = False
) -> Engine:
    """`exact` asks for plain fp32 PyTorch, for streams that are not worth compiling."""
    note = ""
    if device != "cpu":
        try:
            return _on_gpu(streams, progress, exact)
        except CudaUnavailable as error:
            if device == "cuda":
                raise UserError(f"CUDA cannot be used: {error}. Use --device cpu.") from error
            note = f"CUDA is not used: {error}."
    engine = _on_cpu(streams, progress, exact)
    engine.note = note
    return engine


def _on_gpu(streams: Streams, progress: Progress, exact: bool) -> Engine:
    # Asking the driver spares machines without a GPU the seconds and memory of importing torch.
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError as error:
        raise CudaUnavailable("no NVIDIA driver is installed") from error
    if driver.cuInit(0):
        raise CudaUnavailable("the NVIDIA driver finds no GPU")
    progress("Starting the GPU", 0, 0)

    from core.engines.cuda import CudaEngine
    from core.engines.reference import ReferenceEngine

    if obstacle := cuda_obstacle():
        raise CudaUnavailable(obstacle)
    try:
        return ReferenceEngine(streams, "cuda") if exact else CudaEngine(streams)
    except RuntimeError as error:
        raise CudaUnavailable(str(error).splitlines()[0].rstrip(".")) from error


def _on_cpu(streams: Streams, progress: Progress, exact: bool) -> Engine:
    if exact:
        from core.engines.reference import ReferenceEngine

        return ReferenceEngine(streams)

    from core.engines.cpu import CpuEngine

    return CpuEngine(streams, progress)
