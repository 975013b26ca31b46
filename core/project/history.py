"""Undo and redo, kept in the database so that they outlast the program.

An edit never removes a row: it only sets fields, and notes what they held. Undoing it sets them
back and notes what they held again, which is all that redoing it needs.
"""

import itertools
import sqlite3
from collections.abc import Iterable

from core.project.database import advance_revision
from core.project.names import MAX_NAME_LENGTH, class_key

MAX_EDITS = 1000
WITHDRAWN = 2  # boxes.deleted, where the box's addition was undone, and the user did not delete it

FIELDS = (
    "boxes.class_id",
    "boxes.deleted",
    "classes.name",
    "counter_examples.class_id",
    "model_labels.reviewed",
    "scopes.scope",
    "sessions.name",
    "sessions.state",
)


class Edit:
    """Changes made within one transaction, which will be undone together."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._before: list[tuple[str, int, object]] = []

    def set(self, field: str, row_ids: Iterable[int], value: object) -> int:
        """Returns how many rows changed. Rows that are gone, with the trash, are passed over."""
        if field not in FIELDS:
            raise sqlite3.DatabaseError(f"{field!r} is not a field that edits change")
        table, column = field.split(".")
        changed = 0
        for row_id in row_ids:
            row = self.db.execute(f"SELECT {column} FROM {table} WHERE id = ?", (row_id,))
            if (held := row.fetchone()) is None or held[0] == value:
                continue
            if field == "classes.name":
                self._vacate(str(value), row_id)
            self.db.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", (value, row_id))
            self._before.append((field, row_id, held[0]))
            changed += 1
        return changed

    def note(self, field: str, row_id: int, value: object) -> None:
        """For a new row: the value with which undoing takes it away."""
        self._before.append((field, row_id, value))

    def record(self, description: str) -> int | None:
        """Make this the edit that is undone next, unless it changed nothing. Returns its id."""
        if not self._before:
            return None
        self.db.execute("DELETE FROM edits WHERE undone")
        added = self.db.execute("INSERT INTO edits VALUES (NULL, ?, FALSE)", (description,))
        self.add_to(added.lastrowid)
        self.db.execute(
            "DELETE FROM edits WHERE id <= (SELECT id FROM edits ORDER BY id DESC LIMIT ?, 1)",
            (MAX_EDITS,),
        )
        return added.lastrowid

    def add_to(self, edit_id: int | None) -> None:
        """Its changes are reversed before those that this edit has already."""
        query = "SELECT coalesce(min(step), 0) FROM changes WHERE edit_id = ?"
        (first,) = self.db.execute(query, (edit_id,)).fetchone()
        self.db.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?)",
            ((edit_id, first - back, *change) for back, change in enumerate(self._before, 1)),
        )
        advance_revision(self.db)

    def _vacate(self, name: str, for_class: int) -> None:
        """Two classes never share a name: one that has taken it meanwhile becomes "name (2)"."""
        ids = class_ids(self.db)
        holder = ids.get(class_key(name), for_class)
        if holder != for_class:
            others = (f"{name[: MAX_NAME_LENGTH - 8]} ({n})" for n in itertools.count(2))
            self.set("classes.name", [holder], next(o for o in others if class_key(o) not in ids))


class Addition:
    """One step of undo that grows over many transactions, as a lesson or an import is saved."""

    def __init__(self, description: str) -> None:
        self._description = description
        self._id: int | None = None

    def include(self, edit: Edit) -> None:
        """If the step has been undone meanwhile, what follows is a new one."""
        query = "SELECT 1 FROM edits WHERE id = ? AND NOT undone"
        if edit.db.execute(query, (self._id,)).fetchone():
            edit.add_to(self._id)
        else:
            self._id = edit.record(self._description)


def class_ids(db: sqlite3.Connection) -> dict[str, int]:
    """By `class_key`, including the classes that have no samples at present."""
    return {class_key(str(name)): id for id, name in db.execute("SELECT id, name FROM classes")}


def next_edit(db: sqlite3.Connection, *, undone: bool) -> tuple[int, str] | None:
    """The id and description of the edit to redo (if `undone`) or to undo."""
    order = "ASC" if undone else "DESC"
    query = f"SELECT id, CAST(description AS TEXT) FROM edits WHERE undone = ? ORDER BY id {order}"
    return db.execute(query, (undone,)).fetchone()


def reverse_next(db: sqlite3.Connection, *, undone: bool) -> str | None:
    """Redo (if `undone`) or undo one edit, and return its description."""
    if (found := next_edit(db, undone=undone)) is None:
        return None
    edit_id, description = found
    query = "SELECT field, row_id, value FROM changes WHERE edit_id = ? ORDER BY step"
    reversal = Edit(db)
    for field, row_id, value in db.execute(query, (edit_id,)).fetchall():
        reversal.set(field, [row_id], value)
    db.execute("DELETE FROM changes WHERE edit_id = ?", (edit_id,))
    reversal.add_to(edit_id)
    db.execute("UPDATE edits SET undone = NOT undone WHERE id = ?", (edit_id,))
    return description


def forget_erased(db: sqlite3.Connection) -> None:
    """Drop the changes to sessions that are being erased, and the edits that this leaves empty.

    An edit that swapped sessions goes whole: half of it would trash the one that is left.
    """
    erasing = "SELECT id FROM sessions WHERE state = 'erasing'"
    db.execute(
        f"""DELETE FROM edits WHERE id IN (
            SELECT edit_id FROM changes WHERE field = 'sessions.state' GROUP BY edit_id
            HAVING count(DISTINCT value) > 1 AND max(row_id IN ({erasing})))"""
    )
    db.execute(
        f"""DELETE FROM changes
        WHERE (field LIKE 'sessions.%' OR field LIKE 'counter_examples.%') AND row_id IN ({erasing})
        OR (field LIKE 'boxes.%' OR field LIKE 'model_labels.%') AND row_id IN (
            SELECT boxes.id FROM boxes JOIN frames ON frames.id = frame_id
            WHERE session_id IN ({erasing}))"""
    )
    db.execute("DELETE FROM edits WHERE id NOT IN (SELECT edit_id FROM changes)")
