"""Each sample's encoded picture, made once and kept on disk so that memory stays bounded."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import groupby
from os import cpu_count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.frame import Floats, Frame, Picture
from core.models.architecture import StreamName, StreamSpec
from core.models.inputs import canvas
from core.models.upright import upright
from core.samples import Sample
from core.system.disk import keep_reserve
from core.system.progress import Progress

CHUNK = 128  # samples in memory at once


@dataclass(frozen=True)
class Canvases:
    """Row n of the file is sample n's canvas. It is mapped afresh for each read, so that no
    page stays resident."""

    path: Path
    shape: tuple[int, ...]

    def read_into(self, pictures: NDArray[np.uint8], rows: NDArray[np.intp]) -> None:
        stored = np.memmap(self.path, np.uint8, "r").reshape(-1, *self.shape)
        np.take(stored, rows, axis=0, out=pictures, mode="clip")  # "raise" would copy twice

    def mean(self, rows: NDArray[np.intp]) -> Floats:
        total = np.zeros(self.shape, np.uint64)
        pictures = np.empty((CHUNK, *total.shape), np.uint8)
        for start in range(0, len(rows), CHUNK):
            chunk = rows[start : start + CHUNK]
            self.read_into(pictures[: len(chunk)], chunk)
            total += pictures[: len(chunk)].sum(axis=0, dtype=np.uint32)
        return (total[..., :3] / len(rows)).astype(np.float32)


def encode_all(
    samples: Sequence[Sample], stream: StreamName, spec: StreamSpec, path: Path, progress: Progress
) -> Canvases:
    def encode(of_one_frame: list[Sample]) -> list[Picture]:
        frame = frame_for(stream, of_one_frame[0])
        return [canvas(*upright(frame, sample.region(frame)), spec) for sample in of_one_frame]

    path.unlink(missing_ok=True)  # left by a run that was killed
    example = encode([samples[0]])[0]
    with path.open("xb") as file, ThreadPoolExecutor(cpu_count()) as pool:
        for start in range(0, len(samples), CHUNK):
            progress(f"Encoding the {stream} samples", start, len(samples))
            keep_reserve(path, (len(samples) - start) * example.nbytes)
            for pictures in pool.map(encode, _by_frame(samples[start : start + CHUNK])):
                file.writelines(picture.tobytes() for picture in pictures)
    return Canvases(path, example.shape)


def frame_for(stream: StreamName, sample: Sample) -> Frame:
    """The sample's frame, without decoding colour that the stream will not see."""
    return (sample.files if stream == "color" else replace(sample.files, color=None)).load()


def _by_frame(samples: Sequence[Sample]) -> Iterator[list[Sample]]:
    return (list(group) for _, group in groupby(samples, key=lambda sample: sample.files))
