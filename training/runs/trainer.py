"""Running any recipe on one split of samples. `train` and `crossval` both come through here."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from core.engines.choice import open_engine
from core.images import DamagedImage
from core.models.heads import Features, Heads, Layer
from core.models.stream_files import pretrained_streams
from core.models.streams import Streams
from core.project.project import Project
from core.samples import FrameFiles, Sample
from core.system.errors import UserError
from core.system.progress import Progress
from core.system.wording import counted
from training.datasets.holdout import Indices, Split
from training.features.extraction import extract, feature_cache, sample_features
from training.features.outlines import with_masks
from training.heads.fitting import backpropagated_heads, fit_heads
from training.heads.guidance import UNGUIDED, Guidance
from training.monitoring.reporter import Reporter
from training.recipes.request import TrainingRequest
from training.runs.workspace import CHECKPOINT

if TYPE_CHECKING:
    from training.finetune.batches import Loader

CHUNK = 64  # frames between reports of progress


@dataclass(frozen=True)
class Tuned:
    """Streams after a recipe's stages, if it has any."""

    streams: Streams
    layers: Mapping[str, list[Layer]] = field(default_factory=dict)  # of back-propagated heads
    stopped_early: bool = False
    views: tuple[Indices, Features] | None = None  # augmented, with their samples' rows

    def heads(
        self,
        features: Features,
        samples: Sequence[Sample],
        rows: Indices,
        guidance: Guidance = UNGUIDED,
    ) -> Heads:
        features = features[rows]
        if self.views:
            sources, seen = self.views
            wanted = np.isin(sources, rows)
            rows = np.concatenate([rows, sources[wanted]])
            # A view stays beside its sample, so that both fall in the same fold.
            order = np.argsort(rows, kind="stable")
            rows, features = rows[order], Features.join([features, seen[wanted]])[order]
        chosen, architecture = [samples[row] for row in rows], self.streams.architecture
        if not self.layers:
            return fit_heads(features, chosen, architecture, guidance)
        return backpropagated_heads(self.layers, features, chosen, architecture, guidance)


class Trainer:
    """Tunes streams on splits of `.samples`. Without stages, it never imports torch."""

    def __init__(
        self,
        project: Project,
        request: TrainingRequest,
        samples: Sequence[Sample],
        device: str,
        scratch: Path,
        reporter: Reporter,
        exact: bool = False,  # for untuned streams that are not worth compiling
    ) -> None:
        self.recipe = recipe = request.recipe_for(samples)
        self.start = pretrained_streams(
            recipe.architecture, reporter.progress, recipe.weights.sources
        )
        self.notes: list[str] = []  # what the user should know of how it went
        self._iterations, self._device, self._reporter = request.iterations, device, reporter
        # The cache goes by a sample's key, which does not tell that its colour was left out.
        self._cache = None if request.depth_only else feature_cache(project)
        self._loader: Loader | None = None
        self._untuned: Features | None = None
        if recipe.stages:
            self.samples, skipped = _readable(samples, reporter.progress)
            if recipe.architecture.needs_mask:
                self.samples = with_masks(self.samples, device, reporter.progress)
            self._loader = self._new_loader(project, scratch)
        else:
            engine = open_engine(self.start, device, reporter.progress, exact)
            found = extract(samples, engine, self._cache, reporter.progress)
            self.samples, self._untuned, skipped = found.samples, found.features, found.skipped
        if not self.samples:
            raise UserError(f"None of the samples can be read. {skipped[0]}")
        if skipped:
            self.notes.append(f"Skipped {counted(len(skipped), 'frame')}. {skipped[0]}")

    def tune(self, split: Split, folder: Path) -> Tuned:
        """`folder` takes the checkpoint, which is resumed if it is there, and the new weights."""
        if self._loader is None:
            return Tuned(self.start)

        from training.finetune.tuning import plan_run, tune

        run = plan_run(self._loader, split, self._iterations, folder / CHECKPOINT, self._reporter)
        return Tuned(*tune(self.start, run))

    def extract_features(self, tuned: Tuned, will_keep: bool) -> tuple[Tuned, Features]:
        """Every sample's features. Streams that will not be kept are not compiled or cached."""
        if self._untuned is not None:
            return tuned, self._untuned
        progress = self._reporter.progress
        engine = open_engine(tuned.streams, self._device, progress, exact=not will_keep)
        features = sample_features(
            self.samples, engine, self._cache if will_keep else None, progress
        )
        if self._loader and self.recipe.augmentation.head_views:
            from training.finetune.extra_views import extra_views

            bank = self._loader.bank
            views = extra_views(self.recipe, self.samples, features, bank, engine, progress)
            tuned = replace(tuned, views=views)
        return tuned, features

    def close(self) -> None:
        if self._loader:
            self._loader.close()

    def _new_loader(self, project: Project, scratch: Path) -> "Loader":
        from training.finetune.batches import Loader
        from training.finetune.hardware import Hardware
        from training.noise.augmentation import project_bank

        hardware, bank = Hardware.choose(self._device), None
        if self.recipe.augmentation.noise:
            bank = project_bank(project, self._reporter.progress)
            self.notes.append(f"Noise patterns: {bank.source[0].lower()}{bank.source[1:]}")
        return Loader(self.recipe, self.samples, bank, hardware, scratch)


def _readable(samples: Sequence[Sample], progress: Progress) -> tuple[list[Sample], list[str]]:
    """A damaged frame is found now, and not hours into a stage."""

    def damage(files: FrameFiles) -> str | None:
        try:
            files.load()
        except DamagedImage as error:
            return str(error)
        return None

    frames = list(dict.fromkeys(sample.files for sample in samples))
    damaged: dict[FrameFiles, str] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for start in range(0, len(frames), CHUNK):
            progress("Checking the frames", start, len(frames))
            chunk = frames[start : start + CHUNK]
            causes = zip(chunk, pool.map(damage, chunk), strict=True)
            damaged |= {files: cause for files, cause in causes if cause}
    return [each for each in samples if each.files not in damaged], list(damaged.values())
