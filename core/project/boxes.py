"""Putting labelled boxes into the database."""

import sqlite3
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from core import images
from core.frame import Box, Region
from core.project.catalog import LIVE_BOXES
from core.project.history import Edit, class_ids
from core.project.names import class_key, clean_name


@dataclass(frozen=True)
class NewBox:
    label: str
    box: Box
    mask: bytes | None
    key: str
    model_labelled: bool = False

    @classmethod
    def of(
        cls, label: str, region: Region, key: str | None = None, model_labelled: bool = False
    ) -> Self:
        mask = None if region.mask is None else images.encode_mask(region.mask)
        return cls(label, Box(*map(int, region.box)), mask, key or uuid.uuid4().hex, model_labelled)


class BoxInserter:
    """Lives for one transaction, and creates classes as their names first appear."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._class_ids = class_ids(db)

    def class_id(self, name: str) -> int:
        key = class_key(name)
        if key not in self._class_ids:
            query = "INSERT INTO classes VALUES (NULL, ?) RETURNING id"
            (self._class_ids[key],) = self._db.execute(query, (clean_name(name),)).fetchone()
        return self._class_ids[key]

    def respell(self, labels: Iterable[str], edit: Edit) -> None:
        """A class without samples is gone for the user, so its old spelling must not come back."""
        query = f"""SELECT id FROM classes WHERE id = ?1 AND CASE name WHEN ?2 THEN FALSE
            ELSE NOT EXISTS (SELECT 1 FROM {LIVE_BOXES} WHERE class_id = ?1) END"""
        names: dict[int, str] = {}
        for label in labels:
            names.setdefault(self.class_id(label), clean_name(label))
        for class_id, name in names.items():
            if self._db.execute(query, (class_id, name)).fetchone():
                edit.set("classes.name", [class_id], name)

    def insert(self, frame_id: int, new: NewBox, *, deleted: bool = False) -> int:
        (box_id,) = self._db.execute(
            "INSERT INTO boxes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (frame_id, self.class_id(new.label), deleted, new.key, *new.box, new.mask),
        ).fetchone()
        if new.model_labelled:
            self._db.execute("INSERT INTO model_labels VALUES (?, FALSE)", (box_id,))
        return box_id
