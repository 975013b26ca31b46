"""Results as the JSON lines that other programs read. Their fields are a promised interface."""

import json
import time
from collections.abc import Iterable, Iterator

from core.frame import Frame
from core.pipeline.pipeline import Pipeline
from core.pipeline.result import Naming, SceneView, Track

DIGITS = 4


def json_lines(
    frames: Iterable[Frame | None], pipeline: Pipeline, count: int | None = None
) -> Iterator[str]:
    """A line for each of up to `count` frames, and for each None of a stalled camera."""
    index = done = 0
    for frame in frames:
        if frame is None:
            pipeline.scene.interrupt()
            yield _line(
                index, time.time(), "stalled", SceneView(to_world=pipeline.scene.to_world), []
            )
            continue
        index, result = frame.index, pipeline.step(frame)
        objects = [_object(track, result.namings[track.id]) for track in result.view.tracks]
        yield _line(index, frame.time_s, "ok", result.view, objects)
        if (done := done + 1) == count:
            return


def _line(index: int, time_s: float, status: str, view: SceneView, objects: list[object]) -> str:
    fields = {"frame": index, "time": time_s, "status": status, "coordinates": view.coordinates}
    why = {"why_empty": view.why_empty} if view.why_empty else {}
    return json.dumps({**fields, "objects": objects, **why}, allow_nan=False)


def _object(track: Track, naming: Naming) -> object:
    return {
        "id": track.id,
        "box": [int(side) for side in track.region.box],
        "label": naming.label,
        "confidence": naming.confidence and round(naming.confidence, DIGITS),
        "scores": {name: round(score, DIGITS) for name, score in naming.fused.items()},
        "position_m": _rounded(track.position_m),
        "size_m": _rounded(track.size_m),
        "trust": dict(zip(("color", "depth"), _rounded(naming.trust) or (), strict=True)),
    }


def _rounded(values: Iterable[float] | None) -> list[float] | None:
    return None if values is None else [round(float(value), DIGITS) for value in values]
