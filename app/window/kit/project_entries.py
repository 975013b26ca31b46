"""How classes and sessions are worded, in the main window and in the review alike."""

import time

from app.window.kit.entry_list import Entry
from app.window.kit.theme import icon
from core.project.contents import ClassInfo, SessionInfo
from core.system.wording import counted

SESSION_ICONS = {
    "taught": "school-outline",
    "imported": "import",
    "corrected": "check-circle-outline",
}
SCOPE_MARKS = {"auto": "", "object": "one object · ", "kind": "a kind · "}


def class_counts(info: ClassInfo) -> str:
    counts = f"{counted(info.count, 'sample')} · {counted(info.sessions, 'session')}"
    return SCOPE_MARKS[info.scope] + counts


def session_entry(session: SessionInfo) -> Entry:
    counts = f"{counted(session.frames, 'frame')} · {counted(session.samples, 'sample')}"
    if session.model_labelled:
        counts = f"{session.model_labelled:,} to review · {counts}"
    picture = icon(SESSION_ICONS.get(session.kind, "filmstrip"))
    more = f"{session.kind.capitalize()} {when(session.created)}"
    return Entry(session.id, session.name, counts, picture, more)


def when(unix_time: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(unix_time))
