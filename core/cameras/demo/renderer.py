"""Drawing the room and a set of bodies as a pinhole camera sees them."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.cameras.demo import raster
from core.cameras.demo.meshes import Body, Points
from core.cameras.demo.room import Panel
from core.cameras.demo.scenery import assemble
from core.frame import Intrinsics


class Renderer:
    def __init__(
        self, bodies: Sequence[Body], size: tuple[int, int], intrinsics: Intrinsics
    ) -> None:
        self._scenery = assemble(bodies)
        self._shape = size[1], size[0]
        self._lens = np.array(
            [
                (intrinsics.fx, 0, intrinsics.cx, 0),
                (0, intrinsics.fy, intrinsics.cy, 0),
                (0, 0, 1, 0),
            ]
        )

    def draw(
        self, panels: tuple[Panel, Panel], table_to_camera: Points, poses: Mapping[int, Points]
    ) -> raster.Canvas:
        """Draw the table top and the wall, then numbered bodies at their poses in the camera."""
        shape = self._shape
        canvas = raster.Canvas(
            np.empty(shape, np.uint32), np.empty(shape, np.float32), np.empty(shape, np.int16)
        )
        table, wall = panels
        onto_screen = [self._lens @ table_to_camera @ panel.placement for panel in panels]
        raster.draw_room(
            canvas, table.texture, wall.texture, np.linalg.inv(onto_screen).astype(np.float32)
        )

        views = np.zeros((len(self._scenery.starts), 5, 4), np.float32)
        for number, pose in poses.items():
            views[number, :3], views[number, 3:, :3] = self._lens @ pose, pose[:2, :3]
        order = np.array(sorted(poses, key=lambda number: -poses[number][2, 3]), np.int32)
        screen = np.empty((len(self._scenery.vertices), 5), np.float32)
        samples = shape[0] * shape[1], 4
        scratch = screen, np.empty(samples, np.float32), np.empty(samples, np.int32)
        raster.draw_bodies(canvas, self._scenery, order, views, *scratch)
        return canvas
