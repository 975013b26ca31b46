"""How like a taught class an object is, in each of five aspects.

An aspect's likeness is the logarithm of how much nearer the object is than a usual distance. So
the aspects add up as evidence does, one that does not count is simply left out, and being far in
one is not made up for by being a little nearer in another.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from core.models.architecture import StreamName
from core.models.blind_spots import Array
from core.models.cues import BULGES, PALETTE, SIZE


class Aspect(NamedTuple):
    stream: StreamName  # it is seen as far as this stream sees
    columns: slice | None  # of the cues, or None for the stream's own features
    usual: float  # a squared distance that speaks neither for nor against
    noise: float  # nearer than this, as a share of that, says no more
    clearly_other: float | None = None  # beyond this squared distance it is another object
    objection: float = 0  # at twice that distance, for each unit of the aspect's weight


ASPECTS = {
    "look": Aspect("color", None, usual=0.0625, noise=0.12, clearly_other=0.14, objection=8),
    "palette": Aspect("color", PALETTE, usual=0.25, noise=0.14, clearly_other=0.7, objection=2),
    "form": Aspect("depth", None, usual=0.4, noise=0.12),
    "size": Aspect("depth", SIZE, usual=0.12, noise=0.25, clearly_other=0.45, objection=25),
    "bulges": Aspect("depth", BULGES, usual=0.4, noise=0.12),
}
FARTHEST_CENTRE = 3  # times the nearest view: no class is held against its own rare sides
UNLIKE = -2.0  # in all aspects together


class Distances(NamedTuple):
    """Squared, from each object to each class."""

    nearest: Array  # of its views
    centre: Array


def points_of(aspect: Aspect, embedded: Mapping[StreamName, Array], cues: Array) -> Array:
    return embedded[aspect.stream] if aspect.columns is None else cues[:, aspect.columns]


def squared_distances(points: Array, others: Array, other_squares: Array) -> Array:
    products = (others @ points.T).T  # for a few points, BLAS is quicker this way round
    return ((points * points).sum(axis=1, keepdims=True) + other_squares - 2 * products).clip(min=0)


def distances(xp: Any, tensors: Mapping[str, Array], key: str, points: Array) -> Distances:
    """Each class has the same number of views, and then its centre."""
    views, squares = tensors[f"{key}.views"], tensors[f"{key}.squares"]
    flat = squared_distances(points, views.reshape(-1, views.shape[2]), squares.reshape(-1))
    by_class = flat.reshape(-1, *squares.shape)
    return Distances(xp.amin(by_class[:, :, :-1], axis=2), by_class[:, :, -1])


def likeness(xp: Any, aspect: Aspect, found: Distances) -> Array:
    """The centre averages a view's accidents away; the nearest view knows a rare side."""
    nearest, centre = (each / aspect.usual + aspect.noise for each in found)
    centre = xp.minimum(centre, FARTHEST_CENTRE * nearest)
    return -xp.log(nearest * centre / (1 + aspect.noise) ** 2) / 2


def telling(xp: Any, total: Array) -> Array:
    """For choosing a class. If an object is none of them, its colours do not tell its kind."""
    return xp.log(1 + xp.exp(total - UNLIKE))


def objection(aspect: Aspect, found: Distances, whole: Array) -> Array:
    """What speaks against its being this very object, however well all else fits."""
    if aspect.clearly_other is None:
        return 0
    excess = (found.nearest / aspect.clearly_other - 1).clip(min=0, max=2)
    return aspect.objection * excess * (whole if aspect.columns == SIZE else 1)
