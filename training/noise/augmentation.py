"""Noise augmentation: a project's bank of masks, and applying one to a sample."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator

from core.depth.encodings import ENCODINGS
from core.frame import Frame, Picture, Region
from core.models.architecture import StreamSpec
from core.models.inputs import canvas
from core.project.folder import refuse_links
from core.project.project import Project
from core.system.progress import Progress, quietly
from training.noise import sources
from training.noise.bank import MASKS, NoiseBank, TooFewHoles, draw_bank

PROBABILITY = 0.5  # that a training sample is given a mask (Eitel's equation 3)

_PREVIEW_FRAMES = 24
_PREVIEW_MASKS = 500


def noisy_canvas(
    frame: Frame, region: Region, spec: StreamSpec, bank: NoiseBank, rng: Generator
) -> Picture:
    """The depth stream's canvas, under a random mask.

    The paper masks the encoded picture. An encoding that fills holes never shows black ones in
    live use, so for that the readings themselves are removed, and it fills them as it will then.
    """
    if not ENCODINGS[spec.encoding].fills_holes:
        return mask_picture(canvas(frame, region, spec), bank, rng)
    depth = frame.depth_mm.copy()
    depth[region.box.slices] *= bank.sample(rng, (region.box.height, region.box.width))
    return canvas(replace(frame, depth_mm=depth), region, spec)


def mask_picture(picture: Picture, bank: NoiseBank, rng: Generator) -> Picture:
    """A copy that is black where a random mask has holes. A focus channel is left as it is."""
    masked = picture.copy()
    masked[..., :3] *= bank.sample(rng, picture.shape)[..., None]
    return masked


class Built(NamedTuple):
    bank: NoiseBank
    skipped: list[str]  # a sentence for each frame that could not be used


def build_bank(
    project: Project, folders: Sequence[Path] = (), progress: Progress = quietly
) -> Built:
    """Replace the project's bank with one from these folders, or else from its own sessions."""
    built = _draw(project, folders, sources.MAX_FRAMES, MASKS, progress)
    project.ensure_created()
    built.bank.save(bank_path(project))
    return built


def project_bank(project: Project, progress: Progress = quietly) -> NoiseBank:
    """The stored bank, built first if there is none or it only stands in for real holes."""
    return _real_bank(project) or build_bank(project, progress=progress).bank


def preview_bank(project: Project, progress: Progress = quietly) -> NoiseBank:
    """Quickly, and storing nothing: masks like those of `project_bank`."""
    return _real_bank(project) or _draw(project, (), _PREVIEW_FRAMES, _PREVIEW_MASKS, progress).bank


def stored_bank(project: Project) -> NoiseBank | None:
    path = bank_path(project)
    return NoiseBank.load(path) if path.exists() else None


def bank_path(project: Project) -> Path:
    folder = project.folder / "noise"
    if folder.is_dir():
        refuse_links(project.folder)
        refuse_links(folder)
    return folder / "bank.safetensors"


def _real_bank(project: Project) -> NoiseBank | None:
    bank = stored_bank(project)
    return bank if bank and bank.source != sources.DEMO_SOURCE else None


def _draw(
    project: Project, folders: Sequence[Path], frames: int, masks: int, progress: Progress
) -> Built:
    def drawn_from(holes: sources.Holes) -> Built:
        return Built(draw_bank(holes.bits, holes.source, progress, masks), holes.skipped)

    if folders:
        return drawn_from(sources.folder_holes(folders, progress, frames))
    try:
        return drawn_from(sources.session_holes(project, progress, frames))
    except TooFewHoles:
        return drawn_from(sources.demo_holes(progress))
