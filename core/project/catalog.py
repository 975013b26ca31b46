"""Everything that can be asked of a project. Trashed sessions and deleted boxes are left out."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path

from pydantic import ValidationError

from core.cameras.camera import is_possible
from core.frame import Box, Intrinsics
from core.images import MAX_PIXELS
from core.project.contents import (
    Advice,
    ClassInfo,
    CounterExample,
    KnownFrame,
    Listed,
    SessionInfo,
    StoredBox,
    StoredFrame,
)
from core.project.database import Database
from core.project.folder import SessionFolder, refuse_escape
from core.project.history import WITHDRAWN
from core.project.settings import Settings
from core.samples import FrameFiles, Sample, Scope
from core.system.errors import explain
from core.system.garbage import without_collection
from core.system.wording import natural_key

LIVE_BOXES = """boxes
    JOIN frames ON frames.id = frame_id
    JOIN sessions ON sessions.id = session_id AND state = 'kept' AND NOT deleted"""

_MODEL_LABELLED = "EXISTS (SELECT 1 FROM model_labels AS m WHERE m.id = boxes.id AND NOT reviewed)"
_FILE_COLUMNS = "session_id, number, time, color_suffix, fx, fy, cx, cy"
_YEAR_3000_S = 32_503_680_000  # the last time that every system can show as a date
_CAPTURE_ORDER = "ORDER BY session_id, number, boxes.id"


class Catalog:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)
        self.database = Database(self.folder)

    def revision(self) -> int:
        """Changes whenever classes, sessions or samples do, in this process or another."""
        with self._reading() as db:
            (revision,) = db.execute("SELECT revision FROM project").fetchone()
            return int(revision)

    def settings(self) -> Settings:
        with self._reading() as db:
            (text,) = db.execute("SELECT settings FROM project").fetchone()
        try:
            # A setting that has since been retired is no reason to refuse the project.
            return Settings.model_validate_json(text, extra="ignore")
        except ValidationError as error:
            raise self.database.damaged(f"settings: {explain(error)}") from error

    def classes(self) -> list[ClassInfo]:
        """Those that have samples, by name."""
        with self._reading() as db:
            # SQLite takes the id from the row with the maximum: the largest box is the cover.
            rows = db.execute(
                f"""SELECT boxes.id, count(*), count(DISTINCT session_id),
                max((x1 - x0) * (y1 - y0)) FROM {LIVE_BOXES} GROUP BY class_id"""
            )
            counts = {largest: (samples, sessions) for largest, samples, sessions, _ in rows}
            scopes: dict[int, Scope] = defaultdict(lambda: "auto")
            scopes.update(db.execute("SELECT id, scope FROM scopes"))
            covers = self._boxes(db, *_among(counts))
        classes = [
            ClassInfo(box.class_id, box.sample.label, *counts[box.id], box.id, scopes[box.class_id])
            for box in covers
        ]
        return sorted(classes, key=lambda info: natural_key(info.name))

    def sessions(self) -> list[SessionInfo]:
        """Oldest first."""
        return self._sessions(kept=True)

    def trash(self) -> list[SessionInfo]:
        """With any session whose erasing was cut short."""
        return self._sessions(kept=False)

    def samples(self, session_id: int | None = None) -> list[Sample]:
        """Of one session or of all, in order of capture. A sample's group is its session."""
        which = ("TRUE",) if session_id is None else ("session_id = ?", session_id)
        with self._reading() as db:
            boxes = self._boxes(db, *which)
        for session in {box.session_id for box in boxes}:
            SessionFolder(self.folder, session).refuse_links()
        return [box.sample for box in boxes]

    def counter_examples(self) -> list[CounterExample]:
        """Oldest first."""
        query = f"""SELECT class_id, key, x0, y0, x1, y1, mask, {_FILE_COLUMNS}
            FROM counter_examples JOIN frames ON session_id = counter_examples.id
            JOIN sessions ON sessions.id = session_id AND state = 'kept' ORDER BY session_id"""
        found = []
        with self._reading() as db:
            labels, files = _labels(db), _file_maker(self.folder)
            for class_id, key, x0, y0, x1, y1, mask, session_id, *row in db.execute(query):
                SessionFolder(self.folder, session_id).refuse_links()
                place = files(session_id, *row), _box(x0, y0, x1, y1), _mask(mask)
                sample = Sample(str(key), "", f"#{session_id}", *place)
                denied = None if class_id is None else labels[class_id]
                found.append(CounterExample(session_id, denied, sample))
        return found

    def affirmed(self) -> list[StoredBox]:
        """The samples that corrections added."""
        with self._reading() as db:
            boxes = self._boxes(
                db, "session_id IN (SELECT id FROM sessions WHERE kind = 'corrected')"
            )
        for box in boxes:
            SessionFolder(self.folder, box.session_id).refuse_links()
        return boxes

    def advice(self) -> Advice:
        """That on classes without samples is left out."""
        query = f"""SELECT name, coalesce(scope, 'auto') FROM classes LEFT JOIN scopes USING (id)
            WHERE (scope != 'auto' OR id IN (SELECT class_id FROM counter_examples))
            AND EXISTS (SELECT 1 FROM {LIVE_BOXES} WHERE class_id = classes.id)"""
        with self._reading() as db:
            scopes = dict(db.execute(query))
        return Advice(
            {name: scope for name, scope in scopes.items() if scope != "auto"},
            tuple(each for each in self.counter_examples() if each.denied in (None, *scopes)),
        )

    def frames(self, session_id: int) -> list[StoredFrame]:
        """A session's frames in order, with or without boxes."""
        boxes_of = defaultdict(list)
        with self._reading() as db:
            SessionFolder(self.folder, session_id).refuse_links()
            for box in self._boxes(db, "session_id = ?", session_id):
                boxes_of[box.frame_id].append(box)
            rows = db.execute(
                f"""SELECT id, width, height, {_FILE_COLUMNS} FROM frames
                WHERE session_id = ? ORDER BY number""",
                (session_id,),
            ).fetchall()
            files = _file_maker(self.folder)
            return [
                StoredFrame(id, files(*row), _bounds(width, height), tuple(boxes_of[id]))
                for id, width, height, *row in rows
            ]

    def listing(self, class_id: int | None = None) -> list[Listed]:
        """The boxes of one class or of all, in order of capture."""
        query = f"""SELECT boxes.id, key, class_id, {_MODEL_LABELLED} FROM {LIVE_BOXES}
            WHERE class_id = coalesce(?, class_id) {_CAPTURE_ORDER}"""
        with self._reading() as db:
            labels = _labels(db)
            rows = db.execute(query, (class_id,)).fetchall()
            return [Listed(id, key, labels[owner], bool(mark)) for id, key, owner, mark in rows]

    def boxes(self, box_ids: Iterable[int]) -> list[StoredBox]:
        """Those of them that have not been deleted."""
        with self._reading() as db:
            boxes = self._boxes(db, *_among(box_ids))
        for files in {box.sample.files for box in boxes}:
            refuse_escape(self.folder, files)
        return boxes

    @without_collection()
    def known_frames(self) -> list[KnownFrame]:
        """Those that are kept or were deleted, but not those whose adding was undone."""
        query = f"""SELECT frames.id, state = 'trashed', digest, width, height, {_FILE_COLUMNS}
            FROM frames JOIN sessions ON sessions.id = session_id
            WHERE (state = 'kept' OR state = 'trashed' AND session_id IN (
                SELECT row_id FROM changes JOIN edits ON edits.id = edit_id
                WHERE field = 'sessions.state' AND value = 'kept' AND NOT undone))
            AND (SELECT min(deleted) FROM boxes WHERE frame_id = frames.id) IS NOT {WITHDRAWN}
            ORDER BY session_id, number"""
        with self._reading() as db:
            rows, files = db.execute(query).fetchall(), _file_maker(self.folder)
            db.rollback()
            known = [
                KnownFrame(id, row[0], bool(trashed), digest, _bounds(w, h)[2:], files(*row))
                for id, trashed, digest, w, h, *row in rows
            ]
        for session in {frame.session_id for frame in known}:
            SessionFolder(self.folder, session).refuse_links()
        return known

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """SQLite checks types as it writes, so a forged file can still hold any value."""
        with self.database.reading() as db:
            try:
                yield db
            except (TypeError, ValueError, KeyError) as error:
                raise self.database.damaged(f"a value is impossible: {error}") from error

    def _sessions(self, *, kept: bool) -> list[SessionInfo]:
        query = f"""SELECT sessions.id, name, kind, created, count(*),
                sum((SELECT count(*) FROM boxes WHERE frame_id = frames.id AND NOT deleted)),
                min(width) = max(width) AND min(height) = max(height) AND min(cx) = max(cx)
                    AND min(cy) = max(cy) AND min(fx) = max(fx) AND min(fy) = max(fy)
                    AND cx BETWEEN 0 AND width AND cy BETWEEN 0 AND height,
                sum((SELECT count(*) FROM boxes
                    WHERE frame_id = frames.id AND NOT deleted AND {_MODEL_LABELLED}))
            FROM sessions JOIN frames ON session_id = sessions.id
            WHERE (state = 'kept') = ? GROUP BY sessions.id ORDER BY sessions.id"""
        with self._reading() as db:
            rows = db.execute(query, (kept,))
            return [
                SessionInfo(
                    id,
                    str(name),
                    str(kind),
                    min(max(float(created), 0), _YEAR_3000_S),
                    frames,
                    samples,
                    SessionFolder(self.folder, id).path,
                    bool(whole),
                    unreviewed,
                )
                for id, name, kind, created, frames, samples, whole, unreviewed in rows
            ]

    @without_collection()
    def _boxes(self, db: sqlite3.Connection, condition: str, *values: object) -> list[StoredBox]:
        labels = _labels(db)
        groups = {id: f"{name} #{id}" for id, name in db.execute("SELECT id, name FROM sessions")}
        rows = db.execute(
            f"""SELECT boxes.id, frame_id, class_id, key, x0, y0, x1, y1, mask, {_MODEL_LABELLED},
            {_FILE_COLUMNS} FROM {LIVE_BOXES} WHERE {condition} {_CAPTURE_ORDER}""",
            values,
        ).fetchall()
        db.rollback()  # writers need not wait while the rows are unpacked
        files = _file_maker(self.folder)
        boxes = []
        for id, frame_id, class_id, key, x0, y0, x1, y1, mask, mark, session_id, *row in rows:
            box = _box(x0, y0, x1, y1)
            place = files(session_id, *row), box, _mask(mask)
            sample = Sample(str(key), labels[class_id], groups[session_id], *place, bool(mark))
            boxes.append(StoredBox(id, frame_id, session_id, class_id, box, sample))
        return boxes


def _file_maker(project_folder: Path) -> Callable[..., FrameFiles]:
    """Turns rows into `FrameFiles`, sharing what successive rows have in common."""
    folder_of, lens_of = cache(partial(SessionFolder, project_folder)), cache(_intrinsics)

    @lru_cache(maxsize=1)
    def files(
        session_id: int, number: int, time_s: float, suffix: str | None, *lens: float
    ) -> FrameFiles:
        folder = folder_of(session_id)
        color, depth = (
            None if suffix is None else folder.color(number, suffix),
            folder.depth(number),
        )
        return FrameFiles(color, depth, lens_of(*lens), time_s=float(time_s), index=number)

    return files


def _box(*sides: int) -> Box:
    return Box(*map(int, sides))


def _mask(stored: bytes | None) -> bytes | None:
    return None if stored is None else memoryview(stored).tobytes()


def _bounds(width: int, height: int) -> Box:
    if not (width > 0 and height > 0 and width * height <= MAX_PIXELS):
        raise ValueError(f"a frame of {width}x{height}")
    return Box(0, 0, width, height)


def _intrinsics(fx: float, fy: float, cx: float, cy: float) -> Intrinsics:
    if not is_possible(lens := Intrinsics(fx, fy, cx, cy)):
        raise ValueError(f"intrinsics {fx}, {fy}, {cx}, {cy}")
    return lens


def _labels(db: sqlite3.Connection) -> dict[int, str]:
    return {id: str(name) for id, name in db.execute("SELECT id, name FROM classes")}


def _among(box_ids: Iterable[int]) -> tuple[str, str]:
    return "boxes.id IN (SELECT value FROM json_each(?))", json.dumps(list(box_ids))
