"""The CPU engine: streams quantised to int8 once, then run by OpenVINO without torch."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from core.engines import compiled
from core.engines.engine import AnyBatch, Engine
from core.engines.runtime import openvino, this_machine
from core.engines.saved import UNUSABLE, load_network
from core.frame import Floats
from core.models import definition
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.streams import Streams
from core.system.errors import UserError
from core.system.processes import run_module
from core.system.progress import Progress


class CpuEngine(Engine):
    def __init__(self, streams: Streams, progress: Progress) -> None:
        super().__init__(streams)
        self._requests: dict[StreamName, openvino.InferRequest] = {}
        self._precisions: dict[StreamName, str] = {}
        missing: list[StreamName] = []
        for name in STREAM_NAMES:
            try:
                self._load(name)
            except UNUSABLE:
                missing.append(name)
        if missing:
            _compile(streams, missing, progress)
        for name in missing:
            self._load(name)
        precisions = dict.fromkeys(self._precisions[name] for name in STREAM_NAMES)
        self.name = f"CPU (OpenVINO {' + '.join(precisions)})"

    def _load(self, name: StreamName) -> None:
        folder = compiled_folder(self.streams, name)
        self._requests[name], self._precisions[name] = load_network(folder)

    def _run(self, batch: AnyBatch, names: Sequence[StreamName]) -> dict[StreamName, Floats]:
        # Side by side, one stream fills the moments when the other leaves a core idle.
        *others, last = reversed(names)
        for name in others:
            self._requests[name].start_async(getattr(batch, name), share_inputs=True)
        try:
            # `Crops` makes these as they are read, and leaves a core to the others meanwhile.
            pictures, _cues = getattr(batch, last), batch.cues
            self._requests[last].infer(pictures, share_inputs=True)
        finally:
            for name in others:
                self._requests[name].wait()
        return {name: self._requests[name].get_output_tensor().data.copy() for name in names}


def compiled_folder(streams: Streams, name: StreamName) -> Path:
    """Whether int8 is exact enough depends on the processor, so that is part of the key."""
    spec = streams.architecture.stream(name)
    variant = definition.short_name(spec.model_dump(), definition.of_stream(spec), *this_machine())
    return compiled.folder_for(streams.files[name].digest, variant)


def _compile(streams: Streams, missing: list[StreamName], progress: Progress) -> None:
    """In a process of its own, which takes torch's memory with it when it ends."""
    for name in missing:
        streams.files[name].verified()
    files = {name: (each.path, each.digest) for name, each in streams.files.items()}
    described = TypeAdapter(object).dump_json([streams.architecture, files]).decode()
    activity = "Tuning the networks for this processor (once)"
    try:
        # Not nice, since nothing is recognised until it is done.
        run_module(
            "core.engines.quantize",
            described,
            *missing,
            activity=activity,
            progress=progress,
            nice=False,
        )
    except UserError as error:
        raise UserError(f"The networks could not be compiled: {error}") from error
