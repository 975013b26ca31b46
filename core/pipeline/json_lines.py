"""The JSON lines that other programs read. Their fields are a promised interface."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence

from core.frame import Box, Frame
from core.pipeline.recognizer import Naming, Recognizer
from core.pipeline.result import Track
from core.pipeline.scene import Scene
from core.project.scene_settings import SceneSettings

DIGITS = 4


def json_lines(
    frames: Iterable[Frame | None],
    recognizer: Recognizer,
    settings: SceneSettings,
    boxes: Sequence[Box] = (),
    count: int | None = None,
) -> Iterator[str]:
    """A line for each frame, and for each None of a stalled camera. Boxes turn finding off."""
    scene = Scene(settings.model_copy(update={"find": not boxes}))
    for box in boxes:
        scene.pin(box)
    coordinates = "world" if settings.transform else "camera"
    index = done = 0
    for frame in frames:
        if frame is None:
            # Anything may be in view when the camera comes back.
            scene.reset()
            recognizer.forget()
            yield _line(index, time.time(), "stalled", coordinates, [])
            continue
        index, tracks = frame.index, scene.update(frame).tracks
        namings = recognizer.name(frame, tracks)
        objects = [_object(track, namings[track.id]) for track in tracks]
        yield _line(index, frame.time_s, "ok", coordinates, objects)
        if (done := done + 1) == count:
            return


def _line(index: int, time_s: float, status: str, coordinates: str, objects: list[object]) -> str:
    fields = {"frame": index, "time": time_s, "status": status, "coordinates": coordinates}
    return json.dumps({**fields, "objects": objects}, allow_nan=False)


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
