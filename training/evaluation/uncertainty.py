"""How far a score may be from what new data would give, at 95% confidence.

The views of one object in one session are near copies, and tend to be right or wrong together.
So they count as one test, however many there are.
"""

import math
from collections import Counter
from collections.abc import Sequence

from core.samples import Sample

Z = 1.96


def independent_tests(samples: Sequence[Sample]) -> float:
    """Kish's effective number, in which a large session does not pass for many small ones."""
    sizes = Counter((sample.group, sample.label) for sample in samples).values()
    return sum(sizes) ** 2 / sum(size**2 for size in sizes)


def likely_range(share: float, tests: float) -> tuple[float, float]:
    """Wilson's interval."""
    middle = (share * tests + Z**2 / 2) / (tests + Z**2)
    reach = Z * math.sqrt(share * (1 - share) * tests + Z**2 / 4) / (tests + Z**2)
    return max(middle - reach, 0), min(middle + reach, 1)


def likely_change(gained: float, lost: float, tests: float) -> tuple[float, float]:
    """Bonett and Price's interval, from the shares that only the one or the other gets right."""
    gained, lost = ((share * tests + 1) / (tests + 2) for share in (gained, lost))
    reach = Z * math.sqrt((gained + lost - (gained - lost) ** 2) / (tests + 2))
    return max(gained - lost - reach, -1), min(gained - lost + reach, 1)
