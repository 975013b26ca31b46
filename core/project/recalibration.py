"""Giving stored frames another calibration.

Stored files never change. A session is copied with its corrections and takes the place of the old
one, which waits in the trash. So one transaction does it, and undo is exact.
"""

import dataclasses
import sqlite3
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from core.cameras.folders.sidecars import append_time, write_camera_file
from core.frame import Box, Intrinsics
from core.project.boxes import NewBox
from core.project.contents import SessionInfo, StoredFrame
from core.project.encoded import EncodedFrame
from core.project.folder import SESSIONS, SessionFolder
from core.project.history import Addition, Edit
from core.project.names import MAX_NAME_LENGTH
from core.project.project import Project
from core.project.writer import Entry, new_session, write_whole
from core.system.disk import keep_reserve
from core.system.drafts import drafting
from core.system.errors import UserError
from core.system.progress import Progress

_CHANGED = "A session changed while it was being corrected, so nothing was. Import again."

Recalibration = Callable[
    [], Entry
]  # makes a frame as it should be; equal boxes take its boxes' keys


class _Changes(NamedTuple):
    """What the database needs of a corrected frame."""

    intrinsics: Intrinsics
    digest: str
    boxes: Sequence[NewBox]


def correct_sessions(
    project: Project,
    corrections: Mapping[int, Mapping[int, Recalibration]],
    step: Addition,
    progress: Progress,
) -> dict[int, int]:
    """`corrections` are by session id, then by frame id. Returns the id of each session's copy."""
    sessions = [each for each in project.sessions() if each.id in corrections]
    if len(sessions) != len(corrections):
        raise UserError(_CHANGED)
    frames = {each.id: project.frames(each.id) for each in sessions}
    done, total = 0, sum(map(len, frames.values()))
    with project.database.explaining("written"), drafting(project.folder / SESSIONS) as draft:
        (draft / SESSIONS).mkdir()
        changes = {}
        for session in sessions:
            for frame in frames[session.id]:
                progress("Correcting the calibration", done, total)
                encoded = None
                if correction := corrections[session.id].get(frame.id):
                    encoded, boxes = correction()
                    changes[frame.id] = _Changes(encoded.intrinsics, encoded.digest(), boxes)
                keep_reserve(project.folder, _size(frame) + (len(encoded.depth) if encoded else 0))
                _copy_files(frame, encoded, SessionFolder(draft, session.id))
                done += 1
        # Born in the trash, where emptying it clears them if the process is killed just now.
        copies = {}
        for session in sessions:
            name = _marked(session.name, "corrected")
            copy = new_session(project, name, session.kind, session.created, "trashed")
            SessionFolder(draft, session.id).path.rename(SessionFolder(project.folder, copy).path)
            copies[session.id] = copy
    with project.database.writing() as db:
        edit = Edit(db)
        for session in sessions:
            copy = copies[session.id]
            _swap(edit, session, copy)
            for frame in frames[session.id]:
                _copy_rows(db, frame.id, copy, changes.get(frame.id))
        step.include(edit)
    return copies


def _size(frame: StoredFrame) -> int:
    paths = filter(None, (frame.files.color, frame.files.depth))
    return sum(path.stat().st_size for path in paths if path.is_file())


def _copy_files(frame: StoredFrame, correction: EncodedFrame | None, folder: SessionFolder) -> None:
    files = frame.files
    is_first = not folder.path.exists()
    folder.create(with_color=files.color is not None)
    if is_first:
        write_camera_file(folder.path, correction.intrinsics if correction else files.intrinsics)
    if files.color:
        _copy(files.color, folder.color(files.index, files.color.suffix))
    if correction:
        write_whole(folder.depth(files.index), correction.depth)
    else:
        _copy(files.depth, folder.depth(files.index))
    append_time(folder.path, folder.depth(files.index), files.time_s)


def _copy(source: Path, target: Path) -> None:
    if source.is_file():  # one that is missing is reported wherever it is used
        write_whole(target, source.read_bytes())


def _swap(edit: Edit, session: SessionInfo, copy: int) -> None:
    query = """SELECT name, (SELECT count(*) FROM frames WHERE session_id = ?1),
        (SELECT state FROM sessions WHERE id = ?2) FROM sessions WHERE id = ?1 AND state = 'kept'"""
    name, *found = edit.db.execute(query, (session.id, copy)).fetchone() or [None]
    if found != [session.frames, "trashed"]:
        raise UserError(_CHANGED)
    edit.set("sessions.state", [session.id], "trashed")
    edit.set("sessions.name", [session.id], _marked(name, "before correction"))
    edit.set("sessions.state", [copy], "kept")
    edit.set("sessions.name", [copy], name)


def _marked(name: str, mark: str) -> str:
    return f"{name[: MAX_NAME_LENGTH - len(mark) - 3]} ({mark})"


def _copy_rows(
    db: sqlite3.Connection, frame_id: int, session_id: int, correction: _Changes | None
) -> None:
    """With the labels as they are now. A corrected frame's boxes get new keys."""
    (copy,) = db.execute(
        """INSERT INTO frames SELECT NULL, ?, number, time, color_suffix, width, height,
        fx, fy, cx, cy, digest FROM frames WHERE id = ? RETURNING id""",
        (session_id, frame_id),
    ).fetchone()
    if correction:
        db.execute(
            "UPDATE frames SET fx = ?, fy = ?, cx = ?, cy = ?, digest = ? WHERE id = ?",
            (*map(float, dataclasses.astuple(correction.intrinsics)), correction.digest, copy),
        )
    boxes = correction.boxes if correction else ()
    keys = {(each.box, each.mask): each.key for each in reversed(boxes)}
    query = """SELECT id, class_id, deleted, key, x0, y0, x1, y1, mask FROM boxes
        WHERE frame_id = ? ORDER BY id"""
    for box_id, class_id, deleted, key, *corners, mask in db.execute(query, (frame_id,)).fetchall():
        new_key = keys.pop((Box(*corners), mask), uuid.uuid4().hex) if correction else key
        db.execute(
            "INSERT INTO boxes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (copy, class_id, deleted, new_key, *corners, mask),
        )
        db.execute(
            """INSERT INTO model_labels
            SELECT last_insert_rowid(), reviewed FROM model_labels WHERE id = ?""",
            (box_id,),
        )
