"""A project folder, and every edit that can be made to it."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from core.frame import Box, Region
from core.project import history
from core.project.boxes import BoxInserter, NewBox
from core.project.catalog import LIVE_BOXES, Catalog
from core.project.database import advance_revision
from core.project.folder import SessionFolder, clear_unfinished
from core.project.history import Addition, Edit
from core.project.names import class_key, clean_name
from core.project.settings import Settings
from core.samples import Scope
from core.system.errors import UserError
from core.system.wording import counted

SCOPE_WORDS: dict[Scope, str] = {
    "auto": "whatever its samples suggest",
    "object": "this very object",
    "kind": "things of this kind",
}


@dataclass(frozen=True)
class Fix:
    """Where an object really is in one stored frame."""

    frame_id: int
    label: str
    region: Region
    replaces: int | None = None  # the id of the box that was wrong, if there was one


class Project(Catalog):
    """Creates nothing until it is written to, and is safe to use from any thread or process.

    Every edit is on disk when its method returns, and is one step of undo.
    """

    def ensure_created(self) -> None:
        self.database.create()

    def save_settings(self, settings: Settings) -> None:
        self.ensure_created()
        with self.database.writing() as db:
            db.execute("UPDATE project SET settings = ?", (settings.model_dump_json(),))

    def relabel(self, box_ids: Iterable[int], name: str) -> None:
        box_ids = list(box_ids)
        with self._editing() as edit:
            changed = edit.set("boxes.class_id", box_ids, BoxInserter(edit.db).class_id(name))
            changed = max(changed, edit.set("model_labels.reviewed", box_ids, True))
            edit.record(f"Relabel {counted(changed, 'sample')} as “{clean_name(name)}”")

    def confirm(self, box_ids: Iterable[int]) -> None:
        """The user has reviewed these, so they are model-labelled no longer."""
        with self._editing() as edit:
            changed = edit.set("model_labels.reviewed", box_ids, True)
            edit.record(f"Confirm {counted(changed, 'label')}")

    def delete_boxes(self, box_ids: Iterable[int]) -> None:
        with self._editing() as edit:
            changed = edit.set("boxes.deleted", box_ids, True)
            edit.record(f"Delete {counted(changed, 'sample')}")

    def fix_boxes(self, fixes: Sequence[Fix]) -> list[int]:
        """Returns the new boxes' ids. A box never moves, so that its key stays true to it."""
        with self._editing() as edit:
            inserter = BoxInserter(edit.db)
            added = []
            for fix in fixes:
                _check_inside_frame(edit.db, fix)
                new = NewBox.of(fix.label, fix.region)
                added.append(inserter.insert(fix.frame_id, new, deleted=True))
            replaced = [fix.replaces for fix in fixes if fix.replaces is not None]
            edit.set("boxes.deleted", replaced, True)
            edit.set("boxes.deleted", added, False)
            edit.record(f"{'Fix' if replaced else 'Add'} {counted(len(added), 'box')}")
        return added

    def revise_boxes(
        self,
        deleted: Iterable[int],
        relabelled: Mapping[int, str],
        added: Iterable[tuple[int, NewBox]],
        step: Addition,
    ) -> None:
        """Change stored frames' labels within a larger step of undo. `added` goes by frame id."""
        with self._editing() as edit:
            inserter = BoxInserter(edit.db)
            edit.set("boxes.deleted", deleted, True)
            for box_id, name in relabelled.items():
                edit.set("boxes.class_id", [box_id], inserter.class_id(name))
            edit.set("model_labels.reviewed", relabelled, True)
            new_ids = [inserter.insert(*each, deleted=True) for each in added]
            edit.set("boxes.deleted", new_ids, False)
            step.include(edit)

    def rename_class(self, class_id: int, name: str) -> None:
        """Renaming a class to the name of another merges it into that one."""
        name = clean_name(name)
        with self._editing() as edit:
            holder = history.class_ids(edit.db).get(class_key(name), class_id)
            if holder != class_id and _live_boxes(edit.db, holder):
                _merge(edit, class_id, holder)
            else:
                old = _name(edit.db, "classes", class_id)
                edit.set("classes.name", [class_id], name)
                edit.record(f"Rename “{old}” to “{name}”")

    def set_scope(self, class_id: int, scope: Scope) -> None:
        with self._editing() as edit:
            name = _name(edit.db, "classes", class_id)
            edit.db.execute("INSERT OR IGNORE INTO scopes VALUES (?, 'auto')", (class_id,))
            edit.set("scopes.scope", [class_id], scope)
            edit.record(f"Let “{name}” mean {SCOPE_WORDS[scope]}")

    def merge_classes(self, class_id: int, into: int) -> None:
        with self._editing() as edit:
            _merge(edit, class_id, into)

    def delete_class(self, class_id: int) -> None:
        """Sessions of nothing else go to the trash; the others lose this class's boxes."""
        query = f"""SELECT session_id FROM {LIVE_BOXES}
            GROUP BY session_id HAVING min(class_id = ?)"""
        denials = """SELECT id FROM counter_examples JOIN sessions USING (id)
            WHERE class_id = ? AND state = 'kept'"""
        with self._editing() as edit:
            edit.set("sessions.state", _column(edit.db, query, class_id), "trashed")
            edit.set("boxes.deleted", _live_boxes(edit.db, class_id), True)
            # A new class that takes this name must not inherit these.
            edit.set("sessions.state", _column(edit.db, denials, class_id), "trashed")
            edit.set("scopes.scope", [class_id], "auto")
            edit.record(f"Delete the class “{_name(edit.db, 'classes', class_id)}”")

    def rename_session(self, session_id: int, name: str) -> None:
        name = clean_name(name)
        with self._editing() as edit:
            old = _name(edit.db, "sessions", session_id)
            edit.set("sessions.name", [session_id], name)
            edit.record(f"Rename “{old}” to “{name}”")

    def delete_session(self, session_id: int) -> None:
        """Move it to the trash."""
        self._set_state(session_id, "trashed", "Delete")

    def withdraw_corrections(self, session_ids: Iterable[int]) -> None:
        with self._editing() as edit:
            kept = _column(edit.db, "SELECT id FROM sessions WHERE state = 'kept'")
            changed = edit.set("sessions.state", {*session_ids}.intersection(kept), "trashed")
            edit.record(f"Take back {counted(changed, 'correction')}")

    def restore_session(self, session_id: int) -> None:
        self._set_state(session_id, "kept", "Restore")

    def empty_trash(self) -> None:
        """The one change that cannot be undone. If it is cut short, the next call finishes it."""
        self.ensure_created()
        with self.database.writing() as db:
            db.execute("UPDATE sessions SET state = 'erasing' WHERE state = 'trashed'")
            history.forget_erased(db)
            advance_revision(db)
            erasing = _column(db, "SELECT id FROM sessions WHERE state = 'erasing'")
        clear_unfinished(self.folder)
        # Files before rows: deleting many rows needs room for SQLite's journal.
        for session_id in erasing:
            folder = SessionFolder(self.folder, session_id)
            with self.database.explaining("written"):
                folder.refuse_links()
                if folder.path.exists():
                    shutil.rmtree(folder.path)
            with self.database.writing() as db:
                db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))
                advance_revision(db)

    def next_undo(self) -> str | None:
        """What `undo` would take back, such as "Delete 3 samples"."""
        return self._next_edit(undone=False)

    def next_redo(self) -> str | None:
        return self._next_edit(undone=True)

    def undo(self) -> str | None:
        """Returns what was undone, or None if there was nothing."""
        with self._editing() as edit:
            return history.reverse_next(edit.db, undone=False)

    def redo(self) -> str | None:
        with self._editing() as edit:
            return history.reverse_next(edit.db, undone=True)

    @contextmanager
    def _editing(self) -> Iterator[Edit]:
        self.ensure_created()
        with self.database.writing() as db:
            yield Edit(db)

    def _next_edit(self, *, undone: bool) -> str | None:
        with self.database.reading() as db:
            found = history.next_edit(db, undone=undone)
        return found[1] if found else None

    def _set_state(self, session_id: int, state: str, verb: str) -> None:
        with self._editing() as edit:
            name = _name(edit.db, "sessions", session_id)
            query = "SELECT id FROM sessions WHERE id = ? AND state = 'erasing'"
            if _column(edit.db, query, session_id):
                raise UserError(f"“{name}” is partly erased. Empty the trash to finish that.")
            edit.set("sessions.state", [session_id], state)
            edit.record(f"{verb} the session “{name}”")


def _merge(edit: Edit, class_id: int, into: int) -> None:
    names = [_name(edit.db, "classes", each) for each in (class_id, into)]
    # Trashed boxes move too, or restoring their session would bring the old class back.
    boxes = _column(edit.db, "SELECT id FROM boxes WHERE class_id = ?", class_id)
    edit.set("boxes.class_id", boxes, into)
    denials = _column(edit.db, "SELECT id FROM counter_examples WHERE class_id = ?", class_id)
    edit.set("counter_examples.class_id", denials, into)
    edit.record(f"Merge “{names[0]}” into “{names[1]}”")


def _live_boxes(db: sqlite3.Connection, class_id: int) -> list[int]:
    return _column(db, f"SELECT boxes.id FROM {LIVE_BOXES} WHERE class_id = ?", class_id)


def _column(db: sqlite3.Connection, query: str, *values: object) -> list[int]:
    return [value for (value,) in db.execute(query, values)]


def _name(db: sqlite3.Connection, table: str, row_id: int) -> str:
    row = db.execute(f"SELECT name FROM {table} WHERE id = ?", (row_id,)).fetchone()
    if row is None:
        raise UserError(f"That is no longer among the project's {table}.")
    return str(row[0])


def _check_inside_frame(db: sqlite3.Connection, fix: Fix) -> None:
    size = db.execute("SELECT width, height FROM frames WHERE id = ?", (fix.frame_id,)).fetchone()
    if size is None:
        raise UserError("That frame is no longer in the project.")
    box = fix.region.box
    if not box.area or box.intersection(Box(0, 0, *size)) != box:
        raise UserError("A box must have an area, and lie inside its frame.")
