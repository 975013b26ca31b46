"""Batches for the stages, read ahead by threads and cropped and flipped on the device.

A batch depends only on the seed, the stage and the step. That is what makes resuming exact.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from core.depth.encodings import ENCODINGS
from core.frame import Floats, Picture
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.inputs import canvas
from core.samples import Sample
from core.system.progress import Progress
from training.finetune.canvases import Canvases, encode_all
from training.finetune.checkpoint import Position
from training.finetune.hardware import Hardware
from training.finetune.sampling import Rows, balanced, shuffled
from training.finetune.views import Surroundings, another_view
from training.noise.augmentation import mask_picture, noisy_canvas
from training.noise.bank import NoiseBank
from training.recipes.recipe import Recipe, Stage


@dataclass(frozen=True)
class Examples:
    """Rows of the loader's samples, and the number of each one's class."""

    rows: Rows
    labels: Rows

    def __getitem__(self, which: Any) -> "Examples":
        return Examples(self.rows[which], self.labels[which])


@dataclass(frozen=True)
class Batch:
    pictures: dict[StreamName, torch.Tensor]  # N x S x S x 3, uint8
    rows: torch.Tensor
    labels: torch.Tensor

    @property
    def tensors(self) -> list[torch.Tensor]:
        return [*self.pictures.values(), self.rows, self.labels]


@dataclass(frozen=True)
class _Uncut:
    """A batch as it leaves the disk."""

    canvases: dict[StreamName, torch.Tensor]
    rows: torch.Tensor
    labels: torch.Tensor
    cuts: torch.Tensor  # N x 3: where to cut, down and across from 0 to 1, and whether to flip


class Loader:
    """Serves `samples` by row. Every trial of a cross-validation can share one."""

    def __init__(
        self,
        recipe: Recipe,
        samples: Sequence[Sample],
        bank: NoiseBank | None,
        hardware: Hardware,
        folder: Path,
    ) -> None:
        self.recipe, self.samples, self.hardware = recipe, samples, hardware
        self.bank, self._folder = bank, folder
        self._surroundings = Surroundings()
        self._canvases: dict[StreamName, Canvases] = {}

    def encode(self, stream: StreamName, progress: Progress) -> Canvases:
        if stream not in self._canvases:
            spec, path = self.recipe.architecture.stream(stream), self._folder / stream
            self._canvases[stream] = encode_all(self.samples, stream, spec, path, progress)
        return self._canvases[stream]

    def close(self) -> None:
        for stream in STREAM_NAMES:
            (self._folder / stream).unlink(missing_ok=True)

    def with_color(self, examples: Examples) -> Examples:
        return examples[
            np.array([bool(self.samples[row].files.color) for row in examples.rows], bool)
        ]

    def training(
        self, stage: Stage, start: Position, examples: Examples
    ) -> Generator[Batch, None, None]:
        """Augmented batches, from `start` to the end of the stage."""
        augmentation, seed = self.recipe.augmentation, (self.recipe.seed, start.stage)
        choose = (balanced if self.recipe.balance_classes else shuffled)(examples.labels, seed)

        def load(step: int) -> _Uncut:
            chosen = examples[choose(step, stage.batch_size)]
            placing, varying = np.random.default_rng((*seed, step, 1)).spawn(2)
            cuts = placing.random((stage.batch_size, 3), np.float32)
            cuts[:, :2] = cuts[:, :2] if augmentation.random_crop else 0.5
            cuts[:, 2] = augmentation.flip & (cuts[:, 2] < 0.5)
            uncut = self._read(stage.streams, chosen, cuts)
            if augmentation.noise or augmentation.views:
                self._vary(uncut, chosen.rows, varying)
            return uncut

        return self._ahead(load, range(start.step, stage.iterations))

    def validation(self, stage: Stage, examples: Examples) -> Iterator[Batch]:
        """Every example once, cut from the centre as in live use."""
        size = stage.batch_size // stage.accumulate

        def load(start: int) -> _Uncut:
            part = examples[start : start + size]
            centres = np.full((len(part.rows), 3), (0.5, 0.5, 0), np.float32)
            return self._read(stage.streams, part, centres)

        return self._ahead(load, range(0, len(examples.rows), size))

    def _read(self, streams: Iterable[StreamName], examples: Examples, cuts: Floats) -> _Uncut:
        pin, canvases = self.hardware.is_gpu, {}
        for stream in streams:
            stored = self._canvases[stream]
            shape = (len(cuts), *stored.shape)
            canvases[stream] = torch.empty(shape, dtype=torch.uint8, pin_memory=pin)
            stored.read_into(canvases[stream].numpy(), examples.rows)
        small = map(torch.tensor, (examples.rows, examples.labels, cuts))
        return _Uncut(canvases, *(each.pin_memory() if pin else each for each in small))

    def _vary(self, uncut: _Uncut, rows: Rows, rng: np.random.Generator) -> None:
        seeds = rng.integers(2**63, size=len(rows))
        for place, (row, seed) in enumerate(zip(rows, seeds, strict=True)):
            for stream, canvases in uncut.canvases.items():
                picture = canvases.numpy()[place]
                # One seed for both streams, so that they see the same view.
                own_rng = np.random.default_rng(seed)
                picture[:] = self._varied(stream, self.samples[row], picture, own_rng)

    def _varied(
        self, stream: StreamName, sample: Sample, encoded: Picture, rng: np.random.Generator
    ) -> Picture:
        """Eitel's equation 3. The sample is encoded again only where there is no other way."""
        augmentation, spec = self.recipe.augmentation, self.recipe.architecture.stream(stream)
        noisy, moved = rng.random(2) < (augmentation.noise, augmentation.views)
        bank = self.bank if noisy and stream == "depth" else None
        if not moved and bank is None:
            return encoded
        if not moved and bank is not None and not ENCODINGS[spec.encoding].fills_holes:
            return mask_picture(encoded, bank, rng)
        frame, region = self._surroundings.of(stream, sample)
        if moved:
            frame, region = another_view(stream, frame, region, rng)
        if bank is None:
            return canvas(frame, region, spec)
        return noisy_canvas(frame, region, spec, bank, rng)

    def _ahead(
        self, load: Callable[[int], _Uncut], keys: Iterable[int]
    ) -> Generator[Batch, None, None]:
        waiting: deque[Future[_Uncut]] = deque()
        with ThreadPoolExecutor(self.hardware.loaders, "batches") as pool:
            for key in keys:
                waiting.append(pool.submit(load, key))
                if len(waiting) > self.hardware.loaders:
                    yield self._on_device(waiting.popleft().result())
            while waiting:
                yield self._on_device(waiting.popleft().result())

    def _on_device(self, uncut: _Uncut) -> Batch:
        def sent(tensor: torch.Tensor) -> torch.Tensor:
            return tensor.to(self.hardware.device, non_blocking=True)

        cuts, architecture = sent(uncut.cuts), self.recipe.architecture
        pictures = {
            stream: cut(sent(canvases), cuts, architecture.stream(stream).size)
            for stream, canvases in uncut.canvases.items()
        }
        return Batch(pictures, sent(uncut.rows), sent(uncut.labels))


def cut(canvases: torch.Tensor, cuts: torch.Tensor, size: int) -> torch.Tensor:
    """Crop and flip every picture of a batch in its own way, with one gather."""
    slack = canvases.shape[1] - size
    # Just under slack + 1: every offset can be drawn, and 0.5 gives the centre crop of live use.
    top, left = (cuts[:, :2, None] * (slack + 0.999)).long().unbind(1)
    steps = torch.arange(size, device=canvases.device)
    rows, columns = top + steps, left + torch.where(cuts[:, 2:] > 0, size - 1 - steps, steps)
    each = torch.arange(len(canvases), device=canvases.device)
    return canvases[each[:, None, None], rows[:, :, None], columns[:, None, :]]
