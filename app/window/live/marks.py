"""What each tracked object's box says."""

from collections.abc import Mapping

from PySide6.QtGui import QColor

from app.window.kit.theme import class_color
from app.window.kit.widgets import chance
from app.window.state.workers.pipeline import Snapshot
from app.window.views.overlay import WHITE, Mark
from core.pipeline.result import Track

LOST = QColor("#ff7b5c")


def marks_of(
    snapshot: Snapshot, class_ids: Mapping[str, int], given: Mapping[int, str], selected: int | None
) -> list[Mark]:
    """A name that the user has given to a box goes before the model's."""
    return [
        Mark(
            track.id,
            track.region.box,
            *_wording(track, snapshot, class_ids, given.get(track.id)),
            editable=track.kind != "found",
            selected=track.id == selected,
            lost=track.lost,
        )
        for track in snapshot.view.tracks
    ]


def _wording(
    track: Track, snapshot: Snapshot, class_ids: Mapping[str, int], given: str | None
) -> tuple[str, str, QColor]:
    if track.lost:
        return given or "", "lost", LOST
    if given is not None:
        return given, "labelled", WHITE
    if (naming := snapshot.namings.get(track.id)) is None:
        return "", "", class_color(None)
    if naming.label is None or naming.confidence is None:
        return "", "unknown", class_color(None)
    return naming.label, chance(naming.confidence), class_color(class_ids.get(naming.label, 0))
