"""Compiles streams for the CPU engine, which runs this module as a child process."""

import json
import re
import sys
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from core.engines.cpu import compiled_folder
from core.engines.runtime import compile_for_cpu, openvino
from core.engines.saved import save_network
from core.models.architecture import Architecture, StreamName
from core.models.inputs import stack
from core.models.network import load_stream
from core.models.probes import agreement, probe_inputs
from core.models.streams import Streams, WeightFile
from core.system.errors import UserError

LEAST_AGREEMENT = 0.985
EXACT_STEPS = ["Add", "MaxPool", "AdaptiveAvgPool"]
CHUNK = 7  # pictures in one calibration step
# These layers of DINOv2 read neurons that stand for kinds of things, most of which the probes lack.
UNDERESTIMATED, HEADROOM = re.compile(r"blocks\.(9|10)\.fc2"), 2


@torch.no_grad()
def compile_stream(streams: Streams, name: StreamName) -> None:
    """Save the fastest form that agrees with PyTorch on pictures it was not calibrated on."""
    calibration, check = (
        getattr(stack(probe_inputs(streams.architecture, tables)), name)
        for tables in (range(3), range(3, 4))
    )
    stream = load_stream(streams, name)
    example = torch.from_numpy(check)
    reference = stream(example).numpy()
    exact = openvino.convert_model(
        stream, example_input=example[:2], input=[[-1, *check.shape[1:]]]
    )
    for precision, network in _candidates(exact, calibration):
        request = compile_for_cpu(network)
        if agreement(request.infer(check)[0], reference) >= LEAST_AGREEMENT:
            save_network(request, precision, compiled_folder(streams, name))
            return
    raise UserError(f"the compiled {name} stream disagrees with PyTorch. Train again.")


def _candidates(
    exact: openvino.Model, calibration: NDArray[np.uint8]
) -> Iterator[tuple[str, openvino.Model]]:
    import nncf  # only after OpenVINO's telemetry has been shut out
    from nncf.quantization.range_estimator import RangeEstimatorParametersSet

    chunks = np.array_split(calibration, len(calibration) // CHUNK)
    # Without VNNI, products of 8-bit weights saturate; 7-bit weights leave them room.
    for precision, fix in ("int8", nncf.OverflowFix.DISABLE), ("int7", nncf.OverflowFix.ENABLE):
        settings = nncf.AdvancedQuantizationParameters(
            overflow_fix=fix,
            # NNCF's default of 0.95, and bias correction, both lean too hard on synthetic probes.
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=0.65),
            disable_bias_correction=True,
            activations_range_estimator_params=RangeEstimatorParametersSet.MINMAX,
        )
        quantized = nncf.quantize(
            exact.clone(),
            nncf.Dataset(chunks),
            subset_size=len(chunks),
            model_type=nncf.ModelType.TRANSFORMER,
            # Rounding residual sums and pooled features adds error and saves no time.
            ignored_scope=nncf.IgnoredScope(types=EXACT_STEPS, validate=False),
            advanced_parameters=settings,
        )
        _leave_headroom(quantized)
        # The same processors may lack quick integer kernels altogether.
        if precision == "int8" or _seconds(quantized, chunks[0]) < _seconds(exact, chunks[0]):
            yield precision, quantized
    yield "fp32", exact


def _leave_headroom(network: openvino.Model) -> None:
    """Widen the ranges that real objects would overflow."""
    for layer in network.get_ops():
        if layer.get_type_name() == "MatMul" and UNDERESTIMATED.search(layer.get_friendly_name()):
            _, *limits = layer.input_value(0).get_node().inputs()  # of its FakeQuantize
            for limit in limits:
                wider = limit.get_source_output().get_node().get_data() * np.float32(HEADROOM)
                limit.replace_source_output(openvino.opset13.constant(np.float32(wider)).output(0))


def _seconds(network: openvino.Model, pictures: NDArray[np.uint8]) -> float:
    request = compile_for_cpu(network)
    return min(timeit.repeat(lambda: request.infer(pictures), number=1, repeat=5))


def main(described: str, *names: StreamName) -> None:
    architecture, files = json.loads(described)
    streams = Streams(
        Architecture(**architecture),
        {name: WeightFile(Path(path), digest) for name, (path, digest) in files.items()},
    )
    try:
        for name in names:
            compile_stream(streams, name)
    except (UserError, OSError) as error:
        sys.exit(str(error))
    except (RuntimeError, openvino.frontend.OpConversionFailure) as error:
        backbone, cause = streams.architecture.stream(name).backbone, " ".join(str(error).split())
        sys.exit(f"OpenVINO cannot run {backbone} ({cause:.300}). Choose another backbone.")


if __name__ == "__main__":
    main(*sys.argv[1:])  # type: ignore[arg-type]
