"""Putting labelled boxes into the database."""

import sqlite3
import uuid
from dataclasses import dataclass
from typing import Self

from core import images
from core.frame import Box, Region
from core.project.history import class_ids
from core.project.names import class_key, clean_name


@dataclass(frozen=True)
class NewBox:
    label: str
    box: Box
    mask: bytes | None
    key: str

    @classmethod
    def of(cls, label: str, region: Region, key: str | None = None) -> Self:
        mask = None if region.mask is None else images.encode_mask(region.mask)
        return cls(label, Box(*map(int, region.box)), mask, key or uuid.uuid4().hex)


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

    def insert(self, frame_id: int, new: NewBox, *, deleted: bool = False) -> int:
        (box_id,) = self._db.execute(
            "INSERT INTO boxes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (frame_id, self.class_id(new.label), deleted, new.key, *new.box, new.mask),
        ).fetchone()
        return box_id
