"""OpenVINO, imported so that it cannot send telemetry, and the one way that we run it."""

import os
import sys

# OpenVINO and NNCF each fall back to a stub that does nothing when this import fails.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402


def compile_for_cpu(network: openvino.Model, precision: str = "") -> openvino.InferRequest:
    return (
        openvino.Core().compile_model(network, "CPU", _settings(precision)).create_infer_request()
    )


def export_compiled(request: openvino.InferRequest) -> bytes:
    """Importing this takes a quarter of the time that compiling does."""
    return request.get_compiled_model().export_model().getvalue()


def import_compiled(exported: bytes, precision: str) -> openvino.InferRequest:
    return (
        openvino.Core().import_model(exported, "CPU", _settings(precision)).create_infer_request()
    )


def has_bf16() -> bool:
    return "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def this_machine() -> list[str | None]:
    """What a compiled network depends on, besides its weights."""
    processor = openvino.Core().get_property("CPU", "FULL_DEVICE_NAME")
    return [openvino.get_version(), processor, os.environ.get("ONEDNN_MAX_CPU_ISA")]


def _settings(precision: str) -> dict[str, object]:
    return {
        # Between int8 layers, bf16 costs more than it saves.
        "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
        "ENABLE_CPU_PINNING": False,  # capture, tracking and drawing need the cores too
    }
