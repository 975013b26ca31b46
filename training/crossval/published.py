"""The papers' results on the full dataset, as fractions, to print beside ours."""

from typing import NamedTuple


class Published(NamedTuple):
    method: str
    fused: tuple[float, float] | None  # mean and deviation
    color: tuple[float, float] | None
    depth: tuple[float, float]


# Eitel et al., tables I and III and section IV-D; Aakerberg et al., table 1.
PUBLISHED = (
    Published("Eitel 2015, jet", (0.913, 0.014), (0.841, 0.027), (0.838, 0.027)),
    Published("Eitel 2015, HHA", (0.910, 0.019), (0.841, 0.027), (0.830, 0.027)),
    Published("Eitel 2015, normals", (0.911, 0.016), None, (0.847, 0.023)),
    Published("Eitel 2015, gray", None, None, (0.820, 0.028)),
    Published("Eitel 2015, gray from scratch", None, None, (0.801, 0.026)),
    Published("Aakerberg 2017", (0.935, 0.011), (0.895, 0.019), (0.845, 0.029)),
)
PUBLISHED_SAMPLES = 41_877
