"""Features on disk: one SQLite file for each combination of weights, preprocessing and engine."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from core.engines.engine import Engine
from core.frame import Floats, Mask
from core.models import definition
from core.models.architecture import Architecture
from core.models.model import ModelCard
from core.system.disk import DiskFull, keep_reserve
from core.system.errors import UserError

IDLE_S = 3600  # a running job's streams belong to no version yet


class FeatureCache:
    """Without a folder it stays empty. A damaged file is thrown away.

    Work goes on without it where the project is read-only or its disk is full.
    """

    def __init__(self, folder: Path | None, engine: Engine) -> None:
        name = f"{_prefix(*engine.streams.key)}{definition.short_name(engine.name)}.sqlite"
        self._path = folder and folder / name
        self._database: sqlite3.Connection | None = None

    def fill(self, table: Floats, keys: Sequence[str]) -> Mask:
        """Copy the known rows into `table`, and say which they are."""
        found = np.zeros(len(keys), bool)
        if self._path:
            with self._coping(self._path):
                database = self._open(self._path)
                database.execute("BEGIN")  # one lock for all the look-ups
                for row, key in enumerate(keys):
                    stored = database.execute("SELECT row FROM features WHERE key = ?", [key])
                    content = (stored.fetchone() or [None])[0]
                    if isinstance(content, bytes) and len(content) == table[row].nbytes:
                        table[row], found[row] = np.frombuffer(content, "<f4"), True
                database.commit()
        return found

    def keep(self, rows: Floats, keys: Sequence[str]) -> None:
        if self._path:
            entries = zip(keys, (row.tobytes() for row in rows), strict=True)
            with self._coping(self._path), self._open(self._path) as database:
                keep_reserve(self._path, 2 * rows.nbytes)
                database.executemany("REPLACE INTO features VALUES (?, ?)", entries)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _open(self, path: Path) -> sqlite3.Connection:
        if not self._database:
            if path.parent.is_symlink() or path.is_symlink():
                raise UserError(f"{path.parent} links elsewhere. Delete it; it will be rebuilt.")
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=60)
            self._database.executescript(
                "PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, row BLOB)"
            )
        return self._database

    @contextmanager
    def _coping(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError, DiskFull):
            self.close()
            self._path = None
        except sqlite3.DatabaseError:
            self.close()
            with suppress(OSError):
                path.unlink()


def prune_caches(folder: Path, kept: Iterable[ModelCard], deleted: Iterable[ModelCard]) -> None:
    """Delete the features that no version can use."""
    used, spent = (
        tuple({_prefix(c.architecture, c.digests.color, c.digests.depth) for c in cards})
        for cards in (kept, deleted)
    )
    for path in folder.glob("features-*.sqlite*"):
        with suppress(OSError):  # Windows keeps a file that is open
            is_idle = time.time() - path.stat().st_mtime > IDLE_S
            if not path.name.startswith(used) and (is_idle or path.name.startswith(spent)):
                path.unlink()


def _prefix(architecture: Architecture, *digests: str) -> str:
    inputs = architecture.model_dump(), definition.of_features(architecture)
    return f"features-{definition.short_name(*inputs, *digests)}-"
