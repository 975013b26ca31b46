"""The whole model as one ONNX file, from the networks' inputs to the app's scores."""

import json
import warnings
from dataclasses import fields

import onnx
import torch

from core.models import cues, definition
from core.models.architecture import STREAM_NAMES
from core.models.head_module import HeadModule
from core.models.heads import Scores
from core.models.inputs import Batch
from core.models.model import Model
from core.models.network import load_stream
from core.system.errors import UserError

OPSET = 18
MAX_BYTES = 2_000_000_000
OUTPUTS = ["fused", "color_scores", "depth_scores", *(each.name for each in fields(Scores)[3:])]


class _Whole(torch.nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.color, self.depth = (load_stream(model.streams, name) for name in STREAM_NAMES)
        self.heads = HeadModule(model.heads)

    def forward(
        self, color: torch.Tensor, depth: torch.Tensor, cues: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        return self.heads(self.color(color), self.depth(depth), cues)


def as_onnx(model: Model) -> bytes:
    """Class names, preprocessing settings and the definition travel as JSON in the metadata."""
    architecture = model.streams.architecture
    if sum(file.verified().stat().st_size for file in model.streams.files.values()) > MAX_BYTES:
        raise UserError("The networks are too large for one ONNX file, which holds up to 2 GB.")
    pictures = [
        torch.zeros(2, *architecture.stream(name).input_shape, dtype=torch.uint8)
        for name in STREAM_NAMES
    ]
    objects = {0: torch.export.Dim("objects")}
    try:
        with warnings.catch_warnings(action="ignore"):  # about the exporter's own internals
            program = torch.onnx.export(
                _Whole(model).eval(),
                (*pictures, torch.ones(2, cues.COUNT)),
                input_names=Batch._fields,
                output_names=OUTPUTS,
                dynamic_shapes=[objects] * len(Batch._fields),
                opset_version=OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        names = f"{architecture.color.backbone} with {architecture.depth.backbone}"
        cause = " ".join(str(error.__cause__ or error).split())
        raise UserError(f"PyTorch cannot export {names} to ONNX: {cause:.300}") from error
    assert program is not None
    graph = program.model_proto
    metadata = {
        "classes": json.dumps(model.heads.classes),
        "preprocessing": architecture.model_dump_json(),
        "definition": json.dumps(definition.of_model(architecture)),
    }
    onnx.helper.set_model_props(graph, metadata)
    return graph.SerializeToString()
