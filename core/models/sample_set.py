"""Which samples a model has learnt from, at eight bytes each."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray


def fingerprints(keys: Iterable[str]) -> NDArray[np.int64]:
    digests = (hashlib.blake2b(key.encode(), digest_size=8).digest() for key in keys)
    return np.frombuffer(b"".join(digests), "<i8")


@dataclass(frozen=True, eq=False)
class SampleSet:
    members: NDArray[np.int64] = field(default_factory=lambda: fingerprints(()))  # sorted

    @classmethod
    def of(cls, keys: Iterable[str]) -> Self:
        return cls(np.unique(fingerprints(keys)))

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, key: object) -> bool:
        wanted = fingerprints([str(key)])[0]
        place = np.searchsorted(self.members, wanted)
        return bool(place < len(self) and self.members[place] == wanted)
