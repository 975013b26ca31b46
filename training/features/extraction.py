"""The streams' features of labelled samples, computed once and kept in a cache."""

import os
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from core.engines.choice import open_segmenter
from core.engines.engine import Engine
from core.images import DamagedImage
from core.models import cues, inputs
from core.models.architecture import STREAM_NAMES
from core.models.heads import Features
from core.project.project import Project
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from training.features.cache import FeatureCache
from training.features.outlines import lacks_mask, outlined

CHUNK = 16  # samples that one thread decodes and runs at a time
MOST_THREADS = 8


@dataclass(frozen=True)
class Extraction:
    samples: list[Sample]  # those that could be read
    features: Features
    skipped: list[str]  # a reason for each unreadable file


def feature_cache(project: Project) -> Path:
    return project.folder / "cache"


def extract(
    samples: Sequence[Sample],
    engine: Engine,
    cache_folder: Path | None = None,
    progress: Progress = quietly,
) -> Extraction:
    architecture = engine.streams.architecture
    widths = [architecture.stream(name).width for name in STREAM_NAMES]
    table = np.zeros((len(samples), sum(widths) + cues.COUNT), np.float32)
    skipped: dict[str, None] = {}
    with closing(FeatureCache(cache_folder, engine)) as cache:
        found = cache.fill(table, [sample.key for sample in samples])
        missing = np.flatnonzero(~found).tolist()
        with closing(_computed(samples, missing, engine, skipped, progress)) as chunks:
            for rows, features in chunks:
                table[rows], found[rows] = np.hstack(features.arrays()), True
                cache.keep(table[rows], [samples[row].key for row in rows])
    readable = [sample for sample, is_found in zip(samples, found, strict=True) if is_found]
    columns = np.hsplit(table if found.all() else table[found], np.cumsum(widths))
    return Extraction(readable, Features(*columns), list(skipped))


def sample_features(
    samples: Sequence[Sample],
    engine: Engine,
    cache_folder: Path | None = None,
    progress: Progress = quietly,
) -> Features:
    """One row for every sample, for callers that cannot do without any."""
    extraction = extract(samples, engine, cache_folder, progress)
    if extraction.skipped:
        raise UserError(extraction.skipped[0])
    return extraction.features


def _computed(
    samples: Sequence[Sample],
    missing: list[int],
    engine: Engine,
    skipped: dict[str, None],
    progress: Progress,
) -> Generator[tuple[list[int], Features]]:
    """Threads decode and crop while one of them has the engine."""
    architecture = engine.streams.architecture
    if architecture.needs_mask and any(lacks_mask(samples[row]) for row in missing):
        open_segmenter(engine.device, progress)

    def compute(chunk: list[int]) -> tuple[list[int], Features | None]:
        prepared = {}
        for files, rows in groupby(chunk, key=lambda row: samples[row].files):
            with _noting_damage(skipped):
                frame, regions = files.load(), {}
                for row in rows:
                    with _noting_damage(skipped):  # of a mask, which spoils no other sample
                        regions[row] = samples[row].region(frame)
                if architecture.needs_mask:
                    masked = outlined(frame, list(regions.values()), engine.device)
                    regions = dict(zip(regions, masked, strict=True))
                for row, region in regions.items():
                    prepared[row] = inputs.prepare(frame, region, architecture)
        names = STREAM_NAMES if any(samples[row].files.color for row in chunk) else STREAM_NAMES[1:]
        return list(prepared), engine.features(list(prepared.values()), names) if prepared else None

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS), "features")
    try:
        done = 0
        for rows, features in pool.map(compute, _chunks(samples, missing)):
            progress("Extracting features", done := done + len(rows), len(missing))
            if features:
                yield rows, features
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _noting_damage(skipped: dict[str, None]) -> Iterator[None]:
    try:
        yield
    except DamagedImage as error:
        skipped[str(error)] = None


def _chunks(samples: Sequence[Sample], rows: list[int]) -> Iterator[list[int]]:
    """All the boxes of one frame go together, so that it is decoded once."""
    by_frame: dict[Path, list[int]] = {}
    for row in rows:
        by_frame.setdefault(samples[row].files.depth, []).append(row)
    chunk: list[int] = []
    for of_frame in by_frame.values():
        chunk += of_frame
        if len(chunk) >= CHUNK:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
