"""What a model's scores depend on, besides its architecture, its weights and its heads' tensors.

A model records its definition. One that differs from today's has its heads refitted before use.
"""

import hashlib
import json
from collections.abc import Mapping

from core.models import heads
from core.models.architecture import Architecture, StreamSpec

Definition = Mapping[str, int | float]

# Raise a part's number whenever it gives other results. tests/core/models/test_pinned.py notices.
REVISIONS = {
    "crops": 2,  # inputs.py, upright.py and cropping.py
    "masks": 2,  # of a bare box: outlining.py and masks.py in core/finding, and what they call
    "cues": 2,  # cues.py, shape.py, chords.py and palette.py
    "heads": 2,  # which tensors heads.py and likeness.py read, and what they do with them
    "encoding.rgb": 1,
    "encoding.gray": 1,
    "encoding.jet": 1,
    "encoding.normals": 1,
    "encoding.hha": 1,
    "encoding.metric_normals": 1,
    "network.dinov2_small": 2,  # each with the normalisation in network.py
    "network.resnet18": 1,
    "network.vgg16": 1,
    "network.alexnet": 1,
    "network.alexnet_gray": 1,
    "network.timm": 1,  # how any timm model is fed and pooled
}


def of_stream(spec: StreamSpec) -> Definition:
    network = "timm" if spec.is_timm else spec.backbone
    parts = ["crops", f"encoding.{spec.encoding}", f"network.{network}"]
    return {part: REVISIONS[part] for part in parts + ["masks"] * spec.needs_mask}


def of_features(architecture: Architecture) -> Definition:
    """Only the parts that it uses, so that a change to one leaves the other models alone."""
    cues = {part: REVISIONS[part] for part in ["cues"] + ["masks"] * architecture.metric_size}
    return {**of_stream(architecture.color), **of_stream(architecture.depth), **cues}


def of_model(architecture: Architecture) -> Definition:
    return {
        **of_features(architecture),
        "heads": REVISIONS["heads"],
        "odds_at_threshold": heads.ODDS_AT_THRESHOLD,
        "strictness_range": heads.STRICTNESS_RANGE,
    }


def short_name(*content: object) -> str:
    """For the file or folder that belongs to a definition, and to whatever else JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
