"""Features on disk: one SQLite file for each combination of weights, preprocessing and engine."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from core.engines.engine import Engine
from core.errors import UserError
from core.frame import Floats, Mask
from core.models.inputs import VERSION


class FeatureCache:
    """Without a folder it stays empty. A damaged file is thrown away."""

    def __init__(self, folder: Path | None, engine: Engine) -> None:
        key = repr((engine.streams.key, VERSION, engine.name)).encode()
        self._path = folder and folder / f"features-{hashlib.sha256(key).hexdigest()[:32]}.sqlite"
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
        except sqlite3.OperationalError as error:
            raise UserError(f"{path} cannot be used: {error}.") from error
        except sqlite3.DatabaseError:
            self.close()
            path.unlink(missing_ok=True)
