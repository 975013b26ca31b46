"""Compiles the segmenter for the CPU, in a child process whose memory goes when it ends."""

import sys
from pathlib import Path

import torch

from core.engines.runtime import compile_for_cpu, has_bf16, openvino
from core.engines.sam import TorchSegmenter
from core.engines.saved import save_network
from core.engines.segmenters import PARTS, OpenVinoSegmenter, agrees, compiled_folder
from core.finding.segmenter import SIDE
from core.system.errors import UserError


@torch.no_grad()
def compile_segmenter(weights: Path) -> None:
    """Save the fastest form that agrees with PyTorch."""
    reference = TorchSegmenter(weights)
    networks = _converted(reference)
    for precision in ["bf16"] * has_bf16() + ["fp32"]:
        precisions = precision, "fp32", precision
        requests = list(map(compile_for_cpu, networks, precisions))
        if agrees(OpenVinoSegmenter(requests, precision), reference):
            for part, request, own in zip(PARTS, requests, precisions, strict=True):
                save_network(request, own, compiled_folder(part))
            return
    raise UserError("it disagrees with PyTorch.")


def _converted(reference: TorchSegmenter) -> list[openvino.Model]:
    picture, points = torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8), torch.zeros(5, 2, 3)
    embedding, prompts = reference.encoder(picture), reference.prompter(points)
    shapes = [list(each.shape) for each in embedding]
    parts = (
        (reference.encoder, (picture,), [list(picture.shape)]),
        (reference.prompter, (points,), [[-1, -1, 3]]),
        (reference.decoder, (*embedding, prompts), [*shapes, [1, -1, -1, prompts.shape[-1]]]),
    )
    return [
        openvino.convert_model(torch.jit.trace(part, example, check_trace=False), input=shapes)
        for part, example, shapes in parts
    ]


if __name__ == "__main__":
    try:
        compile_segmenter(Path(sys.argv[1]))
    except (UserError, OSError) as error:
        sys.exit(str(error))
