"""Transactions on project.sqlite. Each has its own connection, so any thread may start one.

The journal is SQLite's default and not WAL: at rest the database is then one file, which can be
copied, kept on a network drive, and read from a folder that is read-only.
"""

import errno
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from core.project.folder import SESSIONS, refuse_links
from core.project.schema import APPLICATION_ID, FORMAT_VERSION, STATEMENTS, lacking
from core.system.errors import UserError

DATABASE_FILE = "project.sqlite"
PATIENCE_S = 60

# A journal that ends so names a "super-journal", a file that SQLite deletes after recovery.
_NAMES_ANOTHER_FILE = bytes.fromhex("d9d505f920a163d7")

_FULL = "its disk is full. Free some space"
_READ_ONLY = "it is read-only. Make it writable, or copy it somewhere else"
_GONE = "it is missing or out of reach. Check that its drive is connected, and its permissions"
_CAUSES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_READONLY_DBMOVED: _GONE,
    sqlite3.SQLITE_CANTOPEN: _GONE,
    sqlite3.SQLITE_IOERR: "its drive reports an error. Check that it is connected and not full",
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Close that, and try again",
}
_SYSTEM_CAUSES = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EROFS: _READ_ONLY,
    errno.EACCES: _READ_ONLY,
    errno.EPERM: _READ_ONLY,
    errno.ENOENT: _GONE,
}


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / DATABASE_FILE
        self._vetted = False

    def create(self) -> None:
        """Make the folder and an empty database, unless they are there."""
        with self.explaining("written"):
            if not self._is_started():
                self.folder.mkdir(parents=True, exist_ok=True)
            with closing(self._connect("rwc")) as db:
                if self._format(db):
                    return
                db.execute("BEGIN IMMEDIATE")
                if not self._format(db):  # another process may have been quicker
                    _create_tables(db)
                db.commit()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. A project that was never written to reads as an empty one."""
        with self.explaining("read"):
            if self._is_started():
                with closing(self._connect("rw")) as db:
                    db.execute("BEGIN")
                    if version := self._format(db):
                        # Reading changes nothing, so an older format gets stand-ins.
                        for statement in lacking(version):
                            db.execute(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))
                        yield db
                        return
            with closing(sqlite3.connect(":memory:")) as db:
                _create_tables(db)
                yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes or none. It does not recreate a project that has vanished."""
        with self.explaining("written"), closing(self._connect("rw")) as db:
            db.execute("BEGIN IMMEDIATE")
            if (version := self._format(db)) and version < FORMAT_VERSION:
                _extend(db, lacking(version))
            yield db
            db.commit()

    @contextmanager
    def explaining(self, verb: str) -> Iterator[None]:
        """Turn the failures of the disk and of the database into messages."""
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite may quote damaged text
            code = getattr(error, "sqlite_errorcode", 0)  # its low byte is the general kind
            cause = _CAUSES.get(code) or _CAUSES.get(code & 0xFF) or _damage(error)
            raise self._failure(verb, cause) from error
        except OSError as error:
            raise self._failure(verb, _SYSTEM_CAUSES.get(error.errno or 0, str(error))) from error

    def damaged(self, detail: object) -> UserError:
        return self._failure("read", _damage(detail))

    def _failure(self, verb: str, cause: str) -> UserError:
        return UserError(f"The project {self.folder} cannot be {verb}: {cause}.")

    def _is_started(self) -> bool:
        # Sessions are looked for first: the database of a new project appears before they do.
        has_sessions = (self.folder / SESSIONS).is_dir()
        if self._path.is_file() and self._path.stat().st_size:
            return True
        if has_sessions:
            raise self.damaged("it is missing or empty, though there are sessions")
        if self.folder.is_file():
            raise UserError(f"{self.folder} is a file, but a project is a folder.")
        return False

    def _connect(self, mode: str) -> sqlite3.Connection:
        if not self._vetted:
            self._vet()
        # An empty authority, so that the server of a Windows share is read as part of the path.
        location = self._path.absolute().as_uri().removeprefix("file://")
        uri = f"file://{'' if location.startswith('/') else '//'}{location}?mode={mode}"
        db = sqlite3.connect(uri, PATIENCE_S, isolation_level=None, uri=True)
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA trusted_schema = OFF")
        return db

    def _vet(self) -> None:
        """Keep SQLite itself inside a folder that someone else made."""
        refuse_links(self.folder)
        journal = self.folder / f"{DATABASE_FILE}-journal"
        if journal.is_file():  # a write is going on, and may end at any moment, or was cut short
            with suppress(FileNotFoundError), journal.open("rb") as content:
                content.seek(max(content.seek(0, os.SEEK_END) - len(_NAMES_ANOTHER_FILE), 0))
                if content.read() == _NAMES_ANOTHER_FILE:
                    raise self.damaged("its journal names another file")
        self._vetted = True

    def _format(self, db: sqlite3.Connection) -> int | None:
        """None with no tables. Only ours pass: a view or a trigger would be someone else's code."""
        application, version = db.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application == APPLICATION_ID and version > FORMAT_VERSION:
            raise UserError(
                f"The project {self.folder} is from a newer FusionSight (format {version}; this "
                f"one reads up to {FORMAT_VERSION}). Update FusionSight. Nothing was changed."
            )
        rows = db.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL")
        found = {sql for kind, name, sql in rows if kind != "table" or name[:7] != "sqlite_"}
        if found and found != set(STATEMENTS.get(version, ())):
            raise self.damaged("its tables are not FusionSight's")
        return version if found else None


def _damage(detail: object) -> str:
    return f"{DATABASE_FILE} is damaged ({detail}). Restore it from a copy"


def _create_tables(db: sqlite3.Connection) -> None:
    _extend(db, STATEMENTS[FORMAT_VERSION])
    db.execute("INSERT INTO project VALUES (1, 0, '{}')")
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _extend(db: sqlite3.Connection, statements: Iterable[str]) -> None:
    for statement in statements:
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def advance_revision(db: sqlite3.Connection) -> None:
    db.execute("UPDATE project SET revision = revision + 1")
