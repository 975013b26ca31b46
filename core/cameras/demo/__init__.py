"""The demo camera: a simulated table of objects, for trying everything without hardware."""

from core.cameras.demo.simulation import RATE, Simulation, mixed_kinds
from core.cameras.demo.teaching import TEACHING_FRAMES, teaching_sessions
from core.cameras.demo.things import STRANGER, TAUGHT_KINDS

__all__ = [
    "RATE",
    "STRANGER",
    "TAUGHT_KINDS",
    "TEACHING_FRAMES",
    "Simulation",
    "mixed_kinds",
    "teaching_sessions",
]
