"""What models of format 1 leave unsaid or name otherwise. These values never change."""

from collections.abc import Mapping
from typing import Any

from core.models.architecture import Architecture
from core.models.definition import Definition
from core.models.model import ModelCard
from core.project.project import Project


def renamed(card: Mapping[str, Any]) -> dict[str, Any]:
    return {"backpropagated" if key == "adopted" else key: each for key, each in card.items()}


def definition(architecture: Architecture) -> Definition:
    specs = architecture.color, architecture.depth
    parts = ["crops", "cues", "heads"]
    parts += [f"encoding.{spec.encoding}" for spec in specs]
    parts += [f"network.{spec.backbone}" for spec in specs]
    if architecture.metric_size or any(spec.mask or spec.focus or spec.margin for spec in specs):
        parts.append("masks")
    scales = {"odds_at_threshold": 1.5, "familiarity_scale": 0.035, "strictness_range": 0.4}
    return {**dict.fromkeys(parts, 1), **scales}


def was_refitted(card: ModelCard) -> bool:
    return card.recipe.endswith(" + taught")


def left_out(card: ModelCard, project: Project) -> tuple[int, ...]:
    """The classes that were there when it was trained, and that it does not know."""
    if was_refitted(card):
        return ()
    known = {each.id for each in card.classes}
    if not (lacking := {each.name: each.id for each in project.classes() if each.id not in known}):
        return ()
    earlier = [each for each in project.sessions() if each.created < card.created.timestamp()]
    labels = {sample.label for session in earlier for sample in project.samples(session.id)}
    return tuple(number for name, number in lacking.items() if name in labels)
