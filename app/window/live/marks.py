"""What each tracked object's box says."""

from collections.abc import Mapping

from PySide6.QtGui import QColor

from app.window.kit.theme import class_color
from app.window.kit.widgets import chance
from app.window.state.workbench import Workbench
from app.window.state.workers.pipeline import Snapshot
from app.window.views.overlay import WHITE, Mark
from app.window.views.wireframe import wireframe_of
from core.pipeline.result import Track

LOST = QColor("#ff7b5c")


def marks_of(bench: Workbench) -> list[Mark]:
    """A name that the user has given to a box goes before the model's."""
    snapshot, boxes, choices = bench.live.snapshot, bench.boxes, bench.view_choices
    class_ids, frame, marks = bench.projects.overview.class_ids, bench.live.frame(), []
    for track in snapshot.view.tracks:
        text, note, color = _wording(track, snapshot, class_ids, boxes.names.get(track.id))
        editable, selected = track.kind != "found", track.id == boxes.selected_id
        if "hide unknown" in choices and not (text or editable or selected):
            continue
        if track.id in snapshot.drawn:
            drawn = "drawn, not sent" if bench.outputs.outlets else "drawn"
            note = f"{note} · {drawn}" if note else drawn
        wireframe = None
        if frame and "3d boxes" in choices:
            wireframe = wireframe_of(track, snapshot.view.to_world, frame.intrinsics)
        looks = text, note, color, editable, selected, track.lost, wireframe
        outline = None if track.region.mask is None else track.region
        marks.append(Mark(track.id, track.region.box, *looks, outline))
    return marks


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
