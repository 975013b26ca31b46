"""Labelled views for the demo's own project: other tables, and other objects of the same kinds."""

from collections.abc import Iterator

from core.cameras.demo.choreography import ORBIT_S
from core.cameras.demo.simulation import Simulation
from core.cameras.demo.things import TAUGHT_KINDS
from core.frame import Frame, Region

_SEEDS = range(101, 113)  # none is the demo camera's own
_VIEWS_OF_EACH = 3
TEACHING_FRAMES = len(_SEEDS) * _VIEWS_OF_EACH

LabelledFrame = tuple[Frame, list[tuple[str, Region]]]


def teaching_sessions() -> Iterator[tuple[str, Iterator[LabelledFrame]]]:
    """The name and the views of each."""
    for number, seed in enumerate(_SEEDS):
        views = _views(Simulation(seed, TAUGHT_KINDS), start=number / len(_SEEDS))
        yield f"Demo table {number + 1}", views


def _views(simulation: Simulation, start: float) -> Iterator[LabelledFrame]:
    for view in range(_VIEWS_OF_EACH):
        frame, objects = simulation.render(ORBIT_S * (start + view) / _VIEWS_OF_EACH)
        yield frame, [(seen.kind, seen.region) for seen in objects]
