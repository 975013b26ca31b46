"""The tables of project.sqlite.

Released projects hold these statements word for word, and are checked against them when opened.
So none of them ever changes: a new format adds tables, which start empty in an older project.
"""

APPLICATION_ID = int.from_bytes(b"FuSi")

_FORMAT_1 = (
    """CREATE TABLE project (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    revision INTEGER NOT NULL,
    settings TEXT NOT NULL
) STRICT""",
    """CREATE TABLE classes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL
) STRICT""",
    """CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    created REAL NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('kept', 'trashed', 'erasing'))
) STRICT""",
    """CREATE TABLE frames (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    time REAL NOT NULL,
    color_suffix TEXT,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    fx REAL NOT NULL,
    fy REAL NOT NULL,
    cx REAL NOT NULL,
    cy REAL NOT NULL,
    digest TEXT NOT NULL,
    UNIQUE (session_id, number)
) STRICT""",
    """CREATE TABLE boxes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    frame_id INTEGER NOT NULL REFERENCES frames ON DELETE CASCADE,
    class_id INTEGER NOT NULL REFERENCES classes,
    deleted INTEGER NOT NULL,
    key TEXT NOT NULL,
    x0 INTEGER NOT NULL,
    y0 INTEGER NOT NULL,
    x1 INTEGER NOT NULL,
    y1 INTEGER NOT NULL,
    mask BLOB,
    CHECK (0 <= x0 AND x0 < x1 AND 0 <= y0 AND y0 < y1)
) STRICT""",
    "CREATE INDEX boxes_by_frame ON boxes (frame_id, deleted, class_id)",
    """CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    description TEXT NOT NULL,
    undone INTEGER NOT NULL
) STRICT""",
    """CREATE TABLE changes (
    edit_id INTEGER NOT NULL REFERENCES edits ON DELETE CASCADE,
    step INTEGER NOT NULL,
    field TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    value ANY NOT NULL,
    PRIMARY KEY (edit_id, step)
) STRICT, WITHOUT ROWID""",
)

_FORMAT_2 = (
    """CREATE TABLE scopes (
    id INTEGER PRIMARY KEY REFERENCES classes,
    scope TEXT NOT NULL CHECK (scope IN ('auto', 'object', 'kind'))
) STRICT""",
    """CREATE TABLE model_labels (
    id INTEGER PRIMARY KEY REFERENCES boxes ON DELETE CASCADE,
    reviewed INTEGER NOT NULL
) STRICT""",
    """CREATE TABLE counter_examples (
    id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    class_id INTEGER REFERENCES classes,
    key TEXT NOT NULL,
    x0 INTEGER NOT NULL,
    y0 INTEGER NOT NULL,
    x1 INTEGER NOT NULL,
    y1 INTEGER NOT NULL,
    mask BLOB,
    CHECK (0 <= x0 AND x0 < x1 AND 0 <= y0 AND y0 < y1)
) STRICT""",
)

STATEMENTS = {1: _FORMAT_1, 2: _FORMAT_1 + _FORMAT_2}  # by format
FORMAT_VERSION = max(STATEMENTS)


def lacking(version: int) -> tuple[str, ...]:
    """The statements that bring a project of this format up to date."""
    return STATEMENTS[FORMAT_VERSION][len(STATEMENTS[version]) :]
