"""OpenVINO, imported so that it cannot send telemetry, and the one way that we run it."""

import sys

# OpenVINO and NNCF each fall back to a stub that does nothing when this import fails.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402

SETTINGS = {
    "INFERENCE_PRECISION_HINT": "f32",  # between int8 layers, bf16 costs more than it saves
    "ENABLE_CPU_PINNING": False,  # capture, tracking and drawing need the cores too
}


def compile_for_cpu(network: openvino.Model) -> openvino.InferRequest:
    return openvino.Core().compile_model(network, "CPU", SETTINGS).create_infer_request()


def export_compiled(request: openvino.InferRequest) -> bytes:
    """Importing this takes a quarter of the time that compiling does."""
    return request.get_compiled_model().export_model().getvalue()


def import_compiled(exported: bytes) -> openvino.InferRequest:
    return openvino.Core().import_model(exported, "CPU", SETTINGS).create_infer_request()
