"""Running the segmenter: by OpenVINO without torch on a CPU, and in half precision on a GPU."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.engines import compiled
from core.engines.runtime import openvino, this_machine
from core.engines.saved import UNUSABLE, load_network
from core.finding.segmenter import SIDE, Embedding, Outline, Prompt, Segmenter
from core.frame import Floats
from core.models import definition
from core.models.probes import probe_table
from core.models.weights import published_file
from core.system.errors import UserError
from core.system.processes import run_module
from core.system.progress import Progress

NAME, SOURCE = "sam2.1_tiny", "facebook/sam2.1-hiera-tiny"
PARTS = "encoder", "prompter", "decoder"
LEAST_OVERLAP = 0.97


class OpenVinoSegmenter(Segmenter):
    def __init__(self, requests: list[openvino.InferRequest], precision: str) -> None:
        super().__init__()
        self.name = f"CPU (OpenVINO {precision})"
        self._encoder, self._prompter, self._decoder = requests

    def _embed(self, pictures: NDArray[np.uint8]) -> Embedding:
        return self._encoder.infer(pictures, share_inputs=True).to_tuple()

    def _decode(self, embedding: Embedding, points: Floats) -> tuple[Floats, Floats]:
        prompts = self._prompter.infer(points)[0]
        return self._decoder.infer([*embedding, prompts], share_inputs=True).to_tuple()


def on_cpu(progress: Progress) -> Segmenter:
    try:
        return _compiled()
    except UNUSABLE:
        weights = published_file(NAME, SOURCE, progress)
    activity = "Tuning the segmenter for this processor (once)"
    try:
        run_module(
            "core.engines.compile_sam", weights, activity=activity, progress=progress, nice=False
        )
    except UserError as error:
        raise UserError(f"The segmenter could not be compiled: {error}") from error
    return _compiled()


def on_gpu(progress: Progress) -> Segmenter:
    """Raises RuntimeError where the GPU fails, or gives other answers than fp32 on the CPU."""
    from core.engines.sam import TorchSegmenter

    weights = published_file(NAME, SOURCE, progress)
    segmenter = TorchSegmenter(weights, "cuda", half=True)
    if not agrees(segmenter, TorchSegmenter(weights)):
        raise RuntimeError("in half precision the segmenter disagrees with the fp32 reference")
    return segmenter


def agrees(segmenter: Segmenter, reference: Segmenter) -> bool:
    frame, regions = probe_table(3)
    prompts = [Prompt(region.box) for region in regions]
    ours, theirs = (
        np.array([_best(three).logits > 0 for three in each.outlines(prompts)])
        for each in (segmenter.look_at(frame.rgb), reference.look_at(frame.rgb))
    )
    return (ours & theirs).sum() > LEAST_OVERLAP * (ours | theirs).sum()


def _best(readings: list[Outline]) -> Outline:
    """The others are often undecided, and so change with any rounding."""
    return max(readings, key=lambda each: each.quality)


def compiled_folder(part: str) -> Path:
    return compiled.folder_for(NAME, definition.short_name(part, PARTS, SIDE, *this_machine()))


def _compiled() -> Segmenter:
    requests, precisions = zip(*(load_network(compiled_folder(p)) for p in PARTS), strict=True)
    return OpenVinoSegmenter(list(requests), precisions[0])
