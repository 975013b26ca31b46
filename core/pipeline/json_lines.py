"""Results as the JSON lines that other programs read. Their fields are a promised interface."""

import json
import time
from collections.abc import Iterable
from typing import Any

from core.frame import Box, Region
from core.pipeline.result import Naming, Result, Track
from core.run_lengths import run_lengths

DIGITS = 4

Fields = dict[str, Any]


def json_line(result: Result, with_masks: bool = False) -> str:
    return json.dumps(fields_of(result, with_masks), allow_nan=False)


def fields_of(result: Result, with_masks: bool = False) -> Fields:
    frame, view, now = result.frame, result.view, time.time()
    objects = [_object(track, result.namings.get(track.id)) for track in view.tracks]
    if with_masks:
        for each, track in zip(objects, view.tracks, strict=True):
            each["mask"] = _mask(track.region, frame.bounds)
    return {
        "frame": frame.index,
        "time": now if result.is_stall else frame.time_s,
        "output_time": now,
        "status": "stalled" if result.is_stall else "ok",
        "coordinates": view.coordinates,
        "model": result.model and result.model.card.id,
        "plane": _rounded(view.plane),
        "objects": objects,
        **({"why_empty": view.why_empty} if view.why_empty else {}),
    }


def _object(track: Track, naming: Naming | None) -> Fields:
    trust = _rounded(naming.trust) if naming else None
    return {
        "id": track.id,
        "box": [int(side) for side in track.region.box],
        "label": naming and naming.label,
        "confidence": naming and naming.confidence and round(naming.confidence, DIGITS),
        "scores": {k: round(score, DIGITS) for k, score in naming.fused.items()} if naming else {},
        "position_m": _rounded(track.position_m),
        "orientation": _rounded(track.orientation, 6),  # so that it stays a unit quaternion
        "size_m": _rounded(track.size_m),
        "depth_coverage": round(track.depth_coverage, 2),
        "trust": trust and dict(zip(("color", "depth"), trust, strict=True)),
    }


def _mask(region: Region, bounds: Box) -> Fields | None:
    if region.mask is None:
        return None
    counts = run_lengths(region.mask, region.box, bounds)
    return {"size": [bounds.height, bounds.width], "counts": counts}


def _rounded(values: Iterable[float] | None, digits: int = DIGITS) -> list[float] | None:
    return None if values is None else [round(float(value), digits) for value in values]
