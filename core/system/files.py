"""Reading files within a limit, and writing them so that a crash never leaves a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.system.disk import SMALL_BYTES, keep_reserve
from core.system.drafts import drafting
from core.system.errors import UserError


def read_text(path: Path, limit: int) -> str:
    """UTF-8 text, with any line ending, of at most `limit` bytes."""
    with _reading(path, limit):
        return path.read_text(encoding="utf-8-sig")


def read_bytes(path: Path, limit: int) -> bytes:
    with _reading(path, limit):
        return path.read_bytes()


@contextmanager
def _reading(path: Path, limit: int) -> Iterator[None]:
    try:
        if not path.is_file():  # reading a pipe would wait for ever
            raise UserError(f"There is no file {path}.")
        if path.stat().st_size > limit:
            raise UserError(f"{path} is too large: the limit is {limit >> 10:,} kB.")
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path} is not UTF-8 text (line {line}). Save it as UTF-8.") from error
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error


def is_inside(path: Path, folder: Path) -> bool:
    """Also once links have been followed."""
    return path.resolve().is_relative_to(folder.resolve())


@contextmanager
def replacing(path: Path, size: int = 0) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds.

    Unless the file is small, it must leave the disk's reserve. Give its `size` where that is known,
    so that it is refused before it is written.
    """
    with drafting(path.parent, path.suffix) as draft:
        if size > SMALL_BYTES:
            keep_reserve(path, size)
        scratch = draft / path.name
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if scratch.stat().st_size > SMALL_BYTES:
            keep_reserve(path)
        scratch.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path, len(content)) as scratch:
        scratch.write_bytes(content)
