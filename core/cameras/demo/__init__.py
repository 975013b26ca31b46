"""The demo camera: a simulated table of objects, for trying everything without hardware."""

from core.cameras.demo.camera import DemoCamera
from core.cameras.demo.simulation import Simulation, Swap, TrueObject, mixed_kinds
from core.cameras.demo.teaching import TEACHING_FRAMES, teaching_sessions
from core.cameras.demo.things import STRANGER, TAUGHT_KINDS

__all__ = [
    "STRANGER",
    "TAUGHT_KINDS",
    "TEACHING_FRAMES",
    "DemoCamera",
    "Simulation",
    "Swap",
    "TrueObject",
    "mixed_kinds",
    "teaching_sessions",
]
