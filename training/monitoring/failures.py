"""Plain explanations for the ways in which a machine, and not the program, ends long work."""

from collections.abc import Iterator
from contextlib import contextmanager

from core.system.errors import UserError

# PyTorch, OpenCV, safetensors and SQLite each raise a type of their own, so only the words tell.
FULL_DISK_SIGNS = ("no space left", "not enough space", "disk is full", "disk quota exceeded")
GPU_MEMORY_SIGNS = ("cuda out of memory", "cuda error: out of memory", "_alloc_failed")
MEMORY_SIGNS = ("allocate memory", "not enough memory", "insufficient memory", "bad_alloc")

FULL_DISK = "The disk is full. Free some space and try again."
NO_GPU_MEMORY = (
    "The graphics card ran out of memory. Close other programs that use it, "
    "or lower the recipe's batch size, and try again."
)
NO_MEMORY = (
    "The computer ran out of memory. Close other programs, "
    "or lower the recipe's batch size, and try again."
)


@contextmanager
def explaining_shortages() -> Iterator[None]:
    """Turn a lack of memory or disk space into a `UserError`."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if explanation := _shortage(error):
            raise UserError(explanation) from error
        raise


def _shortage(error: Exception) -> str | None:
    words = str(error).lower()
    if any(sign in words for sign in FULL_DISK_SIGNS):
        return FULL_DISK
    if any(sign in words for sign in GPU_MEMORY_SIGNS):
        return NO_GPU_MEMORY
    if isinstance(error, MemoryError) or any(sign in words for sign in MEMORY_SIGNS):
        return NO_MEMORY
    return None
