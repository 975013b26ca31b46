"""The weights of a model's two streams, named by their content. This does not import torch."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from core.models.architecture import Architecture, StreamName
from core.models.sample_set import SampleSet
from core.system.errors import UserError

WeightSource = Literal["pretrained", "random"] | Path


@dataclass(frozen=True)
class WeightFile:
    path: Path  # safetensors
    digest: str

    @classmethod
    def at(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls(path, hashlib.file_digest(file, "sha256").hexdigest())

    def verified(self) -> Path:
        """Caches trust the digest, so nothing is built from a file that does not match it."""
        if not self.path.is_file() or self.at(self.path) != self:
            raise UserError(f"{self.path} is missing or damaged. Restore it, or train again.")
        return self.path


@dataclass(frozen=True)
class Streams:
    architecture: Architecture
    files: Mapping[StreamName, WeightFile]
    tuned_on: SampleSet = field(default_factory=SampleSet, compare=False)

    @property
    def key(self) -> tuple[Architecture, str, str]:
        """Streams with equal keys give equal features, wherever their files lie."""
        return self.architecture, self.files["color"].digest, self.files["depth"].digest
