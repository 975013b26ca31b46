"""What the user has said about the classes, besides showing samples of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from core.frame import Floats
from core.models.heads import Features
from core.samples import Scope


@dataclass(frozen=True)
class CounterExamples:
    features: Features
    denied: Sequence[str | None]  # for each row, the class that it is not; None for every class

    def denials(self, classes: Sequence[str]) -> Floats:
        """A row for each class, with 1 for each counter-example that is not of it."""
        return np.array(
            [[denied in (None, name) for denied in self.denied] for name in classes], np.float32
        )


@dataclass(frozen=True)
class Guidance:
    scopes: Mapping[str, Scope] = field(default_factory=dict)  # by class; the others are "auto"
    counter_examples: CounterExamples | None = None


UNGUIDED = Guidance()
