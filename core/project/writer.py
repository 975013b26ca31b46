"""Adding frames to a session: files first, rows second, so that no row ever lacks its files."""

import dataclasses
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

from core.cameras.folders.sidecars import append_time, write_camera_file
from core.project.boxes import BoxInserter, NewBox
from core.project.contents import SessionKind
from core.project.database import advance_revision
from core.project.encoded import EncodedFrame
from core.project.folder import STORED_COLOR_SUFFIXES, SessionFolder
from core.project.history import WITHDRAWN, Addition, Edit
from core.project.names import clean_name
from core.project.project import Project
from core.system.disk import keep_reserve
from core.system.errors import UserError

WRITERS = 3  # threads, so that encoding goes on while the disk flushes

Entry = tuple[EncodedFrame, Sequence[NewBox]]
Source = TypeVar("Source")


class SessionWriter:
    """A session has one writer at a time."""

    def __init__(self, project: Project, session_id: int) -> None:
        self.session_id = session_id
        self._database = project.database
        self._folder = SessionFolder(project.folder, session_id)
        self._folder.refuse_links()
        self._is_new = False  # whether this writer began the session, so that undo takes all of it

    @classmethod
    def start(cls, project: Project, name: str, kind: SessionKind) -> Self:
        """A new session, which is listed once it has a frame."""
        keep_reserve(project.folder)
        return cls(project, new_session(project, clean_name(name), kind, time.time(), "kept"))

    def append(
        self, sources: Sequence[Source], encode: Callable[[Source], Entry], step: Addition | None
    ) -> None:
        """When this returns, all of them are safely on disk, and part of this `step` of undo."""
        with self._database.writing() as db:
            first = self._next_number(db)
        numbers = range(first, first + len(sources))
        with self._database.explaining("written"):
            entries = self._write_all(numbers, sources, encode)
            for number, (frame, _) in zip(numbers, entries, strict=True):
                append_time(self._folder.path, self._folder.depth(number), frame.time_s)
        with self._database.writing() as db:
            self._next_number(db)
            edit, inserter = Edit(db), BoxInserter(db)
            if first == 0:
                self._is_new = True
                edit.note("sessions.state", self.session_id, "trashed")
            inserter.respell((box.label for _, boxes in entries for box in boxes), edit)
            for number, (frame, boxes) in zip(numbers, entries, strict=True):
                frame_id = self._insert_frame(db, number, frame)
                for box in boxes:
                    box_id = inserter.insert(frame_id, box)
                    if not self._is_new:
                        edit.note("boxes.deleted", box_id, WITHDRAWN)
            if step:
                step.include(edit)
            advance_revision(db)

    def _write_all(
        self, numbers: range, sources: Sequence[Source], encode: Callable[[Source], Entry]
    ) -> list[Entry]:
        def write(number: int, source: Source) -> Entry:
            frame, boxes = encode(source)
            keep_reserve(self._database.folder, WRITERS * (len(frame.color) + len(frame.depth)))
            self._write_files(number, frame)
            return frame, boxes

        try:
            with ThreadPoolExecutor(WRITERS, "writer") as pool:
                return list(pool.map(write, numbers, sources))
        except BaseException:
            for number in numbers:  # no row will name these files
                colors = (self._folder.color(number, each) for each in STORED_COLOR_SUFFIXES)
                for path in (self._folder.depth(number), *colors):
                    with suppress(OSError):
                        path.unlink()
            raise

    def _next_number(self, db: sqlite3.Connection) -> int:
        row = db.execute(
            """SELECT (SELECT coalesce(max(number) + 1, 0) FROM frames WHERE session_id = ?1)
            FROM sessions WHERE id = ?1 AND state = 'kept'""",
            (self.session_id,),
        ).fetchone()
        if row is None:
            raise UserError("The session was deleted while frames were being added to it.")
        return row[0]

    def _write_files(self, number: int, frame: EncodedFrame) -> None:
        self._folder.create(with_color=frame.color_suffix is not None)
        if number == 0:
            write_camera_file(self._folder.path, frame.intrinsics)
        if frame.color_suffix:
            write_whole(self._folder.color(number, frame.color_suffix), frame.color)
        write_whole(self._folder.depth(number), frame.depth)

    def _insert_frame(self, db: sqlite3.Connection, number: int, frame: EncodedFrame) -> int:
        lens = map(float, dataclasses.astuple(frame.intrinsics))
        place = (self.session_id, number, float(frame.time_s))
        (frame_id,) = db.execute(
            "INSERT INTO frames VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (*place, frame.color_suffix, *frame.size, *lens, frame.digest()),
        ).fetchone()
        return frame_id


def new_session(project: Project, name: str, kind: str, created: float, state: str) -> int:
    project.ensure_created()
    query = "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?) RETURNING id"
    row = (name, kind, created, state)
    with project.database.writing() as db:
        (session_id,) = db.execute(query, row).fetchone()
        # A database restored from a backup does not know of later sessions. Spare their files.
        while SessionFolder(project.folder, session_id).path.exists():
            db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))
            (session_id,) = db.execute(query, row).fetchone()
    return int(session_id)


def write_whole(path: Path, content: bytes) -> None:
    """Unlike `write_atomically` it makes no folders, so it fails when the drive has gone."""
    scratch = path.with_name(f".{path.name}")
    with scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(path)
