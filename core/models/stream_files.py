"""Making the files of pretrained or tuned streams. Torch is imported only where it must be."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from core.models.architecture import STREAM_NAMES, Architecture, StreamName, StreamSpec
from core.models.sample_set import SampleSet
from core.models.streams import Streams, WeightFile, WeightSource
from core.models.weights import pretrained_file
from core.system.errors import UserError
from core.system.files import replacing
from core.system.folders import cache_folder
from core.system.progress import Progress, quietly

if TYPE_CHECKING:
    from core.models.network import Stream


def pretrained_streams(
    architecture: Architecture,
    progress: Progress = quietly,
    weights: Mapping[StreamName, WeightSource] | None = None,
) -> Streams:
    timm_streams = [name for name in STREAM_NAMES if architecture.stream(name).is_timm]
    if timm_streams:
        from core.models.network import Stream, load_stream
    for name in timm_streams:
        Stream(architecture.stream(name))  # refuses a wrong name or size before any download
    files = {
        name: _untuned(architecture.stream(name), (weights or {}).get(name, "pretrained"), progress)
        for name in STREAM_NAMES
    }
    streams = Streams(architecture, files)
    loaded = {name: load_stream(streams, name) for name in timm_streams}
    return Streams(_with_measures(architecture, loaded), files)


def save_streams(
    start: Streams,
    tuned: Mapping[StreamName, "Stream"],
    folder: Path,
    tuned_on: Iterable[str] = (),
) -> Streams:
    """`start` with the tuned streams in place of its own. The others keep their compiled form."""
    files = dict(start.files)
    for name, stream in tuned.items():
        files[name] = _saved(stream, folder / f"{name}.safetensors")
    return Streams(_with_measures(start.architecture, tuned), files, SampleSet.of(tuned_on))


def _with_measures(
    architecture: Architecture, streams: Mapping[StreamName, "Stream"]
) -> Architecture:
    for name, stream in streams.items():
        if stream.spec.is_timm:
            from core.models.network import measure

            spec = stream.spec.model_copy(update={"measured": measure(stream, architecture, name)})
            architecture = architecture.model_copy(update={name: spec})
    return architecture


def _untuned(spec: StreamSpec, source: WeightSource, progress: Progress) -> WeightFile:
    if source == "pretrained":
        source = pretrained_file(spec.backbone, progress)
    if isinstance(source, Path):
        if not source.is_file():
            raise UserError(f"There is no weights file {source}.")
        # A timm model is saved anew, with the mean and deviation that timm gives it today.
        if source.suffix.lower() == ".safetensors" and not spec.is_timm:
            return WeightFile.at(source)
    origin = source if isinstance(source, str) else WeightFile.at(source).digest
    name = spec.backbone.replace("/", "-")
    path = cache_folder() / "streams" / f"{name}-{spec.size}-{origin}.safetensors"
    if path.exists():
        return WeightFile.at(path)

    import torch

    from core.models.network import build_stream

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return _saved(build_stream(spec, source), path)


def _saved(stream: "Stream", path: Path) -> WeightFile:
    size = sum(tensor.nbytes for tensor in stream.state_dict().values())
    with replacing(path, size) as scratch:
        stream.save(scratch)
    return WeightFile.at(path)
